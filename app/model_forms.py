"""What the user has typed about a model, and what that means as settings. The key is not here."""

from msgspec.structs import replace

from app.state import State
from workflow.candidates.model_prompts import DEFAULT_PROMPT
from workflow.candidates.pace import PACE, Pace
from workflow.pipeline.settings import MODEL_SETTINGS, Settings
from workflow.validation.options import defaults_of, read_from

CONNECTION_PACE = [option for option in PACE.values() if option.name != "trials"]
ASSISTANT_OPTIONS = [*MODEL_SETTINGS.values(), PACE["trials"]]
_CONNECTION = {"endpoint": "", "model": "", "protocol": "openai", "judge": "", **defaults_of(CONNECTION_PACE)}


def connection_form(state: State) -> dict[str, str]:
    """Where the model is. It is the same for every suite."""
    return state.form("connection", _CONNECTION)


def assistant_form(state: State) -> dict[str, str]:
    """How the model is to answer."""
    suite = state.workspace.suite
    prompt = (suite and suite.prompt) or DEFAULT_PROMPT
    return state.form(state.own_form("assistant"), defaults_of(ASSISTANT_OPTIONS) | {"prompt": prompt})


def reply_limit(state: State) -> int:
    """The longest reply, which a judge follows too. Raises `InputError` if it is out of range."""
    return int(MODEL_SETTINGS["max_reply_tokens"].read(assistant_form(state)["max_reply_tokens"]))


def model_settings(state: State) -> tuple[Settings, Pace]:
    """Raises `InputError` for a field out of range."""
    form = assistant_form(state)
    own = {name: option.read(form[name]) for name, option in MODEL_SETTINGS.items()}
    return replace(state.route.settings, **own), read_from(Pace, connection_form(state) | form)
