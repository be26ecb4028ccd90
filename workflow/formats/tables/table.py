"""A table: rows of named cells, each row with the line where it starts in the user's file."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, TypeAlias

from msgspec import Struct

from workflow.formats.columns.headings import sounds_expected
from workflow.presentation.phrases import quoted
from workflow.validation import limits
from workflow.validation.errors import InputError, Problem, refuse


def has_groups(upper: Sequence[str], lower: Sequence[str], recognises: Callable[[str], bool]) -> bool:
    """Whether the row below a header is its second half: it repeats a known name, under headings that span columns."""
    pairs = _pairs(upper, lower)
    groups, names = [group for group, name in pairs if name], [name for _, name in pairs if name]
    if all(groups) and len(set(groups)) == len(groups):
        return False
    return any(names.count(name) > 1 and len(name) < 200 and recognises(name) for name in names)


def joined(upper: Sequence[str], lower: Sequence[str], recognises: Callable[[str], bool]) -> list[str]:
    """The lower row's names, each with its group's before it where it would be ambiguous or mislead alone."""
    pairs = _pairs(upper, lower)
    names = [name for _, name in pairs if name]
    if not any(group for group, _ in pairs[1:]):
        return list(lower)  # A title.
    has_repeats = len(set(names)) < len(names)
    found, group = [], ""
    for above, name in pairs:
        group = above or group
        both = f"{group} {name}"
        if not name or not group or name == group:
            found.append(name or (above if has_repeats else ""))
        elif names.count(name) > 1 or ((has_repeats or sounds_expected(above)) and recognises(both)):
            found.append(both)
        else:
            found.append(name)
    return found


def _pairs(upper: Sequence[str], lower: Sequence[str]) -> list[tuple[str, str]]:
    return [(group.strip(), name.strip()) for group, name in zip_longest(upper, lower, fillvalue="")]


Row: TypeAlias = tuple[int, dict[str, Any]]
GridRow: TypeAlias = tuple[int, Sequence[str]]
# Tells whether a cell reads like the name of a column that we know.
Recogniser: TypeAlias = Callable[[str], bool]

HEADER_SEARCH_ROWS = 50
_MOST_LINES_A_ROW = 20


class Table(Struct, frozen=True):
    """The rows of one file or sheet, with the problems that were met in reading them."""

    file: str
    header: list[str]
    rows: list[Row]
    problems: list[Problem] = []
    # Set where the file's own conventions leave "1.250" open to two readings.
    may_group_with_dots: bool = False
    sheet: str = ""
    is_json: bool = False
    # Whether the file is a single object, which may be a row or may wrap the rows.
    is_one_object: bool = False
    warnings: list[str] = []
    # Problems that matter only if their column, which is their `field`, is used.
    cell_problems: list[Problem] = []
    # By line and column: a workbook's number or date without its format, where that reads differently.
    unformatted: dict[tuple[int, str], str] = {}
    # Where a tool's reader has renamed the columns: the file's own header and first rows, for messages.
    as_written: "Table | None" = None


def check_row_count(file: str, rows: int) -> None:
    """Refuses a table that is over the limit."""
    if rows > limits.ROWS:
        raise refuse(file, f"it has more than the limit of {limits.ROWS:,} rows. Split it.")


def check_row_count_ahead(file: str, text: str, most: int, rows: Iterable[object]) -> None:
    """Where `most` says that there may be too many rows, counts them without keeping any."""
    check_row_count(file, text.count("\n") // _MOST_LINES_A_ROW)
    if most > limits.ROWS:
        check_row_count(file, sum(1 for _ in islice(rows, limits.ROWS + 1)))


def long_cell_message() -> str:
    """What every reader says about a cell that is over the limit."""
    return f"a cell is longer than the limit of {limits.CELL_CHARS:,} characters. Shorten it."


def find_header(grid: Sequence[GridRow], recognises: Recogniser) -> tuple[int, int]:
    """The header's position, below any title rows, and how many of its names are known."""
    filled = [[cell for cell in cells[: limits.COLUMNS] if cell.strip()] for _, cells in grid]
    known = [len({cell for cell in cells if len(cell) < 200 and recognises(cell)}) for cells in filled]
    # Data can hold a word such as "label" too, so the first plausible row wins, not the best one.
    widest = max(map(len, filled), default=0)
    for position, cells in enumerate(filled):
        is_title = len(cells) == 1 < widest
        if not is_title and (known[position] >= 2 or (known[position] and max(known[position:]) < 2)):
            if _heads_groups(filled[position : position + 2], known[position : position + 2]):
                continue
            return position, known[position]
    for position, cells in enumerate(filled):
        if len(cells) * 2 > widest:
            return position, 0
    return 0, 0


