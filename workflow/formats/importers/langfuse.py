"""Langfuse's data set items, whose `input` and `expectedOutput` may each be an object."""

from typing import Any

from workflow.formats.importers.langsmith import main_value
from workflow.formats.importers.rows import as_references, asked_by_variables, given, with_rows, without
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import opened
from workflow.formats.tables.table import Table

_EXPECTED = ("expectedOutput", "expected_output")


def recognises(table: Table) -> bool:
    cells = [opened(row.get(name)) for _, row in table.rows for name in ("input", *_EXPECTED)]
    return "input" in table.header and any(isinstance(cell, dict | list) for cell in cells)


def convert(table: Table, origin: Origin) -> list[Table]:
    return [with_rows(table, ((line, _row(cells)) for line, cells in table.rows))]


def _row(cells: dict[str, Any]) -> dict[str, Any]:
    asked = opened(cells.get("input"))
    if not isinstance(asked, dict) or len(asked) == 1:
        asked = {"question": next(iter(asked.values())) if isinstance(asked, dict) else asked}
    expected = next((opened(cells[name]) for name in _EXPECTED if cells.get(name) not in (None, "")), None)
    row = without(cells, "input", *_EXPECTED) | asked_by_variables(asked)
    return row | given(reference=as_references(main_value(expected, is_expected=True)))
