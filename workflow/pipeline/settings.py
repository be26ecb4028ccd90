"""What a person can change about the assistant under test."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

Retriever = Literal["overlap", "bm25"]
RETRIEVERS: tuple[Retriever, ...] = get_args(Retriever)
LARGEST_K = 1_000_000
MOST_CRITIC_ROUNDS = 5
LARGEST_RATE = 1_000_000_000
Rate = Annotated[float, Meta(ge=0, le=LARGEST_RATE)]


class Settings(Struct, frozen=True, kw_only=True):
    """Every field is always written to a run, so a field added later must default to `msgspec.UNSET`."""

    k: Annotated[int, Meta(ge=1, le=LARGEST_K)] = 2
    tools: bool = False
    support_check: bool = True
    enforce: bool = True
    retriever: Retriever = "overlap"
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.45
    # Assumed milliseconds for a document scored, a document read and a tool call.
    rates: tuple[Rate, Rate, Rate] = (1.0, 4.0, 12.0)
    # The rest apply to a model as the assistant.
    model: str = ""
    prompt: str = ""
    critic: Annotated[int, Meta(ge=0, le=MOST_CRITIC_ROUNDS)] = 0
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_reply_tokens: Annotated[int, Meta(ge=1, le=1_000_000)] = 1024
    max_tool_calls: Annotated[int, Meta(ge=0, le=100)] = 4
    block: tuple[str, ...] = ()


SWITCHES = ("tools", "support_check", "enforce")
LABELS = {
    "k": "Documents to read (k)",
    "tools": "Tools",
    "support_check": "Support check",
    "enforce": "Runtime enforcement",
    "retriever": "Retriever",
    "threshold": "Support threshold",
    "rates": "Assumed rates",
    "model": "Model",
    "prompt": "System prompt",
    "critic": "Critic rounds",
    "temperature": "Temperature",
    "max_reply_tokens": "Longest reply",
    "max_tool_calls": "Cap on tool calls",
    "block": "Blocked outputs",
}


def show_value(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple | list):
        return ", ".join(map(show_value, value)) or "none"
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else str(value)


def show_setting(name: str, value: object) -> str:
    label = "k" if name == "k" else LABELS.get(name, name).lower()
    return f"{label} {show_value(value)}" if isinstance(value, bool) else f"{label} = {show_value(value)}"


def summarise(settings: Settings) -> str:
    """k and tools, and whatever else is not at its default."""
    default = Settings()
    shown = [name for name in LABELS if name in ("k", "tools") or getattr(settings, name) != getattr(default, name)]
    return " · ".join(show_setting(name, getattr(settings, name)) for name in shown if name not in ("model", "prompt"))
