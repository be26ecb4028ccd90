"""Vertex AI's evaluation data sets, which call the calls of an agent its trajectory."""

from workflow.formats.importers.rows import with_rows
from workflow.formats.tables.links import Origin
from workflow.formats.tables.table import Table

_NAMES = {"reference_trajectory": "expected_calls", "predicted_trajectory": "tools"}


def recognises(table: Table) -> bool:
    return set(_NAMES.values()).isdisjoint(table.header)


def convert(table: Table, origin: Origin) -> list[Table]:
    rows = [(line, {_NAMES.get(name, name): cell for name, cell in cells.items()}) for line, cells in table.rows]
    return [with_rows(table, rows)]
