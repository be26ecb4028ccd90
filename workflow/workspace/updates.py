"""Next month's table may bring new questions, and new right answers to old ones, beside its answers."""

from typing import NamedTuple

from workflow.presentation.phrases import count, shorten, some
from workflow.reports.wording import demands_of
from workflow.runs.pairing import question_key
from workflow.suite.suite import Case, Suite
from workflow.suite.writing import WrittenRow, case_row
from workflow.validation.errors import InputError
from workflow.workspace.editable import Editable
from workflow.workspace.source import Source, read_source

_NAMED = 3


class Updates(NamedTuple):
    """`changed` has the table's version of a case, by that case's position in the suite."""

    changed: dict[int, Case]
    added: list[Case]


def updates_in(table: Source, suite: Suite) -> Updates:
    """None of either if the table cannot be read as questions. Only the checks that it fills are compared."""
    updates = Updates({}, [])
    try:
        cases = read_source(table, keeps_faulty=True).cases
    except InputError:
        return updates
    positions = {_asked(case): position for position, case in enumerate(suite.cases)}
    for case in cases:
        if case.expected.flaw or not case.expected.checks:
            continue
        if (position := positions.get(_asked(case))) is None:
            updates.added.append(case)
        elif any(check.of(case.expected) != check.of(suite.cases[position].expected) for check in case.expected.checks):
            updates.changed[position] = case
    return updates


def _asked(case: Case) -> tuple[str, ...]:
    return tuple(question_key(text) for text in [*(turn.content for turn in case.task.history), case.task.question])


def described(updates: Updates, suite: Suite) -> str:
    """Empty if there are none."""
    changes = []
    for position, case in updates.changed.items():
        old, new = (shorten("; ".join(demands_of(own.expected)), 40) for own in (suite.cases[position], case))
        changes.append(f"{suite.cases[position].task.id} from “{old}” to “{new}”")
    parts = [f"changes the right answer of {some(changes, _NAMED)}"] if changes else []
    if updates.added:
        parts.append(f"adds {count(len(updates.added), 'question')}")
    return f"This file {', and '.join(parts)}." if parts else ""


def with_updates(source: Source, suite: Suite, updates: Updates) -> Source:
    """Every other case, and every earlier set of answers, stays."""
    editable, taken = Editable(source, suite), {case.task.id for case in suite.cases}
    rows = [editable.case(position) for position in range(len(suite.cases))]
    for position, case in updates.changed.items():
        written = case_row(case)
        rows[position] |= {check.column: written[check.column] for check in case.expected.checks}
    for case in updates.added:
        row: WrittenRow = case_row(case)
        while row["id"] in taken:
            row["id"] = f"{row['id']} (new)"
        taken.add(row["id"])
        rows.append(row)
    return editable.with_cases(rows).source
