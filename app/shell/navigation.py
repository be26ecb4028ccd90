"""The actions of the frame: moving about, settings, running again, cancelling, Undo and plain forms."""

import asyncio

from msgspec.structs import replace

from app.core import events
from app.core.context import Context
from app.core.opening import current_key, last_view, move_to
from app.core.ports import CANCELLED
from app.core.state import Live, Notice
from app.core.workspace import LIVE
from app.features.compare.state import compares_sets
from app.features.history.actions import open_stored_history
from app.route import WHOLE_VIEW, Route, to_url, updated, with_setting
from app.storage.shelf import RUN
from app.storage.undo import Direction
from workflow.pipeline.settings import WORKFLOW_SETTINGS
from workflow.validation.errors import InputError


async def start(app: Context, action: events.Start) -> None:
    """Loads what is stored, and opens the view in the address, or else the one at which the page was left."""
    state = app.state
    await app.records.migrate()
    loading = app.records.load(), app.records.load_saved_runs(state.workspace.key), state.history.load()
    left_at, *_ = await asyncio.gather(last_view(app), state.shelf.refresh(), *loading)
    # If the same view has stopped the worker twice, opening it again would only repeat that.
    route = updated(Route(), action.url or left_at) if action.restarts < 2 else Route()
    app.url, app.replace_url = action.url, True
    if not route.served:
        await open_stored_history(app)
    await move_to(app, route)
    if action.restarts:
        state.notice = Notice("Python stopped and was restarted. Everything that was stored or typed is back.")


async def catch_up(app: Context, action: events.CatchUp) -> None:
    """A job has ended. The controller does the rest, as after every action."""


async def restore(app: Context, action: events.Restore) -> None:
    """Back, Forward, or an edited address."""
    app.url, app.replace_url = action.url, True
    app.state.invalid, app.state.intake = {}, None
    await move_to(app, updated(Route(), action.url))
    app.url = to_url(app.state.route)


async def go(app: Context, action: events.Go) -> None:
    """Follows a link, and moves the focus to what it opened."""
    before = app.state.route
    app.state.invalid, app.state.intake = {}, None
    after = updated(before, action.changes)
    if after.settings == before.settings:
        await move_to(app, after)
    else:
        async with app.change("the change of settings", leads_back=False):
            await move_to(app, after)
    after = app.state.route
    if after.view == "model":
        app.state.has_model = await app.host.has_model()
    if after.view != before.view:
        app.focus = "content"
    if after.judge and after.judge != before.judge:
        app.focus = "judge"
    elif after.edit and after.edit != before.edit:
        app.focus = "editor"
    elif after.case and action.changes.startswith(("case=", "view=")) and "case=" in action.changes:
        app.focus = "review-case" if after.view == "review" else "trace"
    elif before.case and not after.case and after.view == before.view:
        app.focus = f"case-{before.case.encode().hex()}"
    elif after.case and after.settings != before.settings:
        app.focus = "trace"


async def choose(app: Context, action: events.Choose) -> None:
    """A list or a search box that is named after a field of the route."""
    route = replace(app.state.route, page=1, **{action.name: action.value})
    if action.name == "suite":
        route = replace(route, **WHOLE_VIEW, candidate="", case="", run="", among="", grounded=False, practice=False)
        route = updated(route, app.state.typed.get(f"suite {action.value}/chosen", ""))
    elif action.name == "candidate":
        has_form = action.value in LIVE and route.view != "model"
        route = replace(route, run="", **({**WHOLE_VIEW, "view": "workbench"} if has_form else {}))
    elif action.name in ("show", "stage", "group", "search", "run"):
        route = replace(route, case="", edit="")
    app.state.intake = None
    app.replace_url = action.name == "search"
    await move_to(app, route)


async def change_setting(app: Context, action: events.ChangeSetting) -> None:
    """A control is named after its setting, or `setting-N` for one of several numbers."""
    state, name, text = app.state, action.name.partition("-")[0], action.value
    if parts := WORKFLOW_SETTINGS[name].about.parts:
        text = ",".join(action.fields[f"{name}-{number}"] for number in range(len(parts)))
    try:
        route = with_setting(state.route, name, text)
    except InputError:
        state.invalid[name] = text
        return
    state.invalid.pop(name, None)
    option = WORKFLOW_SETTINGS[name]
    async with app.change(f"the change of “{option.about.label}”", name * option.is_number, leads_back=False):
        await move_to(app, route)


async def dismiss(app: Context, action: events.Dismiss) -> None:
    """Closes the notice."""
    app.state.notice = None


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
    if any(key.startswith(("judgment/", "kept/")) for key in step.records):
        await app.records.load_saved_runs(state.workspace.key)
        state.requests += 1
    route = updated(state.route, step.to)
    state.invalid, state.intake, state.copies, state.notice = {}, None, {}, None
    # Only this part may start again, or a second step would be taken.
    await app.with_packages(lambda: move_to(app, route, reopen=f"suite/{route.suite}" in step.records))
    label = state.history.label("redo" if direction == "undo" else "undo")
    state.notice, app.focus = state.notice or Notice(f"{done} {label}."), direction


async def remember(app: Context, action: events.Remember) -> None:
    """Stores the control that changed."""
    name, _, suite = action.form.partition(" ")
    form = f"{name} {current_key(app.state, suite)}" if suite else name
    async with app.change("the typing", f"{form}/{action.name}"):
        await app.records.remember(form, {action.name: action.value} if action.name else action.fields)
