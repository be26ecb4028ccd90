"""Moving about, and changing settings. Both are changes of the route."""

from collections.abc import Sequence

from msgspec.structs import replace

from app import events
from app.context import Context
from app.route import Route, to_url, updated, with_setting
from app.state import Notice
from app.workspace import Workspace
from workflow.evaluation.own_checks import CheckFunction
from workflow.pipeline.settings import WORKFLOW_SETTINGS
from workflow.sources.source import Source, built_in
from workflow.suite.built_in import DEFAULT_SUITE, built_in_names
from workflow.validation.errors import InputError


async def start(app: Context, action: events.Start) -> None:
    """Loads what is stored, and opens the view in the address."""
    state = app.state
    await app.records.load()
    # If the same view has stopped the worker twice, opening it again would only repeat that.
    route = updated(Route(), action.url) if action.restarts < 2 else Route()
    app.url, app.replace_url = action.url, True
    await move_to(app, route)
    with app.records.reporting_faults():
        await state.shelf.refresh()
    if action.restarts:
        state.notice = Notice("Python stopped and was restarted. Everything that was stored is back.")


async def restore(app: Context, action: events.Restore) -> None:
    """Back, Forward, or an edited address."""
    app.url, app.replace_url = action.url, True
    app.state.invalid = {}
    await move_to(app, updated(Route(), action.url))
    app.url = to_url(app.state.route)


async def go(app: Context, action: events.Go) -> None:
    """Follows a link, and moves the focus to what it opened."""
    before = app.state.route
    app.state.invalid = {}
    await move_to(app, updated(before, action.changes))
    after = app.state.route
    if after.view == "model":
        app.state.has_model = await app.host.has_model()
    if after.view != before.view:
        app.focus = "content"
    if after.case and action.changes.startswith(("case=", "view=")) and "case=" in action.changes:
        app.focus = "review-case" if after.view == "review" else "trace"
    elif before.case and not after.case and after.view == before.view:
        app.focus = f"case-{before.case.encode().hex()}"
    elif after.case and after.settings != before.settings:
        app.focus = "trace"


async def choose(app: Context, action: events.Choose) -> None:
    """A list or a search box that is named after a field of the route."""
    route = replace(app.state.route, page=1, **{action.name: action.value})
    if action.name == "suite":
        route = replace(route, candidate="", case="", show="", search="", grounded=False)
    if action.name == "show" and route.view == "review":
        route = replace(route, case="")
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
    await move_to(app, route)


async def dismiss(app: Context, action: events.Dismiss) -> None:
    """Closes the notice."""
    app.state.notice = None


async def undo(app: Context, action: events.Undo) -> None:
    """Takes back what the notice reports."""
    if (notice := app.state.notice) and notice.undo:
        try:
            await notice.undo()
        except InputError as error:  # The way back stays open, for when there is room.
            app.state.notice = Notice(str(error), True, undo=notice.undo)
        else:
            app.state.notice = Notice("Undone.")


async def move_to(app: Context, route: Route) -> None:
    """Takes the route, and opens its suite if that is another."""
    state = app.state
    if state.notice and not state.notice.undo:
        state.notice = None
    if route.suite != state.workspace.key:
        source = built_in(route.suite) if route.suite in built_in_names() else await app.records.open_suite(route.suite)
        if source is None:
            missing = "That suite is not stored in this browser, so the built-in one is open instead."
            state.notice = Notice(missing, True)
            route, source = replace(route, suite=DEFAULT_SUITE, case=""), built_in(DEFAULT_SUITE)
        await adopt(app, route.suite, source)
    state.route = route


async def adopt(app: Context, key: str, source: Source, checks: Sequence[CheckFunction] | None = None) -> None:
    """Makes a source the open suite. Own checks stay in use for as long as its key is the same."""
    state, previous = app.state, app.state.workspace
    if checks is None:
        checks = previous.own_checks.functions if key == previous.key else []
    state.workspace = Workspace(key, source, checks, previous.indexes)
    state.go(suite=key)
    if state.notice and state.notice.undo:  # It would put back a source that is no longer the one before this.
        state.notice = None
    if key != previous.key:
        state.draft, state.messages, state.test_scorings = None, {}, 0
    if suite := state.workspace.suite:
        state.test_scorings = await app.records.count_test_scoring(suite, 0)
