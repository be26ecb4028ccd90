"""Reads what a source would give before it is stored: what forbids that, and what a person should look at first."""

from collections.abc import Collection
from typing import NamedTuple

from workflow.candidates.recorded import read_answers, recorded_answers
from workflow.formats.columns import ColumnMap
from workflow.formats.faulty_rows import FLAGGED, NOT_SCORED
from workflow.presentation.phrases import count, some
from workflow.runs.assignment import assignment_of
from workflow.runs.pairing import question_key
from workflow.sources.preview import tables_of
from workflow.sources.source import Source
from workflow.suite.model import Suite
from workflow.suite.writing import ORIGINALS
from workflow.validation.errors import InputError, Problem


class Examined(NamedTuple):
    """With no problem and no doubt, the files are clean. `remarks` say what would come of them."""

    problems: list[Problem]
    doubts: list[str]
    remarks: list[str]


def examine(source: Source, suite: Suite, arrived: Collection[str]) -> Examined:
    """`arrived` are the files that are new in the source."""
    found = Examined([], [], [])
    has_new_questions = any(role == "questions" and name in arrived for name, role in tables_of(source).items())
    if has_new_questions and suite.cases:
        flagged = [warning for warning in suite.warnings if warning.startswith(FLAGGED)]
        found.remarks.append(f"{count(len(suite.cases), 'case')}, {len(suite.faulty):,} flagged.")
        is_log = bool(suite.answers) and not any(case.expected.checks_answer for case in suite.cases)
        if is_log:
            found.remarks[-1] = f"{count(len(suite.cases), 'answer')} with no check, to read and review."
        else:
            (found.doubts if 2 * len(suite.faulty) > len(suite.cases) else found.remarks).extend(flagged)
    for name, role in source.roles.items():
        is_due = name in arrived or (has_new_questions and role == "answers")
        try:
            if is_due and name in source.files:
                _examine_file(source, suite, name, found)
        except InputError as error:
            # A set that was there already is not at fault, and can be removed later.
            if name in arrived:
                found.problems.extend(error.problems)
            else:
                found.doubts.append(str(error))
    if has_new_questions and suite.answers:
        try:
            recorded_answers(suite.answers, ColumnMap(), assignment_of(suite))
        except InputError as error:
            found.problems.extend(error.problems)
    return found


def losses(before: Source, earlier: Suite, after: Source, later: Suite) -> list[str]:
    """What new questions would take away, since a score can rise by that alone."""
    if after.having("questions") == before.having("questions") and earlier.cases == later.cases:
        return []
    asked = {question_key(case.task.question) for case in later.cases}
    gone = [case.task.id for case in earlier.cases if question_key(case.task.question) not in asked]
    found = [f"This takes {count(len(gone), 'case')} out of the suite: {some(gone)}."] if gone else []
    if (
        earlier.cases
        and after.having("questions")
        and any(name.startswith(ORIGINALS) for name in before.files)
        and not before.having("questions")
    ):
        found.append("This replaces the cases as you edited them in the page. Those edits would be gone.")
    return found


def _examine_file(source: Source, suite: Suite, name: str, found: Examined) -> None:
    role, data = source.roles[name], source.files[name]
    if role == "prices":
        from workflow.analysis.budget import read_prices

        read_prices(name, data)
    elif role == "rules":
        from workflow.candidates.rules import keyword_rules

        keyword_rules(name, data, suite.policy.labels)
    elif role == "answers":
        _examine_answers(source, suite, name, found)


def _examine_answers(source: Source, suite: Suite, name: str, found: Examined) -> None:
    choices = source.choices()
    candidate = recorded_answers(read_answers(name, source.files[name], choices), choices, assignment_of(suite))
    if not suite.cases:
        return
    answered = sum(any(not trace.answer.flaw for trace in candidate.traces(case.task)) for case in suite.cases)
    strays = [warning for warning in candidate.warnings if warning.startswith(NOT_SCORED)]
    if not answered:
        why = next((own.partition(": ")[2] for own in candidate.warnings if own.startswith((NOT_SCORED, FLAGGED))), "")
        raise InputError([Problem(name, None, f"it answers none of the suite's cases. {why}".strip())])
    found.remarks.append(f"{name} answers {answered:,} of {count(len(suite.cases), 'case')}.")
    (found.doubts if 2 * answered <= len(suite.cases) else found.remarks).extend(strays)
