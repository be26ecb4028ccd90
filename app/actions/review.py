"""The review queue. Each decision is stored as it is made."""

from app.actions.running import show
from app.controller import App
from app.host import Event
from app.review_queue import review_queue
from workflow.runs.review import Review, answer_key

UNNAMED = "an unnamed reviewer"


def _step(app: App, by: int) -> None:
    queue = review_queue(app.state)
    if queue.cases:
        app.state.go(case=queue.cases[max(0, min(len(queue.cases) - 1, queue.position + by))].id)
        app.replace_url, app.focus = True, "review-case"


async def step(app: App, event: Event) -> None:
    _step(app, int(event.arg))


async def decide(app: App, event: Event) -> None:
    """`pass`, `fail` or `clear` for the whole answer, or `pass:CHECK` for one check."""
    state, queue = app.state, review_queue(app.state)
    if not queue.cases:
        return
    verdict, _, check = event.arg.partition(":")
    case = queue.cases[queue.position]
    state.go(case=case.id)
    # With several trials, the one on screen is the worst that is left.
    shown = (state.run and state.run.case(case.id)) or case
    keys = [answer_key(case, attempt) for attempt in (case.attempts if verdict == "clear" else shown.attempts[:1])]
    for key in keys:
        earlier = [review for review in state.reviews.pop(key, []) if check and review.check != check]
        if verdict != "clear":
            by = state.typed.get("review/by", "").strip() or UNNAMED
            # A key pressed before the last repaint carries the previous case's note.
            note = event.fields.get("note", "").strip() if event.fields.get("case") == case.id else ""
            state.reviews[key] = [*earlier, Review("pass" if verdict == "pass" else "fail", by, note, check)]
    await app.records.save("review", {key: state.reviews.get(key) for key in keys})
    show(app, state.unreviewed)
    _step(app, 0 if check or verdict == "clear" else 1)
