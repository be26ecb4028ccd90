"""What every prose reader yields, and how those blocks become passages."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workflow.text.sentences import sentences

LONGEST_PASSAGE = 1200
# A lead-in or a list item says little alone, so it joins its neighbour.
SHORT_PARAGRAPH = 200


class Block(NamedTuple):
    """A heading or, at level 0, a paragraph or a table row."""

    text: str
    heading_level: int = 0
    page: int | None = None


class Passage(NamedTuple):
    """A piece of a document that can be retrieved, with the path of headings above it."""

    text: str
    heading: str
    page: int | None


def passages(blocks: Iterable[Block]) -> list[Passage]:
    """No passage crosses a heading or a page, and no text is dropped."""
    found: list[Passage] = []
    headings: list[Block] = []
    # Each heading as a path shows it, shortened once rather than for every passage below it.
    titles: list[str] = []
    has_body = can_extend = False

    def keep_bare_heading() -> None:
        if headings and not has_body:
            found.append(Passage(headings[-1].text, _path(titles[:-1]), headings[-1].page))

    for block in blocks:
        if not block.text.strip():
            continue
        if block.heading_level:
            if headings and block.heading_level <= headings[-1].heading_level:
                keep_bare_heading()
            while headings and headings[-1].heading_level >= block.heading_level:
                headings.pop()
                titles.pop()
            headings.append(block)
            titles.append(" ".join(block.text.split())[:200])
            has_body = can_extend = False
            continue
        for piece in _pieces(block.text.strip()):
            if can_extend and _has_room(found[-1], piece, block.page):
                found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{piece}")
            else:
                found.append(Passage(piece, _path(titles), block.page))
            has_body = can_extend = True
    keep_bare_heading()
    return found


def _has_room(passage: Passage, piece: str, page: int | None) -> bool:
    length = len(passage.text)
    return passage.page == page and length < SHORT_PARAGRAPH and length + len(piece) < LONGEST_PASSAGE


def _path(titles: list[str]) -> str:
    return " › ".join(titles)


def _pieces(paragraph: str) -> Iterator[str]:
    """The paragraph, cut between sentences where it is too long, and between words where a sentence is."""
    start = end = 0
    if len(paragraph) > LONGEST_PASSAGE:
        for sentence in sentences(paragraph):
            next_end = paragraph.index(sentence, end) + len(sentence)
            if next_end - start > LONGEST_PASSAGE and end > start:
                yield paragraph[start:end].strip()
                start = end
            while next_end - start > LONGEST_PASSAGE:
                space = paragraph.rfind(" ", start + LONGEST_PASSAGE // 2, start + LONGEST_PASSAGE)
                cut = space if space > 0 else start + LONGEST_PASSAGE
                if piece := paragraph[start:cut].strip():
                    yield piece
                start = cut
            end = next_end
    if rest := paragraph[start:].strip():
        yield rest


def table_row(header: list[str], cells: list[str]) -> str:
    """A row with its column names, so that it can be quoted alone."""
    if len(header) != len(cells):
        return "; ".join(filter(None, cells))
    parts = []
    for name, cell in zip(header, cells, strict=True):
        if name and cell:
            parts.append(f"{name}: {cell}")
        elif cell:
            parts.append(cell)
    return "; ".join(parts)


def table_blocks(rows: list[list[str]]) -> list[Block]:
    """A table whose first row names the columns."""
    if len(rows) < 2:
        return [Block(table_row([], cells)) for cells in rows]
    return [Block(table_row(rows[0], cells)) for cells in rows[1:]]
