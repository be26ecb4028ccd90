"""The parts that views are made of. A state always has a symbol and a word, never a colour alone."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from msgspec.structs import replace

from app.core import events
from app.route import WHOLE_VIEW, Route, query, to_url
from workflow.presentation.hints import for_page
from workflow.presentation.markup import Child, Html, h, join, with_code
from workflow.validation.errors import Problem
from workflow.validation.options import Option

Item = TypeVar("Item")

PAGE_SIZE = 25
_LISTED_PROBLEMS = 100
SYMBOLS = {
    **dict.fromkeys(("complete", "pass", "ok"), "✓"),
    **dict.fromkeys(("failed", "fail", "fault"), "✕"),
    **dict.fromkeys(("ungraded", "unknown"), "?"),
    "handled": "◐",
    "warn": "!",
    "flagged": "⚑",
    "idle": "–",
}


def symbol(level: str) -> Html:
    """The sign for an outcome or a level, hidden from screen readers."""
    return h("span", SYMBOLS[level], cls="symbol", aria_hidden="true")


@lru_cache(maxsize=256)
def badge(level: str, text: str = "") -> Html:
    return h("span", symbol(level), text or level, cls=f"badge {level}")


def button(label: Child, action: events.Action, **attributes: Any) -> Html:
    return h("button", label, type="button", data_click=action.json, **attributes)


def link(route: Route, label: Child, changes: dict[str, Any], **attributes: Any) -> Html:
    """A click applies the changes to the route as it is by then; the address is for opening a new tab."""
    return h(
        "a",
        label,
        href=f"#{to_url(replace(route, **changes))}",
        data_click=events.Go(query(changes)).json,
        **attributes,
    )


def view_link(route: Route, label: Child, view: str, **attributes: Any) -> Html:
    """A link to another view, with its filters cleared."""
    return link(route, label, {"view": view, **WHOLE_VIEW}, **attributes)


def case_link(route: Route, name: str, label: Child = None) -> Html:
    """A link that opens a case, and to which focus returns when it closes."""
    return link(
        route,
        label or name,
        {"case": name, "edit": ""},
        id=f"case-{name.encode().hex()}",
        aria_current="true" if route.case == name else None,
    )


def file_button(label: str, action: events.Action, name: str, cls: str = "", **attributes: Any) -> Html:
    """A button that opens the file picker."""
    picker = h("input", type="file", id=name, data_files=action.json, cls="unseen", **attributes)
    return h("label", picker, label, cls=f"button {cls}".strip())


def card(title: Child, *children: Child, **attributes: Any) -> Html:
    return h("section", title and h("h2", title), *children, cls="card stack", **attributes)


def folded(title: Child, *children: Child, **attributes: Any) -> Html:
    """What is shown only when its title is clicked."""
    return h("details", h("summary", title), h("div", *children, cls="stack"), **attributes)


def row(*children: Child) -> Html:
    return h("div", *children, cls="row")


def muted(*children: Child) -> Html:
    return h("p", *children, cls="muted")


def callout(*children: Child, level: str = "warn") -> Html:
    """A message that stands out."""
    return h("div", symbol(level), h("div", *children), cls=f"callout {level}")


def bullets(items: Iterable[Child]) -> Html:
    listed = [h("li", item) for item in items]
    return h("ul", listed) if listed else join()


def prose(text: str) -> Html:
    """One of the engine's messages, in the page's terms."""
    return with_code(for_page(text))


def problem_list(problems: Sequence[Problem]) -> Html:
    lines: list[Child] = [prose(str(problem)) for problem in problems[:_LISTED_PROBLEMS]]
    if len(problems) > _LISTED_PROBLEMS:
        lines.append(f"… and {len(problems) - _LISTED_PROBLEMS:,} more.")
    return bullets(lines)


def table(label: str, header: Iterable[str], rows: Iterable[Iterable[Child]], cls: str = "") -> Html:
    """A table whose first column heads its rows. `label` names it for screen readers."""
    names, body = list(header), []
    for first, *cells in rows:
        labelled = (h("td", cell, data_label=name) for name, cell in zip(names[1:], cells, strict=True))
        body.append(h("tr", h("th", first, scope="row"), labelled))
    head = h("thead", h("tr", (h("th", name, scope="col") for name in names)))
    # On a phone, each row of a table that `stacks` is a small card, so that no column is cut off.
    return scrolling(label, h("table", head, h("tbody", body), cls=f"stacks {cls}".strip()))


def scrolling(label: str, content: Html) -> Html:
    """A box that scrolls sideways."""
    # Focusable, so that a table wider than the screen can be scrolled by keyboard.
    return h("div", content, cls="scroll", tabindex="0", role="group", aria_label=label)


def field(name: str, label: str, control: Html, hint: str = "", error: str = "", cls: str = "") -> Html:
    """A control with its label, and its hint or its error."""
    note = error and h("p", symbol("fault"), prose(error), cls="error", role="alert")
    return h(
        "div",
        h("label", label, for_=name),
        control,
        h("div", note or (hint and muted(hint)), id=f"{name}-note", cls="note"),
        cls=f"field {cls}".strip(),
    )


def text_field(
    name: str,
    label: str,
    value: str,
    hint: str = "",
    error: str = "",
    *,
    key: str = "",
    rows: int = 0,
    cls: str = "",
    **attributes: Any,
) -> Html:
    """`name` is the element's id, and `key` its name in the form if that differs."""
    attributes |= {
        "id": name,
        "name": key or name,
        "aria_describedby": f"{name}-note",
        "aria_invalid": "true" if error else None,
    }
    if rows:  # A parser drops the first line break in a textarea, so one is added for it to drop.
        control = h("textarea", "\n" + value, rows=rows, **attributes)
    else:
        control = h("input", value=value, autocomplete="off", **attributes)
    return field(name, label, control, hint, error, cls)


