"""MLflow's evaluation records. `expectations` is what is expected, and `outputs` is a recorded answer."""

from typing import Any

from workflow.formats.importers.langsmith import main_value
from workflow.formats.importers.rows import as_references, asked_by_variables, given, with_rows, without
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import objects_at, opened
from workflow.formats.tables.table import Table


def recognises(table: Table) -> bool:
    return "inputs" in table.header and any(
        isinstance(opened(cells.get("expectations")), dict) for _, cells in table.rows
    )


def convert(table: Table, origin: Origin) -> list[Table]:
    return [with_rows(table, ((line, _row(cells)) for line, cells in table.rows))]


def _row(cells: dict[str, Any]) -> dict[str, Any]:
    inputs, expected = opened(cells.get("inputs")) or {}, opened(cells.get("expectations")) or {}
    row = without(cells, "inputs", "outputs", "expectations")
    row |= asked_by_variables({"question": next(iter(inputs.values()))} if len(inputs) == 1 else inputs)
    if cells.get("outputs") is not None:
        row["answer"] = main_value(opened(cells["outputs"]), is_expected=False)
    # Facts and guidelines are sentences, all of which have to hold. That is for a judge.
    demands = [f"It states: {fact}" for fact in as_references(expected.get("expected_facts")) or []]
    demands += as_references(expected.get("guidelines")) or []
    sources = [context.get("doc_uri") for context in objects_at(expected, "expected_retrieved_context")]
    row |= given(
        reference=as_references(expected.get("expected_response")),
        rubric="\n".join(demands) or None,
        expected_sources=sources or None,
    )
    return row | without(expected, "expected_response", "expected_facts", "guidelines", "expected_retrieved_context")
