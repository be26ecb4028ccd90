"""Markdown: CommonMark with tables.

A run's digest depends on the exact text of its passages, so which marks stay is part of the format: list markers,
italics and inline tags stay, while bold, code marks, link targets and comments go.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it.token import Token

from workflow.formats.documents.blocks import Block, table_blocks, table_row
from workflow.formats.documents.markdown_parser import Parser, without_comments
from workflow.formats.documents.plain_text import LIST_ITEM, text_blocks, unwrap
from workflow.formats.documents.web_page import html_blocks
from workflow.validation.errors import InputError

# Beyond 50 lines it may hold no blank line, or all the prose between two rules could pass for front matter.
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(?:(?:.*\n){0,50}?|(?:.+\n)*?)---(?:\n|\Z)")
# CommonMark sees no bold between punctuation and a letter, which is usual in scripts without spaces: **注意：**请.
_MISSED_BOLD = re.compile(r"\*\*([^\s*](?:[^*]{0,300}[^\s*])?)\*\*")
# Every row repeats the names, so long ones would multiply the size of a file.
_LONGEST_COLUMN_NAME = 300
_PARSER = Parser()


def markdown_blocks(text: str) -> Iterator[Block]:
    """The headings, paragraphs, lists, table rows and code of a document, without its front matter."""
    text = _FRONT_MATTER.sub("", text)
    reader = _Reader(text.split("\n"))
    reader.read(_PARSER.parse(text))
    return iter(reader.blocks)


class _Reader:
    """Turns tokens into blocks. Paragraphs and list items with no blank line between them make one block."""

    def __init__(self, lines: list[str]) -> None:
        self.blocks: list[Block] = []
        self._lines = lines
        self._prose: list[str] = []
        self._next_line = 0
        self._markers: list[str] = []
        self._quotes = 0

    def read(self, tokens: list[Token]) -> None:
        for token, following in pairwise([*tokens, Token("end", "", 0)]):
            match token.type:
                case "list_item_open":
                    self._markers.append(token.info + token.markup)
                    self._continue_at(token)
                case "list_item_close" if self._markers:
                    self._add_prose("")
                    self._next_line += 1
                case "blockquote_open" | "blockquote_close":
                    self._quotes += token.nesting
                case "paragraph_open":
                    self._paragraph(following)
                case "heading_open":
                    self._heading(int(token.tag[1]), following)
                case "fence":
                    self._add([Block(self._code(token))])
                case "code_block":
                    # Indented text is as often a note or the rest of a list item as it is code.
                    self._add([Block(_plain(block.text)) for block in text_blocks(token.content)])
                case "table":
                    self._add(_table(token.meta["rows"]))
                case "html_block":
                    self._add(_visible(token.content))
        self._end_prose()

    def _paragraph(self, inline: Token) -> None:
        self._continue_at(inline)
        self._add_prose(unwrap(inline.content.split("\n")))
        self._next_line = _span(inline)[1]

    def _heading(self, level: int, inline: Token) -> None:
        if "\n" in inline.content:  # A paragraph with a rule right below it. As a heading it would be cut short.
            self._paragraph(inline)
        else:
            self._add([Block(_plain(inline.content), level)])

    def _code(self, fence: Token) -> str:
        """The lines between the fences, indented as they are in the file."""
        if self._quotes:
            return fence.content.removesuffix("\n")
        first = _span(fence)[0] + 1
        length = len(fence.content.removesuffix("\n").split("\n")) if fence.content else 0
        return "\n".join(self._lines[first : first + length])

    def _continue_at(self, token: Token) -> None:
        start = _span(token)[0]
        if start > self._next_line:
            self._end_prose()
        self._next_line = start

    def _add_prose(self, source: str) -> None:
        starts_item = self._markers or LIST_ITEM.match(source)
        self._prose.append("\n" if starts_item else " ")
        self._prose.append(" ".join([*self._markers, _plain(source)]).strip())
        self._markers.clear()

    def _end_prose(self) -> None:
        if self._prose:
            self.blocks.append(Block("".join(self._prose).strip()))
            self._prose.clear()

    def _add(self, blocks: list[Block]) -> None:
        if self._markers:
            self._add_prose("")
        self._end_prose()
        self.blocks += blocks


def _span(token: Token) -> list[int]:
    """The token's first line, and the line after its last."""
    assert token.map is not None
    return token.map


def _table(written: list[list[str]]) -> list[Block]:
    rows = [[_plain(cell) for cell in row] for row in written]
    header = rows[0]
    fits_a_row = any(len(cells) == len(header) for cells in rows[1:])
    if not fits_a_row or any(len(name) > _LONGEST_COLUMN_NAME for name in header):
        return [Block(table_row([], cells)) for cells in rows]
    return table_blocks(rows)


def _visible(html: str) -> list[Block]:
    html = without_comments(html)
    try:
        return html_blocks("", html.replace("<!--", "&lt;!--"))
    except InputError:  # One broken tag is no reason to refuse a Markdown file.
        return text_blocks(html)


def _plain(source: str) -> str:
    tokens = _PARSER.inline.parse(source, _PARSER, {}, [])
    text = _inline_text(tokens)
    if "<!--" in source:  # Closes the gap that a comment leaves.
        text = re.sub(" {2,}", " ", text)
    return text.strip()


def _inline_text(tokens: list[Token]) -> str:
    parts = []
    bold = 0
    for token in tokens:
        match token.type:
            case "text":
                parts.append(_MISSED_BOLD.sub(r"\1", token.content))
            case "strong_open" | "strong_close":
                bold += token.nesting
            case "code_inline" if bold:  # Only the outer marks go.
                parts.append(token.markup + token.content + token.markup)
            case "code_inline" | "text_special":
                parts.append(token.content)
            case "em_open" | "em_close":
                parts.append(token.markup)
            case "softbreak" | "hardbreak":
                parts.append("\n")
            case "image":
                parts.append(_inline_text(token.children or []))
            case "link_open" if token.markup == "autolink":
                parts.append("<")
            case "link_close" if token.markup == "autolink":
                parts.append(">")
            case "html_inline" if not token.content.startswith("<!--"):  # It may be text: List<String>, <your name>.
                parts.append(token.content)
    return "".join(parts)
