"""Which cases a person is reviewing, and which one is in front of them."""

from typing import NamedTuple

from app.sampling import sample_size
from app.state import State
from workflow.runs.review import answer_key, keys_in_force
from workflow.runs.run import CaseResult, Run
from workflow.runs.sampling import drawn, is_decided

SAMPLE = "sample"
QUEUES = {
    "ungraded": "Ungraded",
    "failed": "Failed",
    "passed": "Passed",
    "judged": "Decided by a model",
    "all": "All",
    SAMPLE: "A random sample",
}


class Queue(NamedTuple):
    """The cases to review, and the position of the one on screen."""

    name: str
    cases: list[CaseResult]
    position: int


def _belongs(case: CaseResult, name: str) -> bool:
    if name == "judged":
        return any(verdict.scores or verdict.grader for verdict in case.checks)
    return name in ("all", case.outcome) or (name == "passed" and case.passed)


def _most_pressing(run: Run) -> str:
    if run.totals.ungraded:
        return "ungraded"
    return "failed" if run.totals.failed else "all"


def review_queue(state: State) -> Queue:
    """Drawn from the run before reviews, so that deciding a case does not move it out from under the reader."""
    run = state.unreviewed
    if run is None:
        return Queue("all", [], 0)
    name = state.route.show if state.route.show in QUEUES else _most_pressing(run)
    if name == SAMPLE:
        cases = drawn(run, sample_size(state.run or run))
    else:
        cases = [case for case in run.cases if _belongs(case, name)]
    position = next((position for position, case in enumerate(cases) if case.id == state.route.case), None)
    if position is None:
        decided = {case.id for case in (state.run or run).cases if is_decided(case)}
        position = next((position for position, case in enumerate(cases) if case.id not in decided), 0)
    return Queue(name, cases, position)


def key_on_screen(case: CaseResult) -> str:
    """With several trials, the one on screen is the worst that is left."""
    return answer_key(case, case.attempts[0])


def note_on(state: State, key: str) -> str:
    """The note in the answer's decision, or the one that waits for a decision."""
    filed = keys_in_force(state.unreviewed, state.reviews).get(key) if state.unreviewed else None
    return state.reviews[filed][-1].note if filed else state.typed.get(f"note {state.scope}/{key}", "")
