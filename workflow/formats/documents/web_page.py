"""HTML: the text that a reader sees, without scripts, styles and navigation."""

from html.parser import HTMLParser

from workflow.formats.documents.blocks import Block, table_blocks, table_row
from workflow.validation.errors import refuse

_LONGEST_LOOSE_END = 1000
_UNSEEN = frozenset(("script", "style", "template", "noscript", "nav", "svg", "title"))
_HEADING_LEVELS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_BREAKS = frozenset(
    "address article aside blockquote br caption dd details div dl dt figcaption footer header hr li main ol p pre "
    "section summary ul h1 h2 h3 h4 h5 h6".split()
)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._text: list[str] = []
        self._unseen = self._level = 0
        self._rows: list[list[str]] = []
        self._in_cell = self._has_header = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen += 1
        elif tag in ("tr", "td", "th"):
            self.end_block()
            if tag == "tr" or not self._rows:
                self._rows.append([])
            self._in_cell = tag != "tr"
            if tag == "th" and len(self._rows) == 1:
                self._has_header = True
        elif tag in _BREAKS or tag == "table":
            level = _HEADING_LEVELS.get(tag, 0)
            if level and self._in_cell:  # A table that holds headings is page layout, not data.
                self.end_table()
            self._break(tag)
            self._level = level or self._level

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen - 1)
        elif tag == "table":
            self.end_table()
        elif tag in ("tr", "td", "th"):
            self.end_block()
        elif tag in _BREAKS:
            self._break(tag)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._text.append(data)

    def _break(self, tag: str) -> None:
        if self._in_cell or tag == "br":
            self._text.append(" ")
        else:
            self.end_block()

    def end_block(self) -> None:
        text = " ".join("".join(self._text).split())
        if self._in_cell:
            self._rows[-1].append(text)
        elif text:
            self.blocks.append(Block(text, self._level))
        self._text, self._level, self._in_cell = [], 0, False

    def end_table(self) -> None:
        self.end_block()
        rows = [cells for cells in self._rows if cells]
        if self._has_header:
            self.blocks += table_blocks(rows)
        else:
            self.blocks += [Block(table_row([], cells)) for cells in rows]
        self._rows, self._has_header = [], False


def html_blocks(file: str, text: str) -> list[Block]:
    """The headings, paragraphs and table rows of a page."""
    reader = _Reader()
    try:
        reader.feed(text)
        # Closing would guess at the rest, and on some Python versions take quadratic time over it.
        if reader.rawdata.startswith("<") and len(reader.rawdata) > _LONGEST_LOOSE_END:
            raise ValueError("a tag or a comment is never closed")
        reader.close()
    except (AssertionError, ValueError):  # What `html.parser` raises for broken declarations and references.
        raise refuse(
            file, "the HTML is damaged here. Save the page again from a browser.", reader.getpos()[0]
        ) from None
    reader.end_table()
    return reader.blocks
