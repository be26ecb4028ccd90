"""What the URL holds, so that a link reproduces the view and Back works. It can name no endpoint and no code."""

from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

import msgspec
from msgspec.structs import asdict, replace

from workflow.pipeline.settings import WORKFLOW_SETTINGS, Settings
from workflow.suite.built_in import DEFAULT_SUITE
from workflow.validation.errors import InputError

VIEWS = {
    "workbench": "Workbench",
    "compare": "Compare",
    "review": "Review",
    "diagnose": "Diagnose",
    "decide": "Decide",
    "suite": "Suite",
    "model": "Model",
}
# It has a tab only while runs from files are open.
HISTORY = "history"
# It is reached from Suite, and from "I have only documents".
GENERATE = "generate"


class Route(msgspec.Struct, frozen=True):
    """The view, and everything in it that a link should reproduce."""

    view: str = "workbench"
    suite: str = DEFAULT_SUITE
    candidate: str = ""
    case: str = ""
    # The open form, as `KIND:TARGET`.
    edit: str = ""
    show: str = ""
    stage: str = ""
    cause: str = ""
    group: str = ""
    search: str = ""
    page: int = 1
    # What Compare shows: "frozen" runs, or the suite's "sets" of answers.
    among: str = ""
    # Runs by their keys: those left out of the comparison, the frozen one that is open, and the baseline.
    without: str = ""
    run: str = ""
    baseline: str = ""
    # Whether the site itself serves runs, as it does under `stagecheck view`.
    served: bool = False
    practice: bool = False
    grounded: bool = False
    # Where a judge is being asked: about the live run, or in Compare about the run with this key.
    judge: str = ""
    settings: Settings = msgspec.field(default_factory=Settings)


_DEFAULTS = {name: value for name, value in asdict(Route()).items() if name != "settings"}


def _written(name: str, value: Any) -> str:
    if name in WORKFLOW_SETTINGS:
        return WORKFLOW_SETTINGS[name].written(value)
    return str(int(value)) if isinstance(value, bool) else str(value)


def query(changes: dict[str, Any]) -> str:
    """Fields of the route, or settings, as a query string."""
    return urlencode({name: _written(name, value) for name, value in changes.items()})


def fields_of(route: Route) -> dict[str, Any]:
    """All that a URL can hold."""
    fields = {name: getattr(route, name) for name in _DEFAULTS}
    return fields | {name: getattr(route.settings, name) for name in WORKFLOW_SETTINGS}


_AT_FIRST = fields_of(Route())
# Clears whatever narrows a view, or is open in it.
WHOLE_VIEW: dict[str, Any] = {
    "page": 1,
    **dict.fromkeys(("show", "stage", "cause", "group", "search", "edit", "judge"), ""),
}


def to_url(route: Route) -> str:
    """The query string of whatever is not at its default."""
    return query({name: value for name, value in fields_of(route).items() if value != _AT_FIRST[name]})


def with_setting(route: Route, name: str, text: str) -> Route:
    """Raises `InputError` for a value out of range."""
    return replace(route, settings=replace(route.settings, **{name: WORKFLOW_SETTINGS[name].read(text)}))


def updated(route: Route, changes: str) -> Route:
    """The route with the changes in a query string. What cannot be read is left as it was."""
    for name, text in parse_qsl(changes, keep_blank_values=True):
        with suppress(InputError, msgspec.ValidationError):
            if name in WORKFLOW_SETTINGS:
                route = with_setting(route, name, text)
            elif name in _DEFAULTS and (name != "view" or text in (*VIEWS, HISTORY, GENERATE)):
                route = replace(route, **{name: msgspec.convert(text, type(_DEFAULTS[name]), strict=False)})
    return route