def _heads_groups(filled: list[list[str]], known: list[int]) -> bool:
    """Whether the first of two rows names groups of columns, such as "Input" and "Expected", and the second each."""
    return len(filled) == 2 and len(filled[0]) < len(filled[1]) and known[1] >= max(2, known[0])


def read_header(grid: Sequence[GridRow], recognises: Recogniser) -> tuple[int, Sequence[str]]:
    """The position of the header's last row, and its names, which may be spread over two rows."""
    position, _ = find_header(grid, recognises)
    rows = [cells[: limits.COLUMNS + 1] for _, cells in grid[: position + 2]]
    if position + 1 < len(rows) and has_groups(rows[position], rows[position + 1], recognises):
        position += 1
    return position, joined(rows[position - 1], rows[position], recognises) if position else grid[0][1]


def column_names(cells: Sequence[str]) -> list[str]:
    """The names in a header row. A column that has none is called by its number."""
    return [cell.strip() or f"column {index + 1}" for index, cell in enumerate(cells)]


def from_objects(file: str, values: Iterable[tuple[int, Any]], problems: Iterable[Problem] = ()) -> Table:
    """A table from objects, each with its line. Empty ones are left out."""
    rows: list[Row] = []
    found = list(problems)
    for line, value in values:
        if not isinstance(value, dict):
            found.append(Problem(file, line, 'each row must be an object, such as {"id": "1", …}.'))
        elif value:
            rows.append((line, value))
    check_row_count(file, len(rows))
    header = list(dict.fromkeys(chain.from_iterable([cells for _, cells in rows])))
    if len(header) > limits.COLUMNS and len(rows) > 1:
        raise too_many_keys(file)
    return Table(file, header, rows, found, is_json=True)


def too_many_keys(file: str) -> InputError:
    """The refusal of objects that make too wide a table."""
    return refuse(file, f"it has more than the limit of {limits.COLUMNS:,} different keys. Remove some.")


def from_grid(file: str, grid: Iterable[GridRow], recognises: Recogniser, *, is_text: bool) -> Table:
    """A table from rows of cells, leaving out title rows, empty rows and repeats of the header."""
    filled = (row for row in grid if "".join(row[1]).strip())
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return Table(file, [], [])
    position, headings = read_header(top, recognises)
    header_line, header_cells = top[position]
    names = [cell.strip() for cell in headings]
    if len(names) > limits.COLUMNS:
        raise refuse(file, f"it has more than the limit of {limits.COLUMNS:,} columns. Remove some.", header_line)
    unnamed = [f"column {index + 1}" for index, name in enumerate(names) if not name]
    header = column_names(names)
    problems = [
        Problem(file, header_line, f"two columns are named “{name}”. Rename or remove one.")
        for name in dict.fromkeys(header)
        if header.count(name) > 1
    ]
    width = len(header)
    named_width = max(index for index, name in enumerate(names) if name) + 1
    # In a text file, a cell beyond the last name is most likely the rest of a cell that lacks its quotes.
    if is_text:
        allowed_width = named_width
        hint = "Put quotes around a cell that contains the separator, or name the column."
    else:
        allowed_width = width
        hint = "Name the column."
    rows: list[Row] = []
    for line, cells in chain(top[position + 1 :], filled):
        if cells == header_cells:
            continue
        if len(cells) > allowed_width and "".join(cells[allowed_width:]).strip():
            rest = quoted(cell.strip() for cell in cells[allowed_width : allowed_width + 3] if cell.strip())
            problems.append(Problem(file, line, f"this row has more cells than the header has names: {rest}. {hint}"))
        if len(cells) < width:
            padding = [""] * (width - len(cells))
            cells = [*cells, *padding]
        rows.append((line, dict(zip(header, cells, strict=False))))
        if len(rows) > limits.ROWS:
            check_row_count(file, len(rows))
    for name in unnamed:
        if name in header and not any(cells[name].strip() for _, cells in rows):
            header.remove(name)
            for _, named in rows:
                del named[name]
    return Table(file, header, rows, problems)
