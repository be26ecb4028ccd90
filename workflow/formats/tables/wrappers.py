"""Finds the rows in JSON or YAML that wraps them, at any depth."""

from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from workflow.formats.messages.chat import is_chat
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import objects_at
from workflow.formats.tables.table import Recogniser, Table, from_objects

_ROWS_LOOKED_AT = 20
_Found = dict[str, list[tuple[int, Any]]]


def unwrapped(table: Table, origin: Origin, recognises: Recogniser, is_central: Recogniser) -> list[Table]:
    """The tables inside, each named by its path, or else the table itself.

    `is_central` tells the names that make an object a row, such as its question.
    """
    if table.is_one_object and (rows := _by_columns(*table.rows[0], is_central)):
        return [from_objects(table.file, rows, table.problems)]
    found: _Found = defaultdict(list)
    for line, cells in table.rows:
        _collect(line, cells, "", origin, is_central, found)
    central = {
        path: rows for path, rows in found.items() if any(map(is_central, _keys(rows))) or _have_turns(rows, is_central)
    }
    if _are_rows(table, central, recognises, is_central):
        return [table]
    if not central and table.is_one_object and "id" not in table.header:
        outermost = {path: rows for path, rows in found.items() if path in table.header}
        central = outermost if len(outermost) == 1 else {}
    tables = [replace(from_objects(table.file, rows, table.problems), sheet=path) for path, rows in central.items()]
    return tables or [table]


def _are_rows(table: Table, inner: _Found, recognises: Recogniser, is_central: Recogniser) -> bool:
    plain = [name for name in table.header if name not in inner]
    if not any(map(is_central, plain)):
        return False
    if any(name.lower() in ("question", "text", "answer") for name in plain):
        return True
    return all(sum(map(recognises, plain)) >= sum(map(recognises, _keys(rows))) for rows in inner.values())


def _have_turns(rows: list[tuple[int, Any]], is_central: Recogniser) -> bool:
    """Such rows are conversations, and no mere groups of questions."""
    turns = [turn for _, cells in rows[:_ROWS_LOOKED_AT] for turn in objects_at(cells, "turns")]
    return bool(turns) and all(any(map(is_central, turn)) for turn in turns) and not is_chat(turns)


def _keys(rows: list[tuple[int, Any]]) -> set[str]:
    return {key for _, cells in rows[:_ROWS_LOOKED_AT] if isinstance(cells, dict) for key in cells}


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value) and not is_chat(value)


def _by_columns(line: int, value: dict[str, Any], is_central: Recogniser) -> list[tuple[int, Any]]:
    """The rows of the shapes that have one list, or one object keyed by position, for each column."""
    columns = list(value.values())
    if len(columns) < 2 or any(map(is_chat, columns)) or all(map(_is_list_of_objects, columns)):
        return []
    if all(isinstance(column, dict) and list(column) == list(columns[0]) for column in columns):
        if not (all(key.isdecimal() for key in columns[0]) and any(map(is_central, value))):
            return []
        columns = [list(column.values()) for column in columns]
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return []
    return [(line, dict(zip(value, cells, strict=True))) for cells in zip(*columns, strict=True)]


def _collect(
    line: int, value: dict[str, Any], path: str, origin: Origin, is_central: Recogniser, found: _Found
) -> None:
    if _is_keyed_by_id(value, is_central):
        found[path or "rows"] += [(line, {"id": key} | cells) for key, cells in value.items()]
        return
    for key, inner in value.items():
        own_path = f"{path}.{key}" if path else key
        if isinstance(inner, dict):
            _collect(line, inner, own_path, origin, is_central, found)
        elif _is_list_of_objects(inner):
            _collect_list(origin.rows(key, inner), own_path, origin, is_central, found)


def _collect_list(
    rows: list[tuple[int, Any]], path: str, origin: Origin, is_central: Recogniser, found: _Found
) -> None:
    """A list may hold the rows, or groups that hold them."""
    if _have_turns(rows, is_central):
        found[path] += rows
        return
    below: _Found = defaultdict(list)
    names = _keys(rows)
    for line, cells in rows:
        if isinstance(cells, dict) and not any(
            is_central(key) and not _is_list_of_objects(cells[key]) for key in cells
        ):
            _collect(line, cells, path, origin, is_central, below)
        elif any(map(is_central, names)):
            below.clear()
            break
    central = {inner: inner_rows for inner, inner_rows in below.items() if any(map(is_central, _keys(inner_rows)))}
    for inner, inner_rows in (central or {path: rows}).items():
        found[inner] += inner_rows


def _is_keyed_by_id(value: dict[str, Any], is_central: Recogniser) -> bool:
    if len(value) < 2 or any(map(is_central, value)):
        return False
    if not all(isinstance(cells, dict) for cells in value.values()):
        return False
    shared = set.intersection(*(set(cells) for cells in value.values()))
    first = next(iter(value.values()))
    return any(is_central(key) and isinstance(first[key], str) for key in shared)
