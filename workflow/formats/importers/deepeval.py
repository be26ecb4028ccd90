"""DeepEval: data sets as `save_as` writes them, and test runs."""

from typing import Any

from workflow.formats.columns.cell_syntax import printed_list
from workflow.formats.dialects.conversations import record_of
from workflow.formats.importers.rows import given, with_rows, without
from workflow.formats.messages.calls import merged, written_calls
from workflow.formats.messages.chat import asked_in, is_chat, reply_in
from workflow.formats.tables.links import Origin
from workflow.formats.tables.table import Row, Table

_LISTS = ("testCases", "conversationalTestCases")
# DeepEval's own verdicts and bookkeeping, which would bloat every case.
_LEFT_OUT = ("metricsData", "trace", "order", "success", "runDuration", "evaluationCost")
_EXPECTATIONS = ("expectedOutput", "expectedTools", "rubric")


def recognises(table: Table) -> bool:
    """Whether it is a test run, or has the columns that `save_as` writes."""
    header = set(table.header)
    return bool(_run_in(table)) or {"input", "source_file"} <= header or {"scenario", "turns"} <= header


def _run_in(table: Table) -> dict[str, Any]:
    if not table.is_one_object:
        return {}
    run = table.rows[0][1].get("testRunData", table.rows[0][1])
    if not isinstance(run, dict):
        return {}
    cases = [case for key in _LISTS if isinstance(run.get(key), list) for case in run[key] if isinstance(case, dict)]
    return run if any("actualOutput" in case or "turns" in case for case in cases) else {}


def convert(table: Table, origin: Origin) -> list[Table]:
    """A row for each golden or test case."""
    rows: list[Row] = []
    if run := _run_in(table):
        for key in _LISTS:
            rows += [(line, _test_case(case)) for line, case in origin.rows(key, run.get(key) or [])]
    else:
        rows = [(line, _golden(cells)) for line, cells in table.rows]
    return [with_rows(table, rows)]


def _golden(cells: dict[str, Any]) -> dict[str, Any]:
    row = _conversation(cells, "expected_outcome", "actual_output", "tools_called")
    for name in ("retrieval_context", "context"):
        joined = row.get(name)
        if isinstance(joined, str) and "|" in joined and printed_list(joined.strip()) is None:
            row[name] = joined.split("|")
    return row


def _test_case(case: dict[str, Any]) -> dict[str, Any]:
    row = _conversation(without(case, *_LEFT_OUT, "completionTime"), "expectedOutcome", "actualOutput", "toolsCalled")
    row |= given(latency_s=case.get("completionTime"))
    if not any(row.get(name) for name in _EXPECTATIONS):
        # Its metrics are all that it checks, and they need DeepEval's judges.
        row["assertions"] = [{"type": f"DeepEval {metric['name']}"} for metric in case.get("metricsData") or []]
    return row


def _conversation(cells: dict[str, Any], outcome: str, answer: str, tools: str) -> dict[str, Any]:
    """A conversation's expected outcome describes the answer, so it is a rubric."""
    turns = cells.get("turns")
    if not (isinstance(turns, list) and is_chat(turns)):
        return dict(cells)
    row = without(cells, "turns", outcome) | asked_in(turns) | given(rubric=cells.get(outcome))
    row["input"] = row.pop("question")
    if calls := record_of(turns).calls:
        row[tools] = merged(written_calls(row.get(tools) or []), calls)
    return row | given(**{answer: reply_in(turns)})
