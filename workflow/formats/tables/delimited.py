"""CSV, TSV and cells pasted from a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec.structs import replace

from workflow.formats.decoding import lines_of
from workflow.formats.tables.table import (
    HEADER_SEARCH_ROWS,
    GridRow,
    Recogniser,
    Table,
    check_row_count_ahead,
    find_header,
    from_grid,
    long_cell_message,
)
from workflow.presentation.phrases import some
from workflow.validation import limits
from workflow.validation.errors import InputError, refuse

_SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def read_delimited(file: str, text: str, recognises: Recogniser) -> Table:
    """A table from text, split at the separator that it declares or that fits it best."""
    csv.field_size_limit(limits.CELL_CHARS)
    if hint := _SEPARATOR_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
        if separator not in _SEPARATORS:
            raise refuse(file, "the separator must be a comma, semicolon, tab or bar. Save the file as CSV.", 1)
    else:
        separator = max(_SEPARATORS, key=lambda separator: _fit(file, text, separator, recognises))
    filled = (cells for _, cells in _grid(file, text, separator, strict=False) if any(cells))
    check_row_count_ahead(file, text, text.count("\n"), islice(filled, 1, None))
    try:
        table = from_grid(file, _grid(file, text, separator), recognises, is_text=True)
    except InputError as error:
        table = _read_loosely(file, text, separator, recognises, error)
    return replace(table, may_group_with_dots=separator == ";", warnings=_swallowed_rows(table, text, separator))


def _swallowed_rows(table: Table, text: str, separator: str) -> list[str]:
    """Warns of quoted cells whose lines each look like a whole row: two stray quotes make valid CSV."""
    if '"' not in text or len(table.header) < 2 or text.count("\n") <= len(table.rows):
        return []
    lines, suspects = text.split("\n"), []
    # In prose a space follows the separator, and in a row it does only if it does in the header.
    is_spaced = any(f"{name}{separator} " in text[:2000] for name in table.header[:1])
    between = re.compile(re.escape(separator) + ("" if is_spaced else "(?! )"))
    for line, cells in table.rows:
        breaks = "".join(cells.values()).count("\n")
        spanned = [source for source in lines[line - 1 : line + breaks] if source.strip()] if breaks else []
        if len(spanned) > 1 and all(len(between.findall(source)) >= len(table.header) - 1 for source in spanned):
            suspects.append(str(line))
    if not suspects:
        return []
    doubt = "a quote opens a cell that takes in the lines below, which look like rows of their own"
    return [f'{table.file}, line {some(suspects)}: {doubt}. If they are, close the quote or write it as "".']


def _read_loosely(file: str, text: str, separator: str, recognises: Recogniser, error: InputError) -> Table:
    """Allows what strict CSV does not: spaces after a closing quote, and pasted cells that open with a quote."""
    with suppress(InputError):
        trimmed = re.sub(f'" +(?=[{re.escape(separator)}\n]|$)', '"', text)
        return from_grid(file, _grid(file, trimmed, separator), recognises, is_text=True)
    if separator == "\t" and len({line.count("\t") for line in text.split("\n") if line.strip()}) == 1:
        return from_grid(file, _grid(file, text, separator, quotes=False), recognises, is_text=True)
    raise error


def _grid(file: str, text: str, separator: str, *, quotes: bool = True, strict: bool = True) -> Iterator[GridRow]:
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(
        _bounded_lines(file, text, separator),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
        quoting=quoting,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise refuse(file, f"{long_cell_message()} If a quote is left open here, close it.", line) from None
        raise refuse(
            file, 'a quote in this row is not closed. Close it, and write a quote inside quotes as "".', line
        ) from None


def _bounded_lines(file: str, text: str, separator: str) -> Iterator[str]:
    for number, line in enumerate(lines_of(text), 1):
        if len(line) > limits.CELL_CHARS and line.count(separator) > limits.CELL_CHARS:
            raise refuse(file, f"it has more than the limit of {limits.COLUMNS:,} columns. Remove some.", number)
        yield line


def _fit(file: str, text: str, separator: str, recognises: Recogniser) -> tuple[int, int]:
    """How well a separator explains the top of the file: known column names first, then rows of even width."""
    top: list[GridRow] = []
    with suppress(InputError):
        grid = _grid(file, text[:200_000], separator, strict=False)
        filled = (row for row in grid if row[1])
        for row in islice(filled, HEADER_SEARCH_ROWS):
            top.append(row)  # Row by row, to keep what was read before a fault.
    if not top:
        return 0, 0
    position, known = find_header(top, recognises)
    width = len(top[position][1])
    if width <= 1:
        return known, 0
    return known, sum(len(cells) == width for _, cells in top)


def write_csv(rows: list[list[object]]) -> str:
    """CSV that Excel reads as UTF-8, in which no cell can run as a formula."""
    out = io.StringIO()
    out.write("\ufeff")
    # All text is quoted, so that a spreadsheet that splits on semicolons cannot start a cell inside it.
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows([inert(cell) for cell in row] for row in rows)
    return out.getvalue()


def inert(cell: object) -> object:
    """The cell, so that no spreadsheet runs it as a formula."""
    if isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r", "\n"))):
        return "'" + cell
    return cell
