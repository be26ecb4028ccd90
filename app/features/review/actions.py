"""The review queue. Each decision is stored as it is made."""

from msgspec.structs import replace

from app.core import events
from app.core.context import Context
from app.core.opening import current_key, move_to
from app.core.sampling import skipped_in_sample
from app.core.state import Notice
from app.core.workspace import Workspace
from app.features.review.state import (
    NEW,
    SAMPLE,
    key_on_screen,
    made_into,
    review_queue,
    target,
    waiting_key,
    written_on,
)
from app.storage.store import new_key
from workflow.presentation.phrases import shorten
from workflow.runs.review import UNNAMED, Review, answer_key, keys_in_force, made_on
from workflow.validation.errors import InputError, refuse
from workflow.workspace.changes import renamed, unused_name
from workflow.workspace.source import Source


def _reviewer(app: Context) -> str:
    return app.state.typed.get("review/by", "").strip() or UNNAMED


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
    if not (queue.cases and state.run and state.unreviewed):
        return
    case = queue.cases[queue.position]
    if action.fields.get("case", case.id) != case.id:  # Pressed again before this answer was on the screen.
        return
    state.go(case=case.id)
    reviews, filed = dict(state.reviews), keys_in_force(state.unreviewed, state.reviews)
    key = key_on_screen(state.run.case(case.id) or case)
    note, tag = (action.fields.get(name, written_on(state, key, name)).strip() for name in ("note", "tag"))
    async with app.change(f"the decision on {shorten(case.id, 40)}"):
        if action.verdict == "clear":
            for attempt_key in (answer_key(case, attempt) for attempt in case.attempts):
                reviews.pop(filed.get(attempt_key, attempt_key), None)
        else:
            earlier = reviews.pop(filed.get(key, key), [])
            others = [review for review in earlier if action.check and review.check != action.check]
            review = Review(action.verdict, _reviewer(app), note, action.check, tag=tag * (action.verdict == "fail"))
            reviews[key] = [*others, made_on(case, review)]
        await app.records.save_decisions(state.scope, reviews)
        await app.records.remember(
            f"note {state.scope}", {key: None if key in reviews else note or None, waiting_key(key, "tag"): None}
        )
        _move(app, 0 if action.check or action.verdict == "clear" else 1)
        if queue.name == SAMPLE and case is queue.cases[-1] and state.run and (skipped := skipped_in_sample(state.run)):
            state.go(case=skipped[0])


async def write_note(app: Context, action: events.WriteReviewNote) -> None:
    """Puts a note or a tag in the answer's decision, or keeps it until there is one."""
    state, name, text = app.state, action.name, action.value.strip()
    scope, key = current_key(state, action.scope), action.key
    reviews = state.decisions.get(scope, {})
    if scope == state.scope and state.unreviewed:
        key = keys_in_force(state.unreviewed, reviews).get(key, key)
    async with app.change(f"the {name}", f"{scope}/{key}/{name}"):
        if key in reviews:
            *others, latest = reviews[key]
            await app.records.save_decisions(scope, reviews | {key: [*others, replace(latest, **{name: text})]})
        else:
            await app.records.remember(f"note {scope}", {waiting_key(key, name): action.value or None})


async def make_case(app: Context, action: events.MakeCase) -> None:
    """Adds a reviewed answer to another suite as a case, and stays here."""
    from workflow.workspace.reviewed_cases import with_reviewed_case

    state, run, key = app.state, app.state.run, target(app.state)
    if not (run and (case := run.case(action.case))):
        return
    source = None if key == NEW else await app.records.open_suite(key)
    if source is None:
        key, source = (
            new_key(),
            renamed(Source("", {}), unused_name(f"cases from {run.suite.name}", list(state.suites.values()))),
        )
    other = Workspace(key, source)
    if other.suite is None:
        raise InputError(other.problems)
    source = with_reviewed_case(source, other.suite, case, run)
    async with app.change(f"the new case in {source.name}"):
        if not await app.records.save_suite(key, source):
            raise refuse("", f"Another tab has just changed {source.name}. Try again.")
        await app.records.remember(state.own_form("suite"), {"target": key})
        added = {waiting_key(key_on_screen(case), "suites"): " ".join([*made_into(state, case), key])}
        await app.records.remember(f"note {state.scope}", added)
        await move_to(app, state.route, reopen=key == state.workspace.key)
    state.notice = Notice(f"Row {shorten(case.id, 40)} is now a case of {source.name}.", offers_undo=True)
