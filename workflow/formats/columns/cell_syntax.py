"""Lists, numbers and dates as people, spreadsheets and programs write them in a cell. None is read in two ways."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from workflow.text.folding import fold
from workflow.validation.errors import InputError

# The comma in a date such as "March 3, 2026" separates nothing, nor does any between quotation marks.
_ITEM = re.compile(
    r'(?:(?<![^\s;|,])["“][^"“”\n]*["”](?=\s*(?:[;,|\n]|$))'
    r"|(?i:\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?(?:st|nd|rd|th)?), (?=\d{4}\b)"
    r"|[^;\n,]|,(?![ \u00a0]))+"
)
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_STRING})[\s,]*)*+\]", re.DOTALL)


def split_terms(cell: str) -> list[str]:
    """The items of a typed list, split at semicolons, line ends, and commas before a space."""
    terms = [part.strip() for part in _ITEM.findall(cell)]
    return [term for term in terms if term]


def printed_list(cell: str) -> list[Any] | None:
    """The items, if the cell is a printed list."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    from workflow.formats.tables.json_rows import parse_json

    try:
        items: list[Any] = parse_json("", cell)
    except InputError:
        return _python_objects(cell) if cell[1:].lstrip().startswith("{") else _python_strings(cell)
    return items


def _python_objects(cell: str) -> list[Any] | None:
    """As pandas writes a list of dictionaries."""
    import ast
    import json
    import warnings

    from workflow.formats.tables.json_rows import parse_json

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            items = parse_json("", json.dumps(ast.literal_eval(cell)))
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, InputError):
            return None
    return items if isinstance(items, list) else None


def _python_strings(cell: str) -> list[Any] | None:
    import ast
    import warnings

    if not _PRINTED_LIST.fullmatch(cell):
        return None
    # One literal at a time: NumPy prints no commas, and Python would join the neighbours into one string.
    literals = re.findall(_STRING, cell, re.DOTALL)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            strings = [ast.literal_eval(literal.replace("\n", "\\n")) for literal in literals]
        except (SyntaxError, ValueError):
            return None
    return [string.encode("utf-8", "replace").decode() for string in strings]


_DECORATION = re.compile(r"[\s$€£¥¢'’]")
_WITH_POINT = re.compile(
    r"[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?|(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d\d?)?)", re.ASCII
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d\d?:\d\d\S*(?: [AP]M)?)?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{4})(?: 0?0:00(?::00)?)?", re.ASCII)
# Days since 1899-12-30, for the years 1982 to 2091: a date that lost its format.
_SPREADSHEET_SERIAL = re.compile(r"[3-6][0-9]{4}")
_MONTHS = "january february march april may june july august september october november december".split()


def readings(text: str) -> tuple[Decimal | None, Decimal | None]:
    """The value if "." is the decimal mark, and the value if "," is."""
    bare = _DECORATION.sub("", fold(text)).replace("−", "-")
    return _read_with_point(bare), _read_with_point(bare.translate(_SWAP_MARKS))


def _read_with_point(text: str) -> Decimal | None:
    if not _WITH_POINT.fullmatch(text):
        return None
    return Decimal(text.replace(",", ""))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the unambiguous cells agree on."""
    marks = set()
    for cell in cells:
        point, comma = readings(cell)
        if point is not None and comma is None:
            marks.add(".")
        elif point is None and comma is not None:
            marks.add(",")
    return marks.pop() if len(marks) == 1 else None


def read_date(text: str) -> date:
    """Raises `ValueError` with a hint as its message."""
    if _SPREADSHEET_SERIAL.fullmatch(text):
        return date(1899, 12, 30) + timedelta(int(text))
    year = month = day = 0
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = map(int, match.groups())
    elif match := _YEAR_LAST.fullmatch(text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        if match[2] != "." and day != month and max(day, month) <= 12:
            raise ValueError(
                f"could be {year}-{month:02}-{day:02} or {year}-{day:02}-{month:02}. Write the one you mean"
            )
        if month > 12:
            day, month = month, day
    else:
        names = re.findall(r"[a-z]{3,}", text.lower())
        numbers = sorted(re.findall(r"[0-9]+", text), key=len)
        months = [number for number, name in enumerate(_MONTHS, 1) if len(names) == 1 and name.startswith(names[0])]
        if months and len(numbers) == 2 and len(numbers[0]) <= 2 and len(numbers[1]) == 4:
            year, month, day = int(numbers[1]), months[0], int(numbers[0])
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError("is not a date. Write it as year-month-day, such as 2026-09-14") from None
