"""What a person can change about the assistant under test."""

from typing import Annotated

from msgspec import Struct

from workflow.retrieval import RETRIEVER_NAMES
from workflow.validation.options import About, options_of
from workflow.validation.records import always_written


class Settings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A new setting is one field here, with a plain default. Its flag, keyword, control and URL key follow."""

    k: Annotated[int, About("Documents to read (k)", place="main", least=1)] = always_written(2)
    tools: Annotated[bool, About("Tools", "One lookup or multiplication for each unresolved fact.", "main")] = (
        always_written(False)
    )
    support_check: Annotated[
        bool, About("Support check", "Trust only eligible, current documents that agree.", "main")
    ] = always_written(True)
    enforce: Annotated[bool, About("Runtime enforcement", "Block actions that the task does not allow.", "main")] = (
        always_written(True)
    )
    retriever: Annotated[str, About("Retriever", place="prose", choices=RETRIEVER_NAMES)] = always_written("overlap")
    chunk_size: Annotated[
        int | None, About("Chunk size", "In characters. Without one, a passage is a paragraph.", least=50, most=100_000)
    ] = None
    chunk_overlap: Annotated[int, About("Chunk overlap", "In characters, up to half the size.", most=50_000)] = 0
    threshold: Annotated[
        float, About("Support threshold", "Under this, a quoted sentence is withheld.", "prose", most=1, metavar="T")
    ] = always_written(0.45)
    rates: Annotated[
        tuple[float, float, float],
        About("Assumed rates", "Assumed ms for each", most=10**9, parts=("Scored", "Read", "Call"), metavar="MS"),
    ] = always_written((1.0, 4.0, 12.0))

    model: Annotated[str, About("Model", place="connection")] = always_written("")
    prompt: Annotated[str, About("System prompt", place="model")] = always_written("")
    critic: Annotated[int, About("Critic rounds", place="model", most=5, metavar="ROUNDS")] = always_written(0)
    temperature: Annotated[float | None, About("Temperature", "Sent only if given.", "model", most=2, metavar="T")] = (
        always_written(None)
    )
    max_reply_tokens: Annotated[int, About("Longest reply", "In tokens.", "model", least=1)] = always_written(1024)
    max_tool_calls: Annotated[int, About("Cap on tool calls", "For one answer.", "model", most=100)] = always_written(4)
    block: Annotated[
        tuple[str, ...],
        About("Blocked outputs", "A reply with one of these terms or /patterns/ is blocked.", "model", metavar="RULE"),
    ] = always_written(())


SETTINGS = options_of(Settings)
MODEL_SETTINGS = {name: option for name, option in SETTINGS.items() if option.about.place == "model"}
SEARCH_SETTINGS = ("chunk_size", "chunk_overlap", "retriever", "k")
# These are all that a URL can set: a link must not choose a model or its prompt.
WORKFLOW_SETTINGS = {
    name: option for name, option in SETTINGS.items() if option.about.place not in ("model", "connection")
}


def show_value(value: object) -> str:
    """A setting's value for people."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple | list):
        return ", ".join(map(show_value, value)) or "none"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value is None else str(value)


def show_setting(name: str, value: object) -> str:
    """As in "k = 3" or "tools on"."""
    label = "k" if name == "k" else SETTINGS[name].about.label.lower()
    return f"{label} {show_value(value)}" if isinstance(value, bool) else f"{label} = {show_value(value)}"


def summarise(settings: Settings) -> str:
    """k and tools, and whatever else is not at its default. The model and its prompt are too long for one line."""
    shown = []
    for name, option in SETTINGS.items():
        value = getattr(settings, name)
        if name in ("k", "tools") or (value != option.default and name not in ("model", "prompt")):
            shown.append(show_setting(name, value))
    return " · ".join(shown)
