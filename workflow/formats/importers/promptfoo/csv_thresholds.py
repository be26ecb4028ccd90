"""promptfoo's `__config:__expected:threshold` columns. The rest of such a table opens by its names."""

import re
from typing import Any

from workflow.formats.importers.promptfoo.assertions import read_assertion
from workflow.formats.importers.rows import with_rows, without
from workflow.formats.tables.links import Origin
from workflow.formats.tables.table import Table
from workflow.validation.errors import refuse

_THRESHOLD = re.compile(r"__config:__expected(\d*):threshold", re.IGNORECASE)
_TYPE = re.compile(r"([a-z0-9-]+)(?:\([\d.]+\))?(?=:|$)")


def recognises(table: Table) -> bool:
    """Whether a column sets a threshold."""
    return any(map(_THRESHOLD.fullmatch, table.header))


def convert(table: Table, origin: Origin) -> list[Table]:
    """The one table."""
    return [with_thresholds(table)]


def with_thresholds(table: Table) -> Table:
    """The table with each threshold written into its assertion."""
    targets = {}
    for name in table.header:
        if match := _THRESHOLD.fullmatch(name):
            spellings = ("__expected", "__expected1") if match[1] in ("", "1") else ()
            fitting = [spelling for spelling in (f"__expected{match[1]}", *spellings) if spelling in table.header]
            if not fitting:
                raise refuse(table.file, f"“{name}” is for a column that is not there. Add `__expected{match[1]}`.")
            targets[name] = fitting[0]
    return with_rows(table, ((line, _row(table.file, line, cells, targets)) for line, cells in table.rows))


def _row(file: str, line: int, cells: dict[str, Any], targets: dict[str, str]) -> dict[str, Any]:
    row = without(cells, *targets)
    for name, target in targets.items():
        threshold = "" if cells.get(name) is None else str(cells[name]).strip()
        if threshold and not re.fullmatch(r"\d+(\.\d+)?|\.\d+", threshold):
            raise refuse(file, f"“{name}” is not a number. Write it like 500 or 0.8.", line)
        cell = str(row.get(target) or "").strip()
        match = _TYPE.match(cell)
        if threshold and match and read_assertion(cell, {}).type != "equals":
            row[target] = f"{match[1]}(0{threshold}){cell[match.end() :]}"
    return row
