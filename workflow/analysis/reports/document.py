"""A simple document, written out as one self-contained HTML page or as Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from workflow.presentation.markup import Html, h


class Heading(NamedTuple):
    """The title of a section."""

    text: str


class Banner(NamedTuple):
    """A verdict that stands out, coloured by whether it passed."""

    text: str
    passed: bool


class Bullets(NamedTuple):
    """An unnumbered list."""

    items: Sequence[str]


class Grid(NamedTuple):
    """A table whose first row is its header."""

    rows: Sequence[Sequence[str]]


class SideBySide(NamedTuple):
    """Two tables, next to each other where there is room."""

    left: Grid
    right: Grid


Part: TypeAlias = str | Heading | Banner | Bullets | Grid | SideBySide

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2130; background: #fff;
  max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin: 0 }
h2 { font-size: 1.1rem; margin: 1.5em 0 .4em; border-bottom: 1px solid #c9cfda; break-after: avoid }
p, li { margin: .35em 0; white-space: pre-line; overflow-wrap: anywhere }
ul { margin: .3em 0; padding-left: 1.3em }
table { border-collapse: collapse; width: 100%; margin: .5em 0; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .25em .8em .25em 0;
  border-bottom: 1px solid #e2e6ee; overflow-wrap: break-word }
tr, .verdict { break-inside: avoid }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(17rem, 1fr)); gap: 0 2rem; align-items: start }
.verdict { font-size: 1.15rem; font-weight: 700; padding: .5em .8em;
  border: 2px solid #a8261b; border-left-width: 10px; margin: .7em 0 }
.verdict.passed { border-color: #17663a }
@page { margin: 16mm }
@media print { body { margin: 0; padding: 0; font-size: 10pt; max-width: none } }
"""
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&$]|^[#+=-]|(?<=^\d)\.|(?<=^\d\d)\.|(?<=[a-z]):(?=//)|(?<=www)\.|@")


def as_html(title: str, parts: list[Part]) -> str:
    """A page that loads nothing and runs no script."""
    head = h(
        "head",
        h("meta", charset="utf-8"),
        h("meta", name="viewport", content="width=device-width, initial-scale=1"),
        h("meta", http_equiv="Content-Security-Policy", content="default-src 'none'; style-src 'unsafe-inline'"),
        h("title", title),
        h("style", Html(_STYLE)),
    )
    body = h("body", h("main", h("h1", title), map(part_as_html, parts)))
    page = h("html", head, body, lang="en")
    return f"<!doctype html>\n{page}\n"


def part_as_html(part: Part) -> Html:
    """One part as an element, for a report or the workbench."""
    if isinstance(part, Heading):
        return h("h2", part.text)
    if isinstance(part, Banner):
        return h("p", part.text, cls="verdict passed" if part.passed else "verdict")
    if isinstance(part, Bullets):
        return h("ul", (h("li", item) for item in part.items))
    if isinstance(part, SideBySide):
        return h("div", map(part_as_html, part), cls="pair")
    if isinstance(part, Grid):
        header = h("thead", h("tr", (h("th", cell, scope="col") for cell in part.rows[0])))
        rows = []
        for row in part.rows[1:]:
            rows.append(h("tr", (h("td", cell) for cell in row)))
        return h("table", header, h("tbody", rows))
    return h("p", part)


def as_markdown(title: str, parts: list[Part]) -> str:
    """Markdown in which users' text cannot become markup or a link."""
    sections = [f"# {_literal(title)}"]
    for part in parts:
        if section := _part_as_markdown(part):
            sections.append(section)
    return "\n\n".join(sections) + "\n"


def _literal(text: str) -> str:
    escapes = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    return _MARKDOWN_SYNTAX.sub(lambda mark: escapes.get(mark[0], "\\" + mark[0]), " ".join(text.split()))


def _part_as_markdown(part: Part) -> str:
    if isinstance(part, Heading):
        return f"## {_literal(part.text)}"
    if isinstance(part, Banner):
        return f"**{_literal(part.text)}**"
    if isinstance(part, Bullets):
        return "\n".join(f"- {_literal(item)}" for item in part.items)
    if isinstance(part, SideBySide):
        return "\n\n".join(map(_part_as_markdown, part))
    if isinstance(part, Grid):
        header, *rows = (f"| {' | '.join(map(_literal, row))} |" for row in part.rows)
        return "\n".join([header, "|" + " --- |" * len(part.rows[0]), *rows])
    return _literal(part)
