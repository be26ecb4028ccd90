"""The one way to build HTML. Whatever is not `Html` already is escaped, so users' text stays text."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

_CODE = re.compile(r"`([^`\n]+)`")
_VOID = frozenset(("br", "hr", "input", "meta"))


class Html(str):
    """Text that is markup already, and is not escaped again."""

    __slots__ = ()


Child: TypeAlias = str | int | float | bool | Iterable["Child"] | None


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def _render(children: Iterable[Child]) -> str:
    parts = []
    for child in children:
        if isinstance(child, str):
            parts.append(child if type(child) is Html else _escape(child))
        elif isinstance(child, int | float):
            if not isinstance(child, bool):
                parts.append(str(child))
        elif child is not None:
            parts.append(_render(child))
    return "".join(parts)


def join(*children: Child) -> Html:
    """Children side by side. None and booleans are left out, so `condition and child` works."""
    return Html(_render(children))


@cache
def _attribute(keyword: str) -> str:
    return {"cls": "class", "view_box": "viewBox"}.get(keyword) or keyword.rstrip("_").replace("_", "-")


def h(tag: str, *children: Child, **attributes: str | float | bool | None) -> Html:
    """An element. `cls` is its class, and `_` in a keyword becomes `-`. None and False leave an attribute out."""
    opening = tag
    for keyword, value in attributes.items():
        if value is True:
            opening += " " + _attribute(keyword)
        elif value is not None and value is not False:
            opening += f' {_attribute(keyword)}="{_escape(str(value))}"'
    if tag in _VOID:
        return Html(f"<{opening}>")
    return Html(f"<{opening}>{_render(children)}</{tag}>")


def with_code(text: str) -> Html:
    """A message, with what is between a pair of backticks set as code."""
    return join(h("code", part) if number % 2 else part for number, part in enumerate(_CODE.split(text)))
