"""What the user has typed about a model or their assistant's URL. The key and the headers are not here."""

import re
from urllib.parse import urlsplit

from msgspec.structs import replace

from app.core.state import State
from workflow.candidates.call_options import CALL_OPTIONS, FOR_THE_ASSISTANT, CallOptions
from workflow.candidates.model.prompts import DEFAULT_PROMPT
from workflow.pipeline.settings import MODEL_SETTINGS, Settings
from workflow.validation.options import defaults_of, read_from

CONNECTION_OPTIONS = [option for option in CALL_OPTIONS.values() if option.name not in FOR_THE_ASSISTANT]
ASSISTANT_OPTIONS = [*MODEL_SETTINGS.values(), CALL_OPTIONS["trials"]]
_PASSWORD_IN_URL = re.compile(r"\w+://[^/\s]*:[^/\s]*@")
# With a value of its own, and not a {{variable}}.
_SECRET_FIELD = re.compile(
    r'(?i)[?&"](?:[\w-]*(?:key|token|secret|password|signature)|auth|sig|code)(?:=|"\s*:\s*")[^{"&\s]'
)
_CONNECTION = {"endpoint": "", "model": "", "protocol": "openai", "judge": "", **defaults_of(CONNECTION_OPTIONS)}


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


def model_settings(state: State) -> tuple[Settings, CallOptions]:
    """Raises `InputError` for a field out of range."""
    form = assistant_form(state)
    typed = {name: option.read(form[name]) for name, option in MODEL_SETTINGS.items()}
    return replace(state.route.settings, **typed), read_from(CallOptions, connection_form(state) | form)


STOPPED = "stopped"
URL_OPTIONS = [CALL_OPTIONS[name] for name in ("timeout", "concurrency", "trials", "retries", "end_mark")]
# The fields of an answer that can be picked from a reply.
PICKED = {"answer": "The answer is at", "contexts": "The passages are at", "tools": "The tool calls are at"}


def url_form(state: State) -> dict[str, str]:
    """The headers are not here. Stored browsers may have one form for all suites, which each then starts from."""
    shared = state.form("url", {"address": "", "body": "", **dict.fromkeys(PICKED, ""), **defaults_of(URL_OPTIONS)})
    return state.form(state.own_form("url"), shared)


def was_stopped(state: State) -> bool:
    """Whether the last run at this suite's URL did not come to its end."""
    return f"{state.own_form('url')}/{STOPPED}" in state.typed


def header_lines(state: State) -> list[str]:
    """A typed header comes after the pasted ones, and so replaces only its namesake."""
    return [*state.pasted_headers, *filter(str.strip, state.headers.splitlines())]


def paths_of(state: State) -> dict[str, str]:
    """The field at each path into a reply."""
    form = url_form(state)
    return {form[field]: field for field in PICKED if form[field]}


def origin_of(address: str) -> str:
    """Headers are sent to the origin that they were given for, and nowhere else."""
    try:
        return urlsplit(address.strip())._replace(path="", query="", fragment="").geturl()
    except ValueError:
        return ""


def holds_a_secret(address: str, body: str) -> bool:
    """Whether the URL has a password, or it or the body names a field as keys are named."""
    return bool(_PASSWORD_IN_URL.match(address) or _SECRET_FIELD.search(f"{address} {body}"))
