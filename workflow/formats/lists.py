"""Lists inside one cell: typed by a person, or printed by JSON, Python or NumPy."""

import re
from typing import Any

from workflow.validation.errors import InputError

_SEPARATOR = re.compile(r";|\n|,[ \u00a0]")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_STRING})[\s,]*)*+\]", re.DOTALL)


def split_terms(cell: str) -> list[str]:
    """The items of a typed list, split at semicolons, line ends, and commas before a space."""
    terms = [part.strip() for part in _SEPARATOR.split(cell)]
    return [term for term in terms if term]


def printed_list(cell: str) -> list[Any] | None:
    """The items, if the cell is a printed list."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    from workflow.formats.json_rows import parse_json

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

    from workflow.formats.json_rows import parse_json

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
