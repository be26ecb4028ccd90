"""Running again, scoring the held-out cases, and cancelling."""

from app import events
from app.comparing import compares_sets
from app.context import Context
from app.ports import CANCELLED
from app.state import Live


async def run_again(app: Context, action: events.RunAgain) -> None:
    """Runs the dev cases, though nothing has changed."""
    app.state.held_out_under = None
    app.state.requests += 1


async def score_held_out(app: Context, action: events.ScoreHeldOut) -> None:
    """Shows the held-out cases, until anything changes."""
    state = app.state
    state.go(case="", page=1)
    state.held_out_under = state.choices
    state.requests += 1


async def cancel(app: Context, action: events.Cancel) -> None:
    """Stops the job. A run that was under way is not started again until it is asked for."""
    state = app.state
    app.jobs.cancel()
    if state.live.value is None:
        state.live.keep(Live())
    if compares_sets(state) and state.set_runs.value is None:
        state.set_runs.keep({})
    state.notice = CANCELLED
