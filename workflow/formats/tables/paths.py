"""Dotted paths into nested rows, such as `data.reply` and `turns.0.text`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from workflow.formats.columns.cell_syntax import printed_list
from workflow.formats.tables.table import Table
from workflow.validation.errors import InputError

_DEEPEST_LISTED = 4


def at(value: Any, path: str) -> Any:
    """What lies at the path, or None. A number is a position in a list, and -1 is the last."""
    for step in path.split("."):
        value = opened(value)
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and _is_position(step) and -len(value) <= int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def _is_position(step: str) -> bool:
    return len(step) < 10 and step.removeprefix("-").isdecimal()


def opened(cell: Any) -> Any:
    """The object or list that a cell holds as JSON text, or else the cell itself."""
    if isinstance(cell, str) and cell.startswith(("{", "[")):
        from workflow.formats.tables.json_rows import parse_json

        with suppress(InputError):
            return parse_json("", cell)
        if cell.startswith(("{'", "[{'")) and (printed := printed_list(f"[{cell}]" if cell[0] == "{" else cell)):
            return printed[0] if cell[0] == "{" else printed
    return cell


def root_of(path: str, header: Iterable[str]) -> str | None:
    """The column in which the path starts."""
    return max((name for name in header if path.startswith(f"{name}.")), key=len, default=None)


def with_paths(table: Table, paths: Iterable[str]) -> Table:
    """The table with a column for each of the paths that leads somewhere in a row."""
    for path in paths:
        root = root_of(path, table.header)
        if root is None or path in table.header:
            continue
        found = [at(cells.get(root), path[len(root) + 1 :]) for _, cells in table.rows]
        if any(value is not None for value in found):
            rows = [(line, cells | {path: value}) for (line, cells), value in zip(table.rows, found, strict=True)]
            table = replace(table, header=[*table.header, path], rows=rows)
    return table


def leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The paths to the plain values, and lists of them, inside a cell."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = dict(enumerate(value[:2]))
    if not isinstance(value, dict):
        yield path, value
    elif path.count(".") < _DEEPEST_LISTED:
        for key, inner in value.items():
            if "." not in str(key):
                yield from leaves(f"{path}.{key}", inner)


def objects_at(value: Any, path: str) -> list[dict[str, Any]]:
    """The objects in the list that the path leads to. Empty if it leads to none."""
    found = at(value, path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
