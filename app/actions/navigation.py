"""Moving about, and changing settings. Both are changes of the route."""

import asyncio

from msgspec.structs import replace

from app import events
from app.context import Context
from app.opening import last_view, move_to
from app.route import WHOLE_VIEW, Route, to_url, updated, with_setting
from app.state import Notice
from workflow.pipeline.settings import WORKFLOW_SETTINGS
from workflow.validation.errors import InputError


async def start(app: Context, action: events.Start) -> None:
    """Loads what is stored, and opens the view in the address, or else the one at which the page was left."""
    state = app.state
    await app.records.migrate()
    loading = app.records.load(), app.records.load_kept(state.workspace.key), state.history.load()
    left_at, *_ = await asyncio.gather(last_view(app), state.shelf.refresh(), *loading)
    # If the same view has stopped the worker twice, opening it again would only repeat that.
    route = updated(Route(), action.url or left_at) if action.restarts < 2 else Route()
    app.url, app.replace_url = action.url, True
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
    if after.edit and after.edit != before.edit:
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
        route = replace(route, **WHOLE_VIEW, candidate="", case="", run="", among="", grounded=False)
        route = updated(route, app.state.typed.get(f"suite {action.value}/chosen", ""))
    elif action.name == "candidate":
        route = replace(route, run="")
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
