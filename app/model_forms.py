"""What the user has typed about a model, and what that means as settings. The key is not here."""

from msgspec.structs import replace

from app.code_forms import number_in
from app.state import State
from workflow.candidates.model_prompts import DEFAULT_PROMPT
from workflow.pipeline.settings import MOST_CRITIC_ROUNDS, Settings

_CONNECTION = {
    "endpoint": "",
    "model": "",
    "protocol": "openai",
    "judge": "",
    "concurrency": "4",
    "timeout": "60",
    "max_calls": "",
    "max_tokens": "",
}


def connection_form(state: State) -> dict[str, str]:
    return state.form("connection", _CONNECTION)


def assistant_form_name(state: State) -> str:
    return f"assistant {state.workspace.key}"


def assistant_form(state: State) -> dict[str, str]:
    suite, default = state.workspace.suite, Settings()
    defaults = {
        "prompt": (suite and suite.prompt) or DEFAULT_PROMPT,
        "critic": "0",
        "trials": "1",
        "temperature": "",
        "max_reply_tokens": str(default.max_reply_tokens),
        "max_tool_calls": str(default.max_tool_calls),
        "block": "",
    }
    return state.form(assistant_form_name(state), defaults)


def model_settings(state: State) -> tuple[Settings, int]:
    """The settings and the number of trials. Raises `InputError` for a field out of range."""
    form = assistant_form(state)
    settings = replace(
        state.route.settings,
        model=connection_form(state)["model"].strip(),
        prompt=form["prompt"].strip(),
        critic=int(number_in(form, "critic", "Critic rounds", 0, MOST_CRITIC_ROUNDS)),
        temperature=number_in(form, "temperature", "Temperature", 0, 2) if form["temperature"].strip() else None,
        max_reply_tokens=int(number_in(form, "max_reply_tokens", "The longest reply", 1, 1_000_000)),
        max_tool_calls=int(number_in(form, "max_tool_calls", "The cap on tool calls", 0, 100)),
        block=tuple(line.strip() for line in form["block"].split("\n") if line.strip()),
    )
    return settings, int(number_in(form, "trials", "Trials", 1, 100))
