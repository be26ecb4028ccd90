"""Turns an answer that a person has reviewed into a case, so that the next assistant is held to their decision."""

from typing import Any

from workflow.presentation.phrases import shorten
from workflow.runs.pairing import question_key
from workflow.runs.run import CaseResult
from workflow.runs.sampling import answer_in_words
from workflow.suite.suite import Suite
from workflow.suite.writing import WrittenRow
from workflow.trace.calls import calls_in
from workflow.trace.task import as_messages
from workflow.validation.errors import refuse
from workflow.workspace.editable import Editable
from workflow.workspace.source import Source


def with_reviewed_case(source: Source, suite: Suite, case: CaseResult, origin: str) -> Source:
    """The answer itself does not come along: it would pass against its own words."""
    for other in suite.cases:
        if question_key(other.task.question) == question_key(case.question) and other.task.history == case.history:
            raise refuse("", f"{suite.name} asks this already, as case “{other.task.id}”. Edit that one.")
    taken, number = {other.task.id for other in suite.cases}, len(suite.cases) + 1
    while f"case-{number}" in taken:
        number += 1
    note = next((verdict.note for verdict in case.checks if verdict.decided_by and verdict.note), "")
    row: WrittenRow = {"id": f"case-{number}", "question": case.question, **_checks_from(case, note, suite)}
    row["note"] = f"From {origin}, row {case.id}. {note}".strip()
    if case.history:
        row["history"] = as_messages(case.history)
    return Editable(source, suite).with_case(len(suite.cases), row).source


def _checks_from(case: CaseResult, note: str, suite: Suite) -> dict[str, Any]:
    said = answer_in_words(case)
    if not case.passed:
        fault = f"A reviewer failed this earlier answer: “{shorten(said, 600)}”. {note}".strip()
        return {"rubric": f"{fault} Is the answer right, and free of that fault?"}
    calls = [call for call in calls_in(case.trace) or [] if call.was_made and not call.has_failed]
    checks: dict[str, Any] = {"reference": [said]} if said else {}
    if calls or (said and suite.policy.actions and calls_in(case.trace) is not None):
        checks["expected_calls"] = [{"name": call.name, "arguments": call.arguments} for call in calls]
    return checks or {"unanswerable": True}
