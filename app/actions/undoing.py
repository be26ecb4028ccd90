"""Taking a change back, and making it again."""

from app import events
from app.context import Context
from app.history import Direction
from app.opening import move_to
from app.route import updated
from app.shelf import RUN
from app.state import Notice


async def undo(app: Context, action: events.Undo) -> None:
    """Takes back the latest change, in whichever suite it was made."""
    await _take(app, "undo", "Undid")


async def redo(app: Context, action: events.Redo) -> None:
    """Makes the change that was undone last again."""
    await _take(app, "redo", "Redid")


async def _take(app: Context, direction: Direction, done: str) -> None:
    state = app.state
    step = await state.history.take(direction)
    if step is None:
        return
    await app.records.load()
    if any(key.startswith((RUN, "name/")) for key in step.records):
        await state.shelf.reload()
    route = updated(state.route, step.to)
    state.invalid, state.intake, state.copies, state.notice = {}, None, {}, None
    # Only this part may start again, or a second step would be taken.
    await app.with_packages(lambda: move_to(app, route, reopen=f"suite/{route.suite}" in step.records))
    label = state.history.label("redo" if direction == "undo" else "undo")
    state.notice, app.focus = state.notice or Notice(f"{done} {label}."), direction
