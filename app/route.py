"""What the URL holds, so that a link reproduces the view and Back works. It can name no endpoint and no code."""

from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

import msgspec
from msgspec.structs import asdict, replace

from workflow.pipeline.settings import Settings
from workflow.suite.opening import DEFAULT_SUITE

VIEWS = {
    "workbench": "Workbench",
    "compare": "Compare",
    "review": "Review",
    "diagnose": "Diagnose",
    "decide": "Decide",
    "suite": "Suite",
    "model": "Model",
}
URL_SETTINGS = ("k", "tools", "support_check", "enforce", "retriever", "threshold", "rates")


class Route(msgspec.Struct, frozen=True):
    view: str = "workbench"
    suite: str = DEFAULT_SUITE
    candidate: str = ""
    case: str = ""
    show: str = ""
    search: str = ""
    page: int = 1
    # Frozen runs by their keys: those left out of the comparison, and the two that Decide looks at.
    without: str = ""
    run: str = ""
    baseline: str = ""
    practice: bool = False
    settings: Settings = msgspec.field(default_factory=Settings)


_DEFAULTS = {name: value for name, value in asdict(Route()).items() if name != "settings"}
_DEFAULT_SETTINGS = {name: getattr(Settings(), name) for name in URL_SETTINGS}


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_written, value))
    return (
        str(int(value))
        if isinstance(value, bool)
        else str(value).removesuffix(".0")
        if isinstance(value, float)
        else str(value)
    )


def query(changes: dict[str, Any]) -> str:
    return urlencode({name: _written(value) for name, value in changes.items()})


def to_url(route: Route) -> str:
    changed = {name: value for name, default in _DEFAULTS.items() if (value := getattr(route, name)) != default}
    settings = {
        name: value
        for name, default in _DEFAULT_SETTINGS.items()
        if (value := getattr(route.settings, name)) != default
    }
    return query(changed | settings)


def with_setting(settings: Settings, name: str, text: str) -> Settings:
    """Raises `msgspec.ValidationError` for a value out of range."""
    value = text.split(",") if name == "rates" else text
    return msgspec.convert(asdict(settings) | {name: value}, Settings, strict=False)


def updated(route: Route, changes: str) -> Route:
    """The route with the changes in a query string. What cannot be read is left as it was."""
    for name, text in parse_qsl(changes, keep_blank_values=True):
        with suppress(msgspec.ValidationError):
            if name in URL_SETTINGS:
                route = replace(route, settings=with_setting(route.settings, name, text))
            elif name in _DEFAULTS and (name != "view" or text in VIEWS):
                route = replace(route, **{name: msgspec.convert(text, type(_DEFAULTS[name]), strict=False)})
    return route
