"""Markdown and plain text."""

import re
from collections.abc import Iterator

from workflow.formats.prose.blocks import Block, table_blocks

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n){0,50}?---\n")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})\s*")
_FENCE = re.compile(r"\s*(```+|~~~+)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+")
_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"(\*\*|__|`)(\S(?:.{0,300}?\S)??)\1")


def text_blocks(text: str) -> list[Block]:
    return [Block(unwrap(paragraph.split("\n"))) for paragraph in re.split(r"\n[ \t]*\n|\f", text)]


def markdown_blocks(text: str) -> Iterator[Block]:
    lines: list[str] = []
    fence = ""
    for line in _FRONT_MATTER.sub("", text).split("\n"):
        if fence:
            if line.strip().startswith(fence):
                yield Block("\n".join(lines))
                lines, fence = [], ""
            else:
                lines.append(line)
            continue
        opening, heading, underline = _FENCE.match(line), _HEADING.match(line), _UNDERLINE.fullmatch(line)
        if underline and len(lines) == 1:
            yield Block(_plain(lines[0]), 1 if "=" in line else 2)
        elif opening or heading or underline or not line.strip():
            yield from _paragraph(lines)
            if heading:
                yield Block(
                    _plain(heading[2].rstrip().rstrip("#") if " #" in heading[2] else heading[2]), len(heading[1])
                )
            fence = opening[1] if opening else ""
        else:
            lines.append(line.removeprefix("> "))
            continue
        lines = []
    yield from _paragraph(lines)


def unwrap(lines: list[str]) -> str:
    """Joins lines that were wrapped, and keeps each item of a list on its own."""
    return "".join(("\n" if _LIST_ITEM.match(line) else " ") + " ".join(line.split()) for line in lines).strip()


def _paragraph(lines: list[str]) -> list[Block]:
    if len(lines) > 1 and "|" in lines[1] and _TABLE_RULE.fullmatch(lines[1]):
        rows = [lines[0], *lines[2:]]
        return table_blocks(
            [[_plain(cell) for cell in row.strip().removeprefix("|").removesuffix("|").split("|")] for row in rows]
        )
    return [Block(_plain(unwrap(lines)))]


def _plain(text: str) -> str:
    return _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text)).strip()
