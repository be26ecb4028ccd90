"""What the live score rests on, as the download needs it."""

from app.core.code_form import checks_in_use
from app.core.state import State
from app.features.decide.state import notes_on
from workflow.workspace.download import Scoring


def scoring_of(state: State) -> Scoring:
    """Own checks that are stored but have not run are left out, as they are of the score."""
    workspace, live, run = state.workspace, state.live.value, state.live_run
    checks = checks_in_use(state, workspace.key) if workspace.own_checks.functions else ""
    block_on = notes_on(state, run).block_on if run else None
    return Scoring(state.candidate, run, live.run if live else None, checks, block_on, workspace.is_grounded)
