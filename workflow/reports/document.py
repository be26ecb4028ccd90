"""A simple document, written out as one self-contained HTML page or as Markdown."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from workflow.presentation.markup import Html, h, join, with_code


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


class Bar(NamedTuple):
    """One bar of a chart, filled to a share from 0 to 1."""

    label: str
    share: float
    figure: str


class Chart(NamedTuple):
    """Horizontal bars, each with its figure written out."""

    title: str
    bars: Sequence[Bar]


class Example(NamedTuple):
    """A real answer. All of it is the user's text, and is shown exactly."""

    question: str
    answer: str
    verdict: str


class SideBySide(NamedTuple):
    """Tables or charts, next to each other where there is room."""

    parts: Sequence[Grid | Chart]


class SmallPrint(NamedTuple):
    """Sections that are printed in two columns."""

    parts: Sequence["Part"]


Part: TypeAlias = str | Heading | Banner | Bullets | Grid | Chart | Example | SideBySide | SmallPrint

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
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: 0 1.5rem; align-items: start }
.pair td + td, .pair th + th { white-space: nowrap }
.verdict { font-size: 1.15rem; font-weight: 700; padding: .5em .8em;
  border: 2px solid #a8261b; border-left-width: 10px; margin: .7em 0 }
.verdict.passed { border-color: #17663a }
code { font-size: .92em }
figure { margin: .5em 0; break-inside: avoid }
figcaption { font-weight: 700; border-bottom: 1px solid #e2e6ee; padding: .25em 0 }
.bar { display: grid; grid-template-columns: minmax(0, 9.5em) 1fr 5em; gap: .5em; align-items: center;
  overflow-wrap: anywhere }
.bar svg { width: 100%; height: .8em; fill: #2f4bc7 }
.bar .rest { fill: #e2e6ee }
.chart { width: 100%; font-size: 12px }
.strip { width: 11em; height: 1em }
.scroll { overflow-x: auto }
blockquote { margin: .45em 0; padding-left: .7em; border-left: 3px solid #c9cfda; break-inside: avoid }
blockquote p { margin: 0 }
@page { margin: 10mm 12mm }
@media print { body { margin: 0; padding: 0; font: 8.5pt/1.25 Helvetica, Arial, sans-serif; max-width: none }
  h1 { font-size: 14pt } h2 { font-size: 10pt; margin: .8em 0 .2em } p, li { margin: .15em 0 }
  .small-print { columns: 2; gap: 2em; margin-top: .8em; font-size: 8pt } .small-print > :first-child { margin-top: 0 }
  li { break-inside: avoid } th, td { padding-block: .1em }
  .verdict { font-size: 11pt; padding: .3em .6em; margin: .4em 0 } }
"""
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&$]|^[#+=-]|(?<=^\d)\.|(?<=^\d\d)\.|(?<=[a-z]):(?=//)|(?<=www)\.|@")


def as_html(title: str, parts: list[Part]) -> str:
    """The document as a page."""
    return page(title, join(map(part_as_html, parts)))


def page(title: str, content: Html) -> str:
    """A page that loads nothing and runs no script."""
    head = h(
        "head",
        h("meta", charset="utf-8"),
        h("meta", name="viewport", content="width=device-width, initial-scale=1"),
        h("meta", http_equiv="Content-Security-Policy", content="default-src 'none'; style-src 'unsafe-inline'"),
        h("title", title),
        h("style", Html(_STYLE)),
    )
    body = h("body", h("main", h("h1", title), content))
    return f"<!doctype html>\n{h('html', head, body, lang='en')}\n"


def part_as_html(part: Part) -> Html:
    """One part as an element, for a report or the workbench."""
    if isinstance(part, Heading):
        return h("h2", part.text)
    if isinstance(part, Banner):
        return h("p", part.text, cls="verdict passed" if part.passed else "verdict")
    if isinstance(part, Bullets):
        return h("ul", (h("li", with_code(item)) for item in part.items))
    if isinstance(part, SideBySide):
        return h("div", map(part_as_html, part.parts), cls="pair")
    if isinstance(part, SmallPrint):
        return h("div", map(part_as_html, part.parts), cls="small-print")
    if isinstance(part, Chart):
        return h("figure", h("figcaption", part.title), map(_bar, part.bars))
    if isinstance(part, Example):
        question, verdict = h("p", h("strong", part.question)), h("p", h("em", with_code(part.verdict)))
        return h("blockquote", question, h("p", f"“{part.answer}”"), verdict)
    if isinstance(part, Grid):
        header = h("thead", h("tr", (h("th", cell, scope="col") for cell in part.rows[0])))
        rows = []
        for row in part.rows[1:]:
            rows.append(h("tr", (h("td", cell) for cell in row)))
        return h("table", header, h("tbody", rows))
    return h("p", with_code(part))


def _bar(bar: Bar) -> Html:
    shapes = h("rect", width=100, height=1, cls="rest"), h("rect", width=round(100 * bar.share, 1), height=1)
    drawn = h("svg", shapes, view_box="0 0 100 1", preserveAspectRatio="none", aria_hidden="true")
    return h("div", h("span", bar.label), drawn, h("span", bar.figure), cls="bar")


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


def _with_code(text: str) -> str:
    """Only a plain name is set as code, since nothing is escaped there."""
    return re.sub(r"\\`((?:\w|\\_)+)\\`", lambda name: f"`{name[1].replace(chr(92), '')}`", _literal(text))


def _part_as_markdown(part: Part) -> str:
    if isinstance(part, Heading):
        return f"## {_literal(part.text)}"
    if isinstance(part, Banner):
        return f"**{_literal(part.text)}**"
    if isinstance(part, Bullets):
        return "\n".join(f"- {_with_code(item)}" for item in part.items)
    if isinstance(part, SideBySide | SmallPrint):
        return "\n\n".join(filter(None, map(_part_as_markdown, part.parts)))
    if isinstance(part, Chart):
        bars = [[bar.label, "█" * round(10 * bar.share), bar.figure] for bar in part.bars]
        return _part_as_markdown(Grid([[part.title, "", ""], *bars]))
    if isinstance(part, Example):
        return f"> **{_literal(part.question)}** “{_literal(part.answer)}” {_with_code(part.verdict)}"
    if isinstance(part, Grid):
        header, *rows = (f"| {' | '.join(map(_literal, row))} |" for row in part.rows)
        return "\n".join([header, "|" + " --- |" * len(part.rows[0]), *rows])
    return _with_code(part)