def checkbox(
    name: str, label: Child, checked: bool, hint: str = "", *, key: str = "", error: str = "", **attributes: Any
) -> Html:
    box = h(
        "input",
        type="checkbox",
        id=name,
        name=key or name,
        checked=checked,
        aria_describedby=f"{name}-note" if hint or error else None,
        **attributes,
    )
    note = (hint or error) and h("p", error or hint, id=f"{name}-note", cls="error" if error else "muted")
    return h("div", box, h("label", label, for_=name), note, cls="switch")


def options(labels: Mapping[str, str], chosen: str) -> Html:
    """The choices of a list, by their values."""
    return join(h("option", label, value=value, selected=value == chosen) for value, label in labels.items())


def select(labels: Mapping[str, str], chosen: str, **attributes: Any) -> Html:
    return h("select", options(labels, chosen), **attributes)


def option_field(option: Option, text: str, error: str = "", prefix: str = "", **attributes: Any) -> Html:
    """The control for a declared option. `prefix` keeps its id apart from another form's."""
    about, name = option.about, prefix + option.name
    if option.type is bool:
        return checkbox(name, about.label, text in ("1", "true"), about.help, key=option.name, **attributes)
    cls = "" if about.place == "model" or prefix else "inline"
    if about.choices:
        choices = {choice: choice for choice in about.choices}
        return field(name, about.label, select(choices, text, id=name, name=option.name, **attributes), cls=cls)
    if not option.is_number:
        hint = f"{about.help} One on each line." if option.is_list else about.help
        return text_field(name, about.label, text, hint, error, key=option.name, rows=1 if option.is_list else 4)
    fine_step = "0.01" if about.most <= 2 else "any"
    step = "1" if option.is_whole else fine_step
    attributes |= {"type": "number", "min": about.least, "max": about.most, "step": step}
    return text_field(name, about.label, text, about.help, error, key=option.name, cls=cls, **attributes)


def route_choice(name: str, label: str, options: Mapping[str, str], chosen: str, cls: str = "") -> Html:
    """A list that sets the field of the route that it is named after."""
    return field(
        f"{name}-choice",
        label,
        select(options, chosen, id=f"{name}-choice", name=name, data_input=events.Choose().json),
        cls=cls,
    )


def paged(route: Route, items: Sequence[Item], showing: int | None = None) -> tuple[Sequence[Item], Html]:
    """The items on the route's page, or on the one that has position `showing`, and the links to the others."""
    pages = max(1, math.ceil(len(items) / PAGE_SIZE))
    page = max(1, min(route.page, pages)) if showing is None else 1 + showing // PAGE_SIZE
    start = (page - 1) * PAGE_SIZE
    if pages == 1:
        return items, join()
    shown = items[start : start + PAGE_SIZE]
    return shown, row(
        page > 1 and _page_link(route, "Previous", page - 1),
        h("span", f"{start + 1:,} to {start + len(shown):,} of {len(items):,}", cls="muted"),
        page < pages and _page_link(route, "Next", page + 1),
    )


def _page_link(route: Route, label: str, page: int) -> Html:
    changes = {"page": page, "case": ""}
    return link(route, label, changes, cls="button", id=f"{label.lower()}-page", data_repeats=True)


def case_steps(route: Route, names: Sequence[str]) -> Html:
    """The ways from the open case to its neighbours among `names`, and back to the list."""
    position = names.index(route.case) if route.case in names else 0
    steps = []
    for label, key, to in (("Previous", "K", position - 1), ("Next", "J", position + 1)):
        if 0 <= to < len(names):
            named = {"id": f"{label.lower()}-case", "aria_label": f"{label} case", "aria_keyshortcuts": key}
            steps.append(link(route, label, {"case": names[to]}, cls="button small", data_repeats=True, **named))
    close = link(route, "Close", {"case": "", "page": 1 + position // PAGE_SIZE}, cls="button small")
    place = h("span", f"Row {position + 1:,} of {len(names):,}", cls="muted")
    return row(place, steps, close)
