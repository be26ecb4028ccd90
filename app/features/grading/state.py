"""What a judge would be asked now: about the live run's open cases, or about two runs in Compare."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from app.core.state import State
from app.features.compare.state import chosen
from workflow.runs.run import CaseResult, Run

if TYPE_CHECKING:
    from workflow.graders.judge.packs import Pack
    from workflow.graders.judge.requests import Request

# The route's `judge` for the live run.
LIVE_RUN = "run"
# The messages beside the button that copies, and beside the box for the reply.
COPIED, FAULT = "pack copied", "reply fault"


def judgeable(state: State) -> list[CaseResult]:
    """The live run's cases that are ungraded or provisional, on a check that a judge can decide."""
    run = state.live_run
    if state.slot or not (run and (run.totals.ungraded or run.totals.provisional)):
        return []
    from workflow.graders.grader import waiting_for_a_judge

    known = state.judgeable.value
    return state.judgeable.keep(waiting_for_a_judge(run)) if known is None else known


def checks_claims(state: State) -> bool:
    """Whether the next grader is to check claims too. The score changes only once one has."""
    return state.route.grounded or state.typed.get(f"{state.own_form('suite')}/claims") == "true"


def judged_pair(state: State) -> tuple[Run, Run] | None:
    """The baseline and the run that a judge is to compare with it."""
    runs = chosen(state) if state.route.view == "compare" else {}
    if state.route.judge not in list(runs)[1:]:
        return None
    return next(iter(runs.values())).run, runs[state.route.judge].run


def open_requests(state: State) -> list["Request"]:
    """Those that no judge has answered."""
    from workflow.graders.grader import waiting_for_a_judge
    from workflow.graders.judge import cases
    from workflow.graders.judge.asking import CACHE_PREFIX
    from workflow.graders.judge.pairs import Pairs
    from workflow.graders.words import with_grounded

    read_file, run, reviewed = state.workspace.source.attachment, state.unreviewed, state.live_run
    if pair := judged_pair(state):
        requests = Pairs(*pair, read_file).requests
        return [request for request in requests if CACHE_PREFIX + request.id not in state.judgments]
    if not (run and reviewed):
        return []
    if checks_claims(state):
        run, reviewed = with_grounded(run), with_grounded(reviewed)
    # Judgments are applied before a person's decisions are, so that is the run to ask about.
    undecided = {case.id for case in waiting_for_a_judge(reviewed)}
    return cases.open_requests(replace(run, cases=[case for case in run.cases if case.id in undecided]), read_file)


def packs_left(state: State) -> list["Pack"]:
    """A chat cannot be given images this way."""
    from workflow.graders.judge.packs import make_packs

    if (known := state.packs.value) is not None:
        return known
    return state.packs.keep(make_packs(request for request in open_requests(state) if not request.images))
