"""Which cases a person is reviewing, which one is in front of them, and where reviewed answers become cases."""

from typing import NamedTuple

from app.core.sampling import sample_size
from app.core.state import State
from workflow.runs.breakdowns import tag_counts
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


def written_on(state: State, key: str, name: str) -> str:
    """The `note` or the `tag` in the answer's decision, or the one that waits for a decision."""
    filed = keys_in_force(state.unreviewed, state.reviews).get(key) if state.unreviewed else None
    if filed:
        return str(getattr(state.reviews[filed][-1], name))
    return state.typed.get(f"note {state.scope}/{waiting_key(key, name)}", "")


def waiting_key(key: str, name: str) -> str:
    """Where a note or a tag is stored until its answer is decided."""
    return key if name == "note" else f"{key} {name}"


def known_tags(state: State, run: Run) -> list[str]:
    """Every tag that the user has given, to any run, with this run's commonest first."""
    given = (review.tag for reviews in state.decisions.values() for filed in reviews.values() for review in filed)
    return list(dict.fromkeys([*tag_counts(run.cases), *filter(None, given)]))


NEW = "new"


def targets(state: State) -> dict[str, str]:
    """The user's other suites by key, and a new one."""
    others = {key: name for key, name in state.suites.items() if key != state.workspace.key or state.slot}
    return others | {NEW: "A new suite"}


def target(state: State) -> str:
    """The one that was chosen last."""
    chosen = state.typed.get(f"{state.own_form('suite')}/target", NEW)
    return chosen if chosen in targets(state) else NEW


def made_into(state: State, case: CaseResult) -> list[str]:
    """The keys of the suites that this row was added to."""
    added = state.typed.get(f"note {state.scope}/{waiting_key(key_on_screen(case), 'suites')}", "")
    return [key for key in added.split() if key in state.suites]
