"""What every grader is, and the questions that a run leaves open for one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from workflow.candidates.ports import Ports
from workflow.checks.check import Criterion
from workflow.evaluation.verdict import Verdict
from workflow.formats.importers.promptfoo.assertions import JUDGED
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_verdicts
from workflow.suite.expectation import Expectation
from workflow.validation.errors import InputError


class Grader(Protocol):
    """Words, a local model or a hosted one: whoever calls a grader need not know which."""

    async def grade(self, run: Run, ports: Ports) -> Run:
        """A new run with what this grader could decide."""


class JudgeStopped(InputError):
    """A grader could not go on. `run` is what it was given, so that the answers need not be collected again."""

    def __init__(self, cause: InputError, run: Run) -> None:
        super().__init__(cause.problems)
        self.run = run


class OpenQuestion(NamedTuple):
    """A verdict that its check left undecided, and what a grader is asked about it."""

    case: CaseResult
    attempt: Attempt
    position: int
    criterion: Criterion

    @property
    def verdict(self) -> Verdict:
        return self.attempt.checks[self.position]


def open_questions(run: Run) -> list[OpenQuestion]:
    """Those that a grader or a person has settled since are among them, so that the two can be compared."""
    questions = []
    for case in run.cases:
        for attempt in case.attempts:
            criteria = _criteria_by_check(case.expected)
            for position, verdict in enumerate(attempt.checks):
                if not criteria[verdict.check]:
                    continue
                criterion = criteria[verdict.check].pop(0)
                if verdict.judge or (verdict.overruled or verdict.status) == "ungraded":
                    questions.append(OpenQuestion(case, attempt, position, criterion))
    return questions


def _criteria_by_check(expected: Expectation) -> dict[str, list[Criterion]]:
    criteria: dict[str, list[Criterion]] = defaultdict(list)
    for check in expected.checks:
        if check.criterion:
            criteria[check.column].append(check.criterion(check.of(expected)))
    for assertion in expected.assertions:
        if assertion.type == JUDGED:
            criteria[assertion.name].append(Criterion(assertion.value, negated=assertion.negated))
    return criteria


def with_decided(run: Run, questions: Sequence[OpenQuestion], verdicts: Sequence[Verdict]) -> Run:
    """A new run with a grader's verdict in the place of each question's."""
    settled = {}
    for question, verdict in zip(questions, verdicts, strict=True):
        settled[question.case.id, question.attempt.trace.trial, question.position] = verdict

    def revise(case: CaseResult, attempt: Attempt) -> list[Verdict]:
        trial = attempt.trace.trial
        return [settled.get((case.id, trial, position), old) for position, old in enumerate(attempt.checks)]

    return with_verdicts(run, revise)
