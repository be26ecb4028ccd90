"""An earlier run, checked again under today's suite, with no assistant and no grader asked again."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from workflow.candidates.base import Assignment, Candidate, no_answer
from workflow.candidates.ports import Ports
from workflow.evaluation.verdict import Verdict
from workflow.matching.claims.records import WORDS
from workflow.presentation.phrases import some
from workflow.runs.review import checks_key
from workflow.runs.run import STALE, Attempt, CaseResult, Run
from workflow.runs.summary import with_attempts
from workflow.suite.suite import canonical_json
from workflow.trace.passages import passages_in
from workflow.trace.task import Task
from workflow.trace.trace import Trace
from workflow.validation.errors import refuse


class EarlierAnswers(Struct, frozen=True, tag="earlier"):
    """The traces of a run on the same questions."""

    run: Run

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        run = self.run
        earlier = {(case.id, case.question): case for case in run.cases}
        missing = [task.id for task in assignment.tasks if (task.id, task.question) not in earlier]
        if missing and not assignment.keeps_faulty:
            raise refuse("", f"The earlier run did not ask {some(missing)}. Ask the assistant again.")
        trials = [attempt.trace.trial for attempt in run.cases[0].attempts] if run.cases else [""]

        def traces(task: Task) -> list[Trace]:
            case = earlier.get((task.id, task.question))
            return [attempt.trace for attempt in case.attempts] if case else list(map(no_answer, trials))

        searched = assignment.indexes if run.has_stages and assignment.indexes.documents else None
        who, stale = run.candidate, run.holds.get(STALE, "")
        return Candidate(who.kind, who.name, traces, run.settings, searched, (), run.measured_ms, run.spending, stale)


class EarlierGrades(NamedTuple):
    """A grader that repeats what a judge or a grader of meaning said of the very same question, checks and answer."""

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
        if not any(_is_graded(attempt) for case in repeated.cases for attempt in case.attempts):
            return run
        repeated = replace(repeated, judge_spending=earlier.judge_spending)
        if not earlier.meaning or earlier.meaning.grader == WORDS:
            return repeated
        from workflow.graders.words import with_means

        return with_means(repeated, earlier.meaning.grader, earlier.meaning.model, earlier.meaning.passes)


def _is_graded(attempt: Attempt) -> bool:
    if attempt.meaning and attempt.meaning.grader != WORDS:
        return True
    return any(verdict.judge for verdict in attempt.checks)


def _graded_on(run: Run, case: CaseResult, attempt: Attempt) -> bytes:
    trace = replace(attempt.trace, timing=None, usage=None, answer=replace(attempt.trace.answer, other={}))
    stages = trace.answer, trace.trial, passages_in(trace, run.documents)
    return canonical_json((case.question, trace.earlier_turns, checks_key(case), stages))


def _repeated(attempt: Attempt, earlier: Attempt | None) -> Attempt:
    if earlier is None:
        return attempt
    waiting, checks = list(earlier.checks), []
    for verdict in attempt.checks:
        old = next((other for other in waiting if other.check == verdict.check), None)
        if old:
            waiting.remove(old)
        checks.append(_undecided(old) if old and (old.judge or old.grader) else verdict)
    return Attempt(attempt.trace, checks, earlier.meaning)


def _undecided(verdict: Verdict) -> Verdict:
    """A person's decisions are applied apart from this."""
    return replace(verdict, status=verdict.overruled or verdict.status, overruled=None, decided_by="", note="", tag="")
