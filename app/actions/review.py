"""The review queue. Each decision is stored as it is made."""

from app import events
from app.context import Context
from app.review_queue import review_queue
from workflow.runs.review import Review, answer_key, keys_in_force

UNNAMED = "an unnamed reviewer"


def _move(app: Context, by: int) -> None:
    queue = review_queue(app.state)
    if queue.cases:
        app.state.go(case=queue.cases[max(0, min(len(queue.cases) - 1, queue.position + by))].id)
        app.replace_url, app.focus = True, "review-case"


async def move(app: Context, action: events.MoveInQueue) -> None:
    """To the next answer or the previous one."""
    _move(app, action.by)


async def decide(app: Context, action: events.DecideAnswer) -> None:
    """Passes or fails the answer on screen or one of its checks, or clears its decisions."""
    state, queue = app.state, review_queue(app.state)
    if not queue.cases:
        return
    case = queue.cases[queue.position]
    state.go(case=case.id)
    changed: dict[str, list[Review] | None]
    filed = keys_in_force(state.unreviewed, state.reviews) if state.unreviewed else {}
    if action.verdict == "clear":
        keys = [answer_key(case, attempt) for attempt in case.attempts]
        changed = {filed.get(key, key): None for key in keys}
    else:
        # With several trials, the one on screen is the worst that is left.
        shown = (state.run and state.run.case(case.id)) or case
        key = answer_key(case, shown.attempts[0])
        key = filed.get(key, key)
        others = [review for review in state.reviews.get(key, []) if action.check and review.check != action.check]
        by = state.typed.get("review/by", "").strip() or UNNAMED
        # A key pressed before the last repaint carries the previous case's note.
        note = action.fields.get("note", "").strip() if action.fields.get("case") == case.id else ""
        changed = {key: [*others, Review(action.verdict, by, note, action.check)]}
    state.reviews = {key: own for key, own in (state.reviews | changed).items() if own}
    await app.records.save("review", changed)
    _move(app, 0 if action.check or action.verdict == "clear" else 1)
