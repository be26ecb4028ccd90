"""Excel workbooks. A cell reads as the text that its author sees: 10%, not 0.1, and 9:30, not a fraction of a day."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from workflow.formats.files import open_archive, read_member
from workflow.formats.table import GridRow, Recogniser, Table, check_row_count, from_grid
from workflow.validation import limits
from workflow.validation.errors import InputError, Problem, refuse

_UNCALCULATED = re.compile(rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_sheets(file: str, data: bytes, recognises: Recogniser) -> list[Table]:
    """One table for each visible sheet."""
    import openpyxl
    from msgspec.structs import replace

    with open_archive(file, data) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of styles and extensions that do not matter here.
        try:
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            tables = []
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                xml = read_member(file, archive, sheet._worksheet_path)
                check_row_count(file, xml.count(b"</v></c></row>") + xml.count(b"</is></c></row>") - 1)
                problems = _uncalculated(file, xml)
                table = from_grid(file, _grid(file, sheet, problems), recognises, is_text=False)
                tables.append(replace(table, sheet=sheet.title, problems=problems + table.problems))
            return tables
        except (InputError, ImportError):
            raise
        except Exception:  # openpyxl lets through whatever a damaged file happens to cause.
            raise refuse(file, "this workbook cannot be read. Save it again as .xlsx, or as CSV.") from None


def _uncalculated(file: str, xml: bytes) -> list[Problem]:
    cure = "Open the workbook in a spreadsheet program and save it."
    return [
        Problem(file, int(row), f"the formula in column {column.decode()} has no stored result. {cure}")
        for column, row in _UNCALCULATED.findall(xml)
    ]


def _grid(file: str, sheet: Any, problems: list[Problem]) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # Some programs declare a wrong size, which would drop rows.
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if line > 2 * limits.ROWS:
            raise refuse(file, f"it has more than the limit of {limits.ROWS:,} rows. Split it.")
        texts = ["" if cell.value is None else _as_shown(cell.value, cell.number_format) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        problems += [
            Problem(file, line, f"cell {cell.coordinate} holds the error {cell.value}. Mend its formula.")
            for cell in cells
            if cell.data_type == "e"
        ]
        yield line, texts


def _as_shown(value: Any, number_format: str) -> str:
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
