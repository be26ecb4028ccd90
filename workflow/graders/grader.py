"""What every grader is, and the checks that a run leaves open for one."""

from collections import defaultdict
from typing import NamedTuple, Protocol

from workflow.candidates.ports import Ports
from workflow.checks.check import Criterion
from workflow.checks.judged import GROUNDED, NO_PASSAGES
from workflow.checks.reference import REFERENCE
from workflow.evaluation import facts
from workflow.evaluation.verdict import Verdict, is_provisional, outcome_of
from workflow.formats.importers.promptfoo.assertions import JUDGED
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.suite.expectation import Expectation
from workflow.validation.errors import InputError


class Grader(Protocol):
    """Words, the local model or a judge. Each gets what the last left open: the ungraded and the provisional."""

    async def grade(self, run: Run, ports: Ports) -> Run:
        """A new run with what this grader could decide."""


class JudgeStopped(InputError):
    """A grader could not go on. `run` is what it had so far, so that the answers need not be collected again."""

    def __init__(self, cause: InputError, run: Run) -> None:
        super().__init__(cause.problems)
        self.run = run


class OpenCheck(NamedTuple):
    """A verdict of an attempt, and what a judge would be asked about it."""

    position: int
    verdict: Verdict
    criterion: Criterion


def is_waiting(attempt: Attempt) -> bool:
    """Whether it is ungraded or provisional."""
    return outcome_of(attempt.checks) == "ungraded" or is_provisional(attempt.checks)


def judgeable_checks(case: CaseResult, attempt: Attempt) -> list[OpenCheck]:
    """Those that are a matter of meaning. No judge can tell what was never recorded."""
    criteria, checks = _criteria_by_check(case.expected), []
    for position, verdict in enumerate(attempt.checks):
        if criteria[verdict.check]:
            criterion = criteria[verdict.check].pop(0)
            if verdict.reason != NO_PASSAGES:
                checks.append(OpenCheck(position, verdict, criterion))
    return checks


def waiting_for_a_judge(run: Run) -> list[CaseResult]:
    """The cases that a judge would get."""
    waiting = []
    for case in run.cases if run.totals.ungraded or run.totals.provisional else ():
        attempts = filter(is_waiting, case.attempts)
        if any(check.verdict.is_open for attempt in attempts for check in judgeable_checks(case, attempt)):
            waiting.append(case)
    return waiting


def _criteria_by_check(expected: Expectation) -> dict[str, list[Criterion]]:
    criteria: dict[str, list[Criterion]] = defaultdict(list)
    for key, value in expected.answers.items():
        demand = f"gives no value for {key}" if value is None else f"gives “{value}” for {key}"
        criteria[facts.CHECK].append(Criterion(demand=demand))
    for check in expected.checks:
        if check.criterion:
            criteria[check.column].append(check.criterion(check.of(expected)))
    for assertion in expected.assertions:
        if assertion.type == JUDGED:
            criteria[assertion.name].append(Criterion(assertion.value, negated=assertion.negated))
    return criteria


def is_for_the_local_model(run: Run, with_claims: bool) -> bool:
    """Whether an open check that it could decide has not been put to it yet."""
    for case in waiting_for_a_judge(run):
        for verdict in case.checks:
            if verdict.check in (REFERENCE.column, GROUNDED.column) and verdict.is_open and not verdict.grader:
                return True
    return with_claims and not any(verdict.check == GROUNDED.column for case in run.cases for verdict in case.checks)
