"""JSON as a program that receives it would read it, and where two values differ."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import msgspec

from workflow.presentation.phrases import count, shorten

Path = tuple[str | int, ...]
_encode = msgspec.json.Encoder(decimal_format="number").encode


def is_json(text: str) -> bool:
    """Strictly: no fence around it, no NaN, and no raw line break in a string."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _number(text: str) -> Decimal | str:
    try:
        return Decimal(text)
    except ArithmeticError:  # No number has an exponent that large, so it equals none.
        return f"{text} (out of range)"


def exact_value(text: str) -> Any:
    """The value of text that is known to be JSON. No decimal passes through a float."""
    return json.loads(text, parse_float=_number)


def show_path(path: Iterable[str | int]) -> str:
    """As in `items[0].price`. Empty for the whole value."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def place(path: Iterable[str | int]) -> str:
    """The path as the subject of a sentence."""
    return f"“{shorten(shown)}”" if (shown := show_path(path)) else "the answer"


def show_value(value: Any) -> str:
    """Short enough for a sentence."""
    return shorten(_encode(value).decode(), 80)


def differences(wanted: Any, given: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Each path that differs, and how. Keys may come in any order, items may not, and 1 equals 1.0 but not true."""
    if isinstance(wanted, dict) and isinstance(given, dict):
        for key, value in wanted.items():
            if key in given:
                yield from differences(value, given[key], (*path, key))
            else:
                yield (*path, key), "is missing"
        for key in given:
            if key not in wanted:
                yield (*path, key), "was not expected"
    elif isinstance(wanted, list) and isinstance(given, list):
        if len(wanted) != len(given):
            yield path, f"has {count(len(given), 'item')}, not {len(wanted):,}"
            return
        for index, pair in enumerate(zip(wanted, given, strict=True)):
            yield from differences(*pair, (*path, index))
    elif wanted != given or isinstance(wanted, bool) != isinstance(given, bool):
        yield path, f"is {show_value(given)}, not {show_value(wanted)}"


def fields_of(value: Any, path: Path = ()) -> Iterator[Path]:
    """The paths of an object's values, through the objects inside it. A list is one field."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from fields_of(inner, (*path, key))
    elif path:
        yield path
