"""A case that holds its own turns, each with a question and checks, as the rows of one conversation."""

from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.importers.rows import with_rows, without
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import objects_at
from workflow.formats.tables.table import Row, Table


def recognises(table: Table) -> bool:
    turns = [turn for _, cells in table.rows for turn in objects_at(cells, "turns")]
    return bool(turns) and all("question" in map(ANSWER_FIELDS.named, turn) for turn in turns)


def convert(table: Table, origin: Origin) -> list[Table]:
    """What stands beside the turns applies to each."""
    rows: list[Row] = []
    for position, (line, cells) in enumerate(table.rows, 1):
        name, turns = cells.get("id") or position, objects_at(cells, "turns")
        for number, turn in enumerate(turns, 1):
            rows.append((line, without(cells, "turns") | {"id": f"{name}-{number}", "conversation": name} | turn))
        if not turns:
            rows.append((line, without(cells, "turns") | {"id": name}))
    return [with_rows(table, rows)]
