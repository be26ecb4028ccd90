"""Moving along the guided path."""

from app import events
from app.actions.navigation import move_to
from app.context import Context
from app.practice.steps import STEPS, NotYet, answers_to, position
from app.route import query, updated


async def check(app: Context, action: events.CheckStep) -> None:
    """Checks the step, and goes on to the next if it is done."""
    state, number = app.state, position(app.state)
    if number == len(STEPS):
        return
    try:
        learnt = STEPS[number].check(state, answers_to(state, STEPS[number]))
    except NotYet as hint:
        state.messages["practice"] = f"✕ {hint}"
        return
    await _begin(app, number + 1)
    state.messages["practice"] = f"✓ {learnt}"


async def jump(app: Context, action: events.JumpToStep) -> None:
    """Starts any step."""
    await _begin(app, action.step)
    app.state.messages.pop("practice", None)


async def _begin(app: Context, number: int) -> None:
    await app.records.remember("practice", {"step": str(number)})
    if number < len(STEPS) and (start := STEPS[number].start):
        await move_to(app, updated(app.state.route, query(start)))
    app.focus = "practice-step"
