"""Tables in Markdown. Those with the same header are one table, and the prose between them is passed over."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from workflow.formats.tables.table import GridRow, Recogniser, Table, from_grid, long_cell_message
from workflow.validation import limits
from workflow.validation.errors import refuse

_BAR = re.compile(r"(?<!\\)\|")
_DASHES = re.compile(r":?-+:?")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_MARKED_WHOLE = re.compile(r"\*\*([^*]+)\*\*|`([^`]+)`")


def read_markdown_tables(file: str, text: str, recognises: Recogniser) -> list[Table]:
    """A table for each different header."""
    grids: dict[tuple[str, ...], list[GridRow]] = {}
    for grid in _grids(text.split("\n")):
        for line, cells in grid:
            if max(map(len, cells)) > limits.CELL_CHARS:
                raise refuse(file, long_cell_message(), line)
        grids.setdefault(tuple(grid[0][1]), [grid[0]]).extend(grid[1:])
    return [
        replace(from_grid(file, grid, recognises, is_text=True), sheet=f"table {number}")
        for number, grid in enumerate(grids.values(), 1)
    ]


def _grids(lines: list[str]) -> Iterator[list[GridRow]]:
    grid: list[GridRow] = []
    is_code = False
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith(("```", "~~~")):
            is_code = not is_code
        if is_code or line.lstrip().startswith("<!--"):
            continue
        if "|" in line and number > 1 and all(map(_DASHES.fullmatch, _cells(line))):
            if grid and grid[-1][0] == number - 1:
                grid.pop()
            if grid:
                yield grid
            grid = [(number - 1, _cells(lines[number - 2]))]
        # A blank line in a table must not lose the rows below it.
        elif grid and "|" in line and (line.lstrip().startswith("|") or number - grid[-1][0] <= _gap(grid)):
            grid.append((number, _cells(line)))
    if grid:
        yield grid


def _gap(grid: list[GridRow]) -> int:
    """How far the next row is from the last: the rule lies between the header and the first."""
    return 2 if len(grid) == 1 else 1


def _cells(line: str) -> list[str]:
    cells = _BAR.split(line.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [_plain(cell.strip()) for cell in cells]


def _plain(cell: str) -> str:
    if marked := _MARKED_WHOLE.fullmatch(cell):
        cell = marked[1] or marked[2]
    return _LINE_BREAK.sub("\n", cell.replace("\\|", "|").replace("\\_", "_"))
