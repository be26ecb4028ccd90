"""Typed values from a row's cells. A bad cell is noted with its file, line and cure, and reading goes on."""

from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from workflow.formats.columns.cell_syntax import printed_list, read_date, readings, split_terms
from workflow.formats.columns.sheet import Sheet
from workflow.presentation.phrases import shorten
from workflow.text.folding import tidy_decimal
from workflow.validation.errors import InputError

_YES = frozenset(("true", "yes", "y", "1", "1.0", "x", "✓", "wahr", "vrai", "verdadero", "ja", "oui"))
_NO = frozenset(("false", "no", "n", "0", "0.0", "", "falsch", "faux", "falso", "nein", "non"))
_UNKNOWN_NUMBER = frozenset(("", "null", "none", "n/a", "na", "unknown", "-", "–", "—", "?"))
_LARGEST = 10**15


def as_text(value: Any) -> str | None:
    """A single value as text; None for a list, an object or null."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value) if isinstance(value, int | float) else None


class Cells:
    """One row: `values` by field, and `written` by the file's own column names."""

    __slots__ = ("line", "sheet", "values", "written")

    def __init__(self, sheet: Sheet, line: int | None, values: dict[str, Any], written: dict[str, Any]) -> None:
        self.sheet, self.line, self.values, self.written = sheet, line, values, written

    def problem(self, field: str, message: str) -> None:
        self.sheet.diagnostics.add(self.sheet.table.file, self.line, message, field)

    def _bad(self, field: str, fault: str) -> None:
        text = as_text(self.values[field])
        shown = "" if text is None else f" (“{shorten(text, 40)}”)"
        self.problem(field, f"`{field}`{shown} {fault}.")

    def read_once(self, field: str, read: Callable[["Cells", str], Any]) -> Any:
        """Tables repeat their checks down a column, so a text that was read without a problem is not read again."""
        value, known = self.values[field], self.sheet.known_texts
        if not isinstance(value, str):
            return read(self, field)
        if (field, value) in known:
            return known[field, value]
        problems = len(self.sheet.diagnostics.problems)
        result = read(self, field)
        if len(self.sheet.diagnostics.problems) == problems:
            known[field, value] = result
        return result

    def inner(self, values: dict[str, Any]) -> "Cells":
        """The fields of an object inside this row."""
        return Cells(self.sheet, self.line, values, values)

    def other(self, names: list[str] | None = None) -> dict[str, str]:
        """The cells of unknown columns, so that nothing is lost."""
        kept = {}
        for name in self.sheet.unknown if names is None else names:
            if (value := self.written.get(name)) not in (None, ""):
                kept[name] = json_or_text(value)
        return kept

    def text(self, field: str, *, required: bool = False) -> str:
        value = self.values.get(field)
        text = "" if value is None else as_text(value)
        if text is None:
            self._bad(field, "must be one value, not a list or an object. Write it as text")
        elif required and not text:
            self.problem(field, f"`{field}` is missing. Fill it in.")
        return text or ""

    def identifier(self, field: str = "id", *, required: bool = True) -> str:
        value = self.values.get(field)
        if isinstance(value, str) and (text := value.strip()):
            return text
        if isinstance(value, bool):
            self._bad(field, "must be text or a number. Put it in quotes")
        return f"{tidy_decimal(value):f}" if isinstance(value, Decimal) else self.text(field, required=required)

    def flag(self, field: str) -> bool:
        text = self.text(field).lower()
        if text not in _YES and text not in _NO:
            self._bad(field, "is neither true nor false. Write true or false")
        return text in _YES

    def day(self, field: str) -> date | None:
        text = self.text(field)
        try:
            return read_date(text) if text else None
        except ValueError as error:
            self._bad(field, str(error))
            return None

    def number(self, field: str, *, whole: bool = False) -> Decimal | None:
        """A finite number, zero or more; None where the cell leaves it unknown."""
        value = self.values.get(field)
        if value is None or (isinstance(value, str) and value.strip().lower() in _UNKNOWN_NUMBER):
            return None
        number = None
        if isinstance(value, str):
            point, comma = readings(value)
            if point is not None and comma is not None and point != comma:
                number = self._settle(point, comma, whole)
                if number is None:
                    self._bad(
                        field,
                        f"could be {point} or {comma}. Write it without a thousands separator, as in 1250 or 1.2500",
                    )
                    return None
            else:
                number = comma if point is None else point
        elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
            number = Decimal(str(value))
        if number is None or not number.is_finite() or number > _LARGEST:
            self._bad(field, "is not a finite number. Write a number, or leave it empty if it is unknown")
        elif number < 0:
            self._bad(field, "is negative. Write zero or more")
        elif whole and number != int(number):
            self._bad(field, "is not a whole number. Round it")
        else:
            return tidy_decimal(number)
        return None

    def _settle(self, point: Decimal, comma: Decimal, whole: bool) -> Decimal | None:
        """Chooses between the two readings of "1,250" or "1.250", where the file gives grounds to."""
        if whole and min(point, comma) != int(min(point, comma)):
            return max(point, comma)
        if self.sheet.decimal_mark:
            return point if self.sheet.decimal_mark == "." else comma
        if whole:
            return max(point, comma)
        return point if point < comma and not self.sheet.table.may_group_with_dots else None

    def whole(self, field: str) -> int | None:
        value = self.values.get(field)
        if value is None:
            return None
        if type(value) is int and 0 <= value <= _LARGEST:
            return value
        if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 16:
            return int(value)
        number = self.number(field, whole=True)
        return None if number is None else int(number)

    def items(self, field: str, *, split: bool = True) -> list[Any] | None:
        """A list of anything; None where the row does not have the field."""
        value = self.values.get(field)
        if value is None or isinstance(value, list):
            return value
        if not isinstance(value, str):
            return [value]
        value = value.strip()
        printed = printed_list(value)
        if printed is not None:
            return printed
        if split:
            return split_terms(value)
        return [value] if value else []

    def texts(self, field: str, *, split: bool = True) -> list[str] | None:
        items = self.items(field, split=split)
        if items is None:
            return None
        if field == "sources":  # They are often recorded whole; their name is what the checks need.
            items = [_name_of(item) if isinstance(item, dict) else item for item in items]
        texts = [as_text(item) for item in items]
        if None in texts:
            self._bad(field, 'must be a list of texts. Write it like ["a", "b"]')
        return [text for text in texts if text]

    def names(self, field: str) -> list[str]:
        """The texts of a list, each once."""
        return list(dict.fromkeys(self.texts(field) or []))

    def terms(self, field: str) -> list[list[str]]:
        """Terms, each a list of its alternatives."""
        terms = []
        for item in self.items(field) or []:
            if isinstance(item, str):
                alternatives: list[Any] = item.split("|")
            elif isinstance(item, list):
                alternatives = item
            else:
                alternatives = [_name_of(item) if isinstance(item, dict) else item]
            texts = [as_text(alternative) for alternative in alternatives]
            if None in texts:
                self._bad(field, 'must be a list of terms. Write it like ["a", "b | c"]')
            if kept := [text for text in texts if text]:
                terms.append(kept)
        return terms

    def mapping(self, field: str) -> dict[str, Any]:
        value = self.values.get(field)
        if isinstance(value, str) and value.strip().startswith("{"):
            from workflow.formats.tables.json_rows import parse_json

            try:
                value = parse_json("", value)
            except InputError as error:
                self._bad(field, f"cannot be read: {error.problems[0].message.removesuffix('.')}")
                return {}
        if isinstance(value, dict):
            stripped = {str(key).strip(): item for key, item in value.items()}
            if len(stripped) < len(value) or "" in stripped:
                self._bad(field, "has an empty or repeated key. Give each key its own name")
            return stripped
        if value not in (None, ""):
            self._bad(field, 'must be an object. Write it like {"key": "value"}')
        return {}

    def nullable_values(self, field: str) -> dict[str, str | None]:
        found = self.mapping(field)
        for key, value in found.items():
            if value is not None and not as_text(value):
                self.problem(field, f"`{field}`: the value of “{key}” must be one text or number, and not empty.")
        return {key: as_text(value) for key, value in found.items()}

    def text_values(self, field: str) -> dict[str, str]:
        for key, value in self.mapping(field).items():
            if value is None:
                self.problem(field, f"`{field}`: “{key}” has no value. Give it one, or remove it.")
        return {key: value for key, value in self.nullable_values(field).items() if value}


def rows_of(sheet: Sheet) -> Iterator[Cells]:
    """The sheet's rows, with their cells by field."""
    columns = sheet.columns
    is_as_named = all(columns.get(name) == name for name in sheet.table.header)
    for line, written in sheet.table.rows:
        if is_as_named:
            yield Cells(sheet, line, written, written)
        else:
            values = {columns[name]: value for name, value in written.items() if name in columns}
            yield Cells(sheet, line, values, written)


def _name_of(item: dict[str, Any]) -> Any:
    function = item.get("function")
    return (function if isinstance(function, dict) else item).get("name", item.get("id"))


def json_or_text(value: Any) -> str:
    """Any value as text: a list or an object as JSON."""
    text = as_text(value)
    if text is not None:
        return text
    from workflow.formats.tables.json_rows import to_json

    try:
        return to_json(value)
    except ValueError:  # pandas writes NaN for what is missing, and JSON has no such number.
        return to_json(_without_nan(value))


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, Decimal) and not value.is_finite() else value
