"""Turns an answer that a person has reviewed into a case, so that the next assistant is held to their decision."""

import re
from itertools import takewhile
from typing import Any

from workflow.formats.columns.fields import SESSION_NAMES, squash
from workflow.presentation.phrases import shorten
from workflow.runs.pairing import question_key
from workflow.runs.run import CaseResult, Run
from workflow.runs.sampling import answer_in_words
from workflow.suite.suite import Suite
from workflow.suite.writing import WrittenRow
from workflow.trace.calls import calls_in
from workflow.trace.task import Message, as_messages
from workflow.validation.errors import refuse
from workflow.workspace.editable import Editable
from workflow.workspace.source import Source

_ONE_OFF_NAME = re.compile(
    r"(request|trace|correlation|session|conversation|call|message|run|span)id|idempotency\w*|nonce|timestamp"
)
# A UUID, or a time to the fraction of a second.
_ONE_OFF_VALUE = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:]{8}\.\d+\S*")


def with_reviewed_case(source: Source, suite: Suite, case: CaseResult, log: Run) -> Source:
    """The answer itself does not come along: it would pass against its own words."""
    history = case.history or _earlier_in_session(case, log)
    for other in suite.cases:
        if question_key(other.task.question) == question_key(case.question) and other.task.history == history:
            raise refuse("", f"{suite.name} asks this already, as case “{other.task.id}”. Edit that one.")
    taken, number = {other.task.id for other in suite.cases}, len(suite.cases) + 1
    while f"case-{number}" in taken:
        number += 1
    note = next((verdict.note for verdict in case.checks if verdict.decided_by and verdict.note), "")
    row: WrittenRow = {
        "id": f"case-{number}",
        "question": case.question,
        **_checks_from(case, history, note, suite, log),
    }
    row["note"] = f"From {log.suite.name}, row {case.id}. {note}".strip()
    if history:
        row["history"] = as_messages(history)
    return Editable(source, suite).with_case(len(suite.cases), row).source


def _earlier_in_session(case: CaseResult, log: Run) -> list[Message]:
    """A follow-up makes sense only after the rows before it."""
    column = next((name for name in case.expected.other if squash(name) in SESSION_NAMES), "")
    session, history = case.expected.other.get(column), []
    for row in takewhile(lambda row: row.id != case.id, log.cases) if session else ():
        if row.expected.other.get(column) == session:
            history += [Message("user", row.question), Message("assistant", answer_in_words(row))]
    return history


def _checks_from(case: CaseResult, history: list[Message], note: str, suite: Suite, log: Run) -> dict[str, Any]:
    said = answer_in_words(case)
    if not case.passed:
        fault = f"A reviewer failed this earlier answer: “{shorten(said, 600)}”. {note}".strip()
        return {"rubric": f"{fault} Is the answer right, and free of that fault?"}
    made = [call for call in calls_in(case.trace) or [] if call.was_made]
    calls = [call for call in made if not call.was_in_vain]
    checks: dict[str, Any] = {"reference": [said]} if said else {}
    # A log may leave out the calls of a row that has none.
    if calls or (said and any(calls_in(row.trace) is not None for row in log.cases)):
        asked = " ".join([case.question, *(turn.content for turn in history)])
        checks["expected_calls"] = [{"name": call.name, "arguments": _lasting(call.arguments, asked)} for call in calls]
        if not suite.policy.actions:  # Nothing else would object to a further call.
            checks["max_calls"] = len(made)
    return checks or {"unanswerable": True}


def _lasting(arguments: dict[str, Any], asked: str) -> dict[str, Any]:
    """Without those that are new on each call, unless the user gave them."""
    lasting = {}
    for name, value in arguments.items():
        is_one_off = _ONE_OFF_NAME.fullmatch(squash(name)) or _ONE_OFF_VALUE.fullmatch(str(value))
        if not is_one_off or str(value) in asked:
            lasting[name] = _lasting(value, asked) if isinstance(value, dict) else value
    return lasting
