"""The grader that repeats what a judge or the local model said of the very same question, checks and answer."""

from typing import NamedTuple

from msgspec.structs import replace

from workflow.candidates.ports import Ports
from workflow.checks.judged import GROUNDED
from workflow.evaluation.verdict import Verdict
from workflow.graders.words import with_means
from workflow.matching.claims.records import LOCAL, WORDS
from workflow.runs.review import checks_key
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_attempts
from workflow.suite.suite import canonical_json
from workflow.trace.passages import passages_in


class EarlierGrades(NamedTuple):
    """Switching the check of claims on or off leaves the other verdicts standing."""

    earlier: Run

    async def grade(self, run: Run, ports: Ports) -> Run:
        earlier = self.earlier
        if earlier.suite.policy.rubrics != run.suite.policy.rubrics:
            return run
        graded: dict[bytes, Attempt] = {}
        for case in earlier.cases:
            graded |= {_graded_on(earlier, case, attempt): attempt for attempt in case.attempts if _is_graded(attempt)}
        if not graded:
            return run
        repeated = with_attempts(
            run, lambda case, attempt: _repeated(attempt, graded.get(_graded_on(run, case, attempt)))
        )
        if repeated.cases == run.cases:
            return run
        repeated = replace(repeated, judge_spending=earlier.judge_spending)
        if not earlier.meaning or earlier.meaning.grader == WORDS:
            return repeated
        return with_means(repeated, earlier.meaning.grader, earlier.meaning.model, earlier.meaning.passes)


def _is_graded(attempt: Attempt) -> bool:
    if attempt.meaning and attempt.meaning.grader != WORDS:
        return True
    return any(verdict.judge for verdict in attempt.checks)


def _graded_on(run: Run, case: CaseResult, attempt: Attempt) -> bytes:
    trace = replace(attempt.trace, timing=None, usage=None, answer=replace(attempt.trace.answer, other={}))
    stages = trace.answer, trace.trial, passages_in(trace, run.documents)
    checks = checks_key(replace(case, expected=replace(case.expected, **{GROUNDED.column: False})))
    return canonical_json((case.question, trace.earlier_turns, checks, stages))


def _repeated(attempt: Attempt, earlier: Attempt | None) -> Attempt:
    if earlier is None:
        return attempt
    waiting, checks = list(map(_before_review, earlier.checks)), []
    for verdict in attempt.checks:
        old = next((other for other in waiting if other.check == verdict.check), None)
        if old:
            waiting.remove(old)
        checks.append(old if old and verdict.is_open and _is_a_grade(old) else verdict)
    is_judged_since = any(verdict.judge for verdict in attempt.checks)
    return Attempt(attempt.trace, checks, attempt.meaning if is_judged_since else earlier.meaning)


def _is_a_grade(verdict: Verdict) -> bool:
    """A stored run also names a judge that failed to decide."""
    return bool(verdict.grader) or (bool(verdict.judge) and verdict.status != "ungraded")


def _before_review(verdict: Verdict) -> Verdict:
    """A person's decisions are applied apart from this."""
    status = verdict.overruled or verdict.status
    is_provisional = verdict.grader == LOCAL and not verdict.judge and status != "ungraded"
    return replace(verdict, status=status, overruled=None, decided_by="", note="", tag="", provisional=is_provisional)
