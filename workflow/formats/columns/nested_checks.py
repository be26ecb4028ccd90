"""Checks inside a cell that `--map` reaches into. The rest of that cell is set aside, and must not take them along."""

from collections.abc import Iterator
from typing import Any

from workflow.formats.columns.fields import Fields, squash
from workflow.formats.columns.near_misses import missed_check
from workflow.formats.tables.paths import at, opened, root_of
from workflow.formats.tables.table import Table
from workflow.presentation.hints import IGNORE, MAP_COLUMN
from workflow.validation.errors import Diagnostics

# Inside an object these are everyday words, unless its own name makes a check of them, as in `expected.label`.
_EVERYDAY = ("label", "answers", "relevance")


def checks_beside(table: Table, chosen: dict[str, str], fields: Fields, diagnostics: Diagnostics) -> dict[str, str]:
    """The field of each path that is named as a check. One that nearly is, is a problem."""
    found = {}
    for path in _paths_beside(table, chosen, fields):
        steps = path.split(".")
        field = _check_named(steps[-1], fields) or _check_named(" ".join(steps[-2:]), fields)
        if field == "reference" and fields.listed_as(steps[-1]) != field and field in chosen.values():
            continue  # As with columns, a guess at the reference gives way to the user's choice.
        if field:
            found[path] = field
        elif fields.named(steps[-1]) is None and (meant := missed_check(steps[-1], fields)):
            hint = f"Use {MAP_COLUMN(path, meant)} if it is, or {MAP_COLUMN(path, IGNORE)} if not."
            diagnostics.add(table.file, None, f"“{path}” may be the check `{meant}`. {hint}")
    return found


def _check_named(name: str, fields: Fields) -> str | None:
    spelling = fields.spelling_of(name)
    if spelling is None or spelling.is_weak or squash(name) in _EVERYDAY:
        return None
    return spelling.field if fields.is_check(spelling.field) else None


def _paths_beside(table: Table, chosen: dict[str, str], fields: Fields) -> list[str]:
    roots: dict[str, None] = {}
    for path, field in chosen.items():
        root = root_of(path, table.header)
        # Taking only the question from a known column leaves that column in use.
        if root and root not in chosen and (field != "question" or fields.named(root) is None):
            roots[root] = None
    paths = (path for root in roots for _, cells in table.rows for path in _unmapped(root, cells.get(root), chosen))
    return list(dict.fromkeys(paths))


def _unmapped(path: str, value: Any, chosen: dict[str, str]) -> Iterator[str]:
    """The paths below this one. Of a list, only the items that a mapped path enters belong to the case."""
    value = opened(value)
    if isinstance(value, list):
        steps = {mapped[len(path) + 1 :].partition(".")[0] for mapped in chosen if mapped.startswith(f"{path}.")}
        value = {step: at(value, step) for step in sorted(steps)}
    if not isinstance(value, dict):
        return
    for key, inner in value.items():
        below = f"{path}.{key}"
        if below in chosen or "." in str(key) or inner in (None, "", []):
            continue
        is_entered = any(mapped.startswith(f"{below}.") for mapped in chosen)
        if not is_entered:
            yield below
        if is_entered or isinstance(inner, dict):
            yield from _unmapped(below, inner, chosen)
