"""A simple document, written out as one self-contained HTML page or as Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from workflow.presentation.markup import Html, h


class Heading(NamedTuple):
    text: str


class Banner(NamedTuple):
    text: str
    passed: bool


class Bullets(NamedTuple):
    items: Sequence[str]


class Grid(NamedTuple):
    rows: Sequence[Sequence[str]]


class SideBySide(NamedTuple):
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
    head = h(
        "head",
        h("meta", charset="utf-8"),
        h("meta", name="viewport", content="width=device-width, initial-scale=1"),
        h("meta", http_equiv="Content-Security-Policy", content="default-src 'none'; style-src 'unsafe-inline'"),
        h("title", title),
        h("style", Html(_STYLE)),
    )
    return (
        "<!doctype html>\n"
        + h("html", head, h("body", h("main", h("h1", title), map(part_as_html, parts))), lang="en")
        + "\n"
    )


def part_as_html(part: Part) -> Html:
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
        return h("table", header, h("tbody", (h("tr", (h("td", cell) for cell in row)) for row in part.rows[1:])))
    return h("p", part)


def as_markdown(title: str, parts: list[Part]) -> str:
    return "\n\n".join([f"# {_literal(title)}", *filter(None, map(_part_as_markdown, parts))]) + "\n"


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
