"""Moving along the guided path."""

from app.core import events
from app.core.context import Context
from app.core.opening import move_to
from app.features.practice.state.steps import STEPS, NotYet, answers_to, position
from app.route import WHOLE_VIEW, query, updated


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


async def reset(app: Context, action: events.ResetStep) -> None:
    """Sets up the current step. Unless it keeps the work, the step's answers and code go back to how they began."""
    state, number = app.state, position(app.state)
    if not action.keeps_work and number < len(STEPS):
        async with app.change("resetting the step", leads_back=False):
            await app.records.remember("practice", {ask.name: None for ask in STEPS[number].asks})
    state.messages.pop("practice", None)
    await _begin(app, number)


async def _begin(app: Context, number: int) -> None:
    state = app.state
    left, copy = position(state), state.typed.get("practice/suite", "")
    if state.route.practice and left < len(STEPS) and STEPS[left].uses_own_copy and not state.workspace.is_built_in:
        copy = state.workspace.key
    await app.records.remember("practice", {"step": str(number), "suite": copy or None})
    start = {"case": "", "run": "", **WHOLE_VIEW, **STEPS[number].start} if number < len(STEPS) else {}
    if start and STEPS[number].uses_own_copy and copy in state.suites:
        start["suite"] = copy
    state.intake, state.invalid = None, {}
    await move_to(app, updated(state.route, query(start | {"practice": True})))
    app.focus = "practice-step"
