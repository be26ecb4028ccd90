"""What the user has typed about their assistant's URL. It is the same for every suite, and no download has it."""

from urllib.parse import urlsplit

from app.state import State
from workflow.candidates.pace import PACE
from workflow.validation.options import defaults_of

URL_PACE = [PACE[name] for name in ("timeout", "concurrency", "trials")]
# The fields of an answer that can be picked from a reply.
PICKED = {"answer": "The answer is at", "contexts": "The passages are at", "tools": "The tool calls are at"}


def url_form(state: State) -> dict[str, str]:
    """The headers are not here."""
    return state.form("url", {"address": "", "body": "", **dict.fromkeys(PICKED, ""), **defaults_of(URL_PACE)})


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
