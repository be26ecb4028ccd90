"""Ragas samples, single-turn and multi-turn. `reference_contexts` are passages, and stay an unused column."""

from typing import Any

from workflow.formats.dialects.conversations import record_of
from workflow.formats.importers.rows import with_rows, without
from workflow.formats.messages.chat import asked_in, is_chat, reply_in
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import opened
from workflow.formats.tables.table import Table


def recognises(table: Table) -> bool:
    """Whether it has more than the columns that are known by their names."""
    if "reference_tool_calls" in table.header or "rubrics" in table.header:
        return True
    return any(_is_own_chat(cells.get("user_input")) for _, cells in table.rows)


def _is_own_chat(cell: Any) -> bool:
    return is_chat(cell) and isinstance(cell[0], dict) and "type" in cell[0]


def convert(table: Table, origin: Origin) -> list[Table]:
    """A row for each sample."""
    return [with_rows(table, ((line, _row(cells)) for line, cells in table.rows))]


def _row(cells: dict[str, Any]) -> dict[str, Any]:
    row = without(cells, "reference_tool_calls", "rubrics")
    if "reference_tool_calls" in cells:
        row["expected_calls"] = cells["reference_tool_calls"]
    if rubrics := opened(cells.get("rubrics")):
        is_named = isinstance(rubrics, dict)
        row["rubric"] = "\n".join(f"{name}: {text}" for name, text in rubrics.items()) if is_named else rubrics
    if is_chat(messages := opened(cells.get("user_input"))):
        row |= asked_in(messages)
        row["user_input"] = row.pop("question")
        transcript = record_of(messages)
        if reply_in(messages) is not None or transcript.calls:
            recorded = transcript.as_answer(is_whole=True)
            row = {"response": recorded.pop("answer")} | recorded | row
    return row
