"""JSON and JSON Lines, read strictly: a repeated key is refused, and decimals never pass through a float."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec

from workflow.formats.decoding import lines_of
from workflow.formats.tables.table import Table, check_row_count, check_row_count_ahead, from_objects, long_cell_message
from workflow.validation import limits
from workflow.validation.errors import InputError, Problem, refuse

_BETWEEN_VALUES = re.compile(r"[\s,]*")
_SPACE_BEFORE_COLON = re.compile(r'"[ \t]+:')
_SPACE = re.compile(r"\s*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LARGEST_EXPONENT = 100
_MOST_RETURNS = 10


class _Objects:
    """Builds objects for the decoder, and notes repeated keys instead of letting the last one win."""

    def __init__(self) -> None:
        self.repeated: list[str] = []

    def __call__(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        built = dict(pairs)
        if len(built) < len(pairs):
            self.repeated += [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]
        return built


def _decimal(text: str) -> Decimal:
    try:
        value = Decimal(text)
    except ArithmeticError:
        return Decimal("Infinity")
    if abs(value.adjusted()) <= _LARGEST_EXPONENT:
        return value
    if value and value.adjusted() > 0:
        return Decimal("Infinity")
    return Decimal(0)


_decode_quickly = msgspec.json.Decoder(dict, float_hook=_decimal).decode


def _flat_object(line: str) -> dict[str, Any] | None:
    """The usual row, read by a faster parser. That keeps the last of a repeated key, so the keys are counted too."""
    try:
        row: dict[str, Any] = _decode_quickly(line)
    except (msgspec.DecodeError, RecursionError):
        return None
    is_plain = line.count('":') == len(row) and len(line) <= limits.CELL_CHARS and line.count("[") < limits.NESTING
    return row if is_plain else None


class _Reader:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text
        self.problems: list[Problem] = []
        self._objects = _Objects()
        self._decoder = json.JSONDecoder(
            object_pairs_hook=self._objects, parse_float=_decimal, parse_constant=Decimal, strict=False
        )
        self._has_surrogates = bool(_ESCAPED_SURROGATE.search(text))
        self._counted_to, self._line = 0, 1

    def line_at(self, position: int) -> int:
        self._line += self.text.count("\n", self._counted_to, position)
        self._counted_to = position
        return self._line

    def value(self, source: str, start: int, line: int) -> tuple[Any, int]:
        """The value at `start`, and where it ends."""
        self._objects.repeated.clear()
        too_deep = f"it is nested deeper than the limit of {limits.NESTING} levels. Flatten it."
        try:
            value, end = self._decoder.raw_decode(source, start)
        except json.JSONDecodeError as error:
            hint = "Check the quotes, commas and brackets."
            line += source.count("\n", start, error.pos)
            raise refuse(
                self.file, f"this is not valid JSON ({error.msg}, column {error.colno}). {hint}", line
            ) from None
        except RecursionError:
            raise refuse(self.file, too_deep, line) from None
        except ValueError:
            raise refuse(self.file, "a number has thousands of digits. Write it as text.", line) from None
        for key in self._objects.repeated:
            self.problems.append(Problem(self.file, line, f"the key “{key}” is repeated. Keep one."))
        if self._has_surrogates or end - start > 2 * limits.NESTING:
            openings = source.count("[", start, end) + source.count("{", start, end)
            if self._has_surrogates or openings > limits.NESTING or end - start > limits.CELL_CHARS:
                self._inspect(value, line, too_deep)
        return value, end

    def _inspect(self, value: Any, line: int, too_deep: str) -> None:
        level = [value]
        for _ in range(limits.NESTING + 1):
            below: list[Any] = []
            for item in level:
                if isinstance(item, str):
                    self._check_text(item, line)
                elif isinstance(item, dict):
                    below.extend(item.keys())
                    below.extend(item.values())
                elif isinstance(item, list):
                    below.extend(item)
            if not below:
                return
            level = below
        raise refuse(self.file, too_deep, line)

    def _check_text(self, text: str, line: int) -> None:
        if len(text) > limits.CELL_CHARS:
            raise refuse(self.file, long_cell_message(), line)
        if not text.isascii() and text.encode("utf-8", "ignore").decode() != text:
            raise refuse(self.file, "a text holds half of a character (\\ud800 to \\udfff). Remove it.", line)

    def skip(self, pattern: re.Pattern[str], position: int) -> int:
        match = pattern.match(self.text, position)
        return match.end() if match else position

    def by_line(self) -> Iterator[tuple[int, Any]]:
        can_count_keys = not _SPACE_BEFORE_COLON.search(self.text)
        for line, source in enumerate(lines_of(self.text), 1):
            if can_count_keys and (flat := _flat_object(source)):
                yield line, flat
                continue
            source = source.strip()
            if not source:
                continue
            try:
                value, end = self.value(source, 0, line)
                if source[end:].strip(" ,"):
                    raise refuse(self.file, "there is more after the first value. Put one object on each line.", line)
                yield line, value
            except InputError as error:
                self.problems += error.problems

    def in_sequence(self) -> Iterator[tuple[int, Any]]:
        """The items of one array, or objects that follow each other over any number of lines."""
        position = self.skip(_SPACE, 0)
        is_array = self.text.startswith("[", position)
        if is_array:
            position += 1
        while (position := self.skip(_BETWEEN_VALUES, position)) < len(self.text):
            line = self.line_at(position)
            if is_array and self.text[position] == "]":
                if self.text[position + 1 :].strip():
                    raise refuse(self.file, "there is more after the closing bracket. Keep one list of objects.", line)
                return
            value, position = self.value(self.text, position, line)
            yield line, value
        if is_array:
            raise refuse(
                self.file, "the list is not closed, so the file may be cut off. Save it again.", self.line_at(position)
            )


def parse_json(file: str, text: str) -> Any:
    """A file, or a cell, that is one JSON value."""
    reader = _Reader(file, text)
    start = reader.skip(_SPACE, 0)
    value, end = reader.value(text, start, reader.line_at(start))
    if text[end:].strip():
        raise refuse(file, "there is more after the first JSON value. Remove it.", reader.line_at(end))
    if reader.problems:
        raise InputError(reader.problems)
    return value


def read_json_rows(file: str, text: str) -> Table:
    """A table from JSON Lines, an array of objects, or one object."""
    reader = _Reader(file, text)
    start = reader.skip(_SPACE, 0)
    opening = [line.strip().rstrip(",") for line in text[start : start + 200_000].split("\n", 3)[:3]]
    is_lines = text.startswith("{", start) and any(line.startswith("{") and line.endswith("}") for line in opening)
    if is_lines and not opening[0].endswith("["):
        check_row_count_ahead(file, text, text.count("\n") + 1, (line for line in lines_of(text) if line.strip()))
        values = list(reader.by_line())
    else:
        check_row_count_ahead(file, text, text.count(",") + text.count("\n") + 1, _Reader(file, text).in_sequence())
        values = list(reader.in_sequence())
    check_row_count(file, len(values))
    table = from_objects(file, values, reader.problems)
    is_one_object = len(values) == len(table.rows) == 1 and not text.startswith("[", start)
    return msgspec.structs.replace(table, is_one_object=is_one_object)


class ListLines:
    """Finds the lines of a nested list's items, by reading that list again."""

    def __init__(self, text: str) -> None:
        self._reader = _Reader("", text)
        self._position = 0
        # Lists are mostly asked for in the order of the file. Going back costs a search from its start.
        self._returns_left = _MOST_RETURNS

    def __call__(self, key: str, items: list[Any]) -> list[int]:
        opening = re.compile(rf'"{re.escape(key)}"\s*:\s*\[')
        if self._returns_left < 0:
            return [1] * len(items)
        lines = self._search(opening, items)
        if lines is None:
            self._reader, self._position = _Reader("", self._reader.text), 0
            self._returns_left -= 1
            lines = self._search(opening, items)
        return lines or [1] * len(items)

    def _search(self, opening: re.Pattern[str], items: list[Any]) -> list[int] | None:
        reader = self._reader
        for match in opening.finditer(reader.text, self._position):
            position = match.end()
            lines: list[int] = []
            line, counted_to = reader.line_at(position), position
            for item in items:
                position = reader.skip(_BETWEEN_VALUES, position)
                line, counted_to = line + reader.text.count("\n", counted_to, position), position
                try:
                    value, position = reader.value(reader.text, position, line)
                except InputError:
                    break
                if not lines and value != item:
                    break
                lines.append(line)
            else:
                self._position = match.end()
                return lines
        return None


def to_json(value: Any) -> str:
    """JSON text for a value that this module read."""
    return msgspec.json.Encoder(decimal_format="number").encode(value).decode()
