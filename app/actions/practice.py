"""Moving along the guided path."""

from app.actions.navigation import move_to
from app.controller import App
from app.host import Event
from app.practice.steps import STEPS, NotYet, answers_to, position
from app.route import query, updated


async def check(app: App, event: Event) -> None:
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


async def jump(app: App, event: Event) -> None:
    await _begin(app, int(event.arg))
    app.state.messages.pop("practice", None)


async def _begin(app: App, number: int) -> None:
    await app.records.remember("practice", {"step": str(number)})
    if number < len(STEPS) and (start := STEPS[number].start):
        await move_to(app, updated(app.state.route, query(start)))
    app.focus = "practice-step"
