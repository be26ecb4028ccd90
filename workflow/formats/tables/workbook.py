"""Excel workbooks. A cell reads as the text that its author sees: 10%, not 0.1, and 9:30, not a fraction of a day."""

import datetime
import io
import re
import warnings
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from workflow.formats.files import open_archive, read_member
from workflow.formats.tables.number_formats import shown_moment, shown_number
from workflow.formats.tables.table import (
    HEADER_SEARCH_ROWS,
    GridRow,
    Recogniser,
    Table,
    check_row_count,
    column_names,
    from_grid,
    read_header,
)
from workflow.validation import limits
from workflow.validation.errors import InputError, Problem, refuse

_UNCALCULATED = re.compile(rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_MERGED_DOWN = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})""")
# What these show depends on the reader's country, or is a program's default that nobody chose.
_UNCHOSEN_FORMATS = ("General", "mm-dd-yy", "m/d/yy h:mm", "h:mm:ss", "yyyy-mm-dd h:mm:ss")


def read_sheets(file: str, data: bytes, recognises: Recogniser) -> list[Table]:
    """One table for each visible sheet."""
    import openpyxl

    with open_archive(file, data) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of styles and extensions that do not matter here.
        try:
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            tables = []
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                xml = read_member(file, archive, sheet._worksheet_path)
                check_row_count(file, xml.count(b"</v></c></row>") + xml.count(b"</is></c></row>") - 1)
                tables.append(_SheetReader(file, xml).table(sheet, recognises))
            return tables
        except (InputError, ImportError):
            raise
        except Exception:  # openpyxl lets through whatever a damaged file happens to cause.
            raise refuse(file, "this workbook cannot be read. Save it again as .xlsx, or as CSV.") from None


class _SheetReader:
    """Reads one sheet. A cell's place is its line, and its column counted from zero."""

    def __init__(self, file: str, xml: bytes) -> None:
        self._file = file
        self._unformatted: dict[tuple[int, int], str] = {}
        self._faults: dict[tuple[int, int], str] = {}
        hint = "Open the workbook in a spreadsheet program and save it."
        for column, row in _UNCALCULATED.findall(xml):
            message = f"the formula in column {column.decode()} has no stored result. {hint}"
            self._faults[int(row), _column_index(column)] = message
        self._merged_to = {(int(top), _column_index(left)): int(end) for left, top, end in _MERGED_DOWN.findall(xml)}

    def table(self, sheet: Any, recognises: Recogniser) -> Table:
        grid = self._grid(sheet)
        table = replace(from_grid(self._file, grid, recognises, is_text=False), sheet=sheet.title)
        if not grid:
            return table
        position, cells = read_header(grid[:HEADER_SEARCH_ROWS], recognises)
        header_line = grid[position][0]
        names = dict(enumerate(column_names(cells)))
        problems = [
            Problem(self._file, line, message, names[column])
            for (line, column), message in self._faults.items()
            if line > header_line and column in names
        ]
        plain = {(line, names[column]): text for (line, column), text in self._unformatted.items() if column in names}
        return replace(table, cell_problems=problems, unformatted=plain)

    def _grid(self, sheet: Any) -> list[GridRow]:
        sheet.reset_dimensions()  # Some programs declare a wrong size, which would drop rows.
        grid: list[GridRow] = []
        # For each column: the first and last line of the merged cell that is under way, and its text.
        merged: dict[int, tuple[int, int, str]] = {}
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if line > 2 * limits.ROWS:
                raise refuse(self._file, f"it has more than the limit of {limits.ROWS:,} rows. Split it.")
            texts = [self._text(cell, line, column) for column, cell in enumerate(cells)]
            while texts and not texts[-1]:
                texts.pop()
            if "".join(texts).strip():
                self._fill_down(texts, line, merged)
                grid.append((line, texts))
        return grid

    def _fill_down(self, texts: list[str], line: int, merged: dict[int, tuple[int, int, str]]) -> None:
        """Never sideways, which could copy what is expected into the answer's column."""
        for column, text in enumerate(texts if self._merged_to else ()):
            if text and (line, column) in self._merged_to:
                merged[column] = line, self._merged_to[line, column], text
        for column, (first, last, text) in merged.items():
            if first < line <= last:
                texts += [""] * (column + 1 - len(texts))
                texts[column] = text
                if (first, column) in self._unformatted:
                    self._unformatted[line, column] = self._unformatted[first, column]

    def _text(self, cell: Any, line: int, column: int) -> str:
        if cell.value is None:
            return ""
        if cell.data_type == "e":
            self._faults[line, column] = f"cell {cell.coordinate} holds the error {cell.value}. Mend its formula."
        plain = _unformatted(cell.value, cell.number_format)
        shown = _formatted(cell.value, cell.number_format) or plain
        if shown != plain:
            self._unformatted[line, column] = plain
        return shown


def _column_index(letters: bytes) -> int:
    index = 0
    for letter in letters:
        index = index * 26 + letter - ord("A") + 1
    return index - 1


def _formatted(value: Any, number_format: str) -> str | None:
    if isinstance(value, str | bool) or number_format in _UNCHOSEN_FORMATS:
        return None
    if isinstance(value, int | float):
        return shown_number(Decimal(f"{value:.15g}"), number_format)
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date(1900, 1, 1), value)
    return shown_moment(value, number_format) if isinstance(value, datetime.datetime) else None


def _unformatted(value: Any, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        number = Decimal(f"{value:.15g}")
        if "%" in number_format:
            return f"{(number * 100).normalize():f}%"
        return f"{number:f}".zfill(len(number_format) if set(number_format) == {"0"} else 0)
    if isinstance(value, datetime.datetime):
        return value.date().isoformat() if value.time() == datetime.time() else value.isoformat(" ")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    if isinstance(value, datetime.time):
        return f"{value.hour}:{value.minute:02}" + (f":{value.second:02}" if value.second else "")
    return str(value).replace("_x000D_", "").replace("\r\n", "\n")
