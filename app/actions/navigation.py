"""Moving about, and changing settings. Both are changes of the route."""

import msgspec

from app.actions.running import rerun
from app.controller import App
from app.host import Event
from app.route import Route, to_url, updated, with_setting
from app.source import Source, built_in
from app.state import Notice
from app.workspace import MODEL, Workspace
from workflow.suite.opening import DEFAULT_SUITE, built_in_names
from workflow.validation.errors import InputError

_RATE_FIELDS = ("rate-scored", "rate-read", "rate-call")


async def start(app: App, event: Event) -> None:
    state, restarts = app.state, int(event.value)
    await app.records.load()
    # If the same view has stopped the worker twice, opening it again would only repeat that.
    route = updated(Route(), event.arg) if restarts < 2 else Route()
    app.url, app.replace_url = event.arg, True
    await move_to(app, route, is_first=True)
    with app.records.reporting_faults():
        await state.shelf.refresh()
    if restarts:
        state.notice = Notice("Python stopped and was restarted. Everything that was stored is back.")


async def restore(app: App, event: Event) -> None:
    """Back, Forward, or an edited address."""
    app.url, app.replace_url = event.arg, True
    app.state.invalid = {}
    await move_to(app, updated(Route(), event.arg))
    app.url = to_url(app.state.route)


async def go(app: App, event: Event) -> None:
    before = app.state.route
    app.state.invalid = {}
    await move_to(app, updated(before, event.arg))
    after = app.state.route
    if after.view != before.view:
        app.focus = "content"
    if after.case and event.arg.startswith(("case=", "view=")) and "case=" in event.arg:
        app.focus = "review-case" if after.view == "review" else "trace"
    elif before.case and not after.case and after.view == before.view:
        app.focus = f"case-{before.case.encode().hex()}"
    elif after.case and after.settings != before.settings:
        app.focus = "trace"


async def choose(app: App, event: Event) -> None:
    """A list or a search box that is named after a field of the route."""
    route = msgspec.structs.replace(app.state.route, page=1, **{event.name: event.value})
    if event.name == "suite":
        route = msgspec.structs.replace(route, candidate="", case="", show="", search="")
    if event.name == "show" and route.view == "review":
        route = msgspec.structs.replace(route, case="")
    app.replace_url = event.name == "search"
    await move_to(app, route)


async def change_setting(app: App, event: Event) -> None:
    state = app.state
    is_rate = event.name in _RATE_FIELDS
    name, text = (
        ("rates", ",".join(event.fields[field] for field in _RATE_FIELDS)) if is_rate else (event.name, event.value)
    )
    try:
        settings = with_setting(state.route.settings, name, text)
    except msgspec.ValidationError:
        state.invalid[name] = text
        return
    state.invalid.pop(name, None)
    await move_to(app, msgspec.structs.replace(state.route, settings=settings))


async def dismiss(app: App, event: Event) -> None:
    app.state.notice = None


async def undo(app: App, event: Event) -> None:
    if (notice := app.state.notice) and notice.undo:
        try:
            await notice.undo()
        except InputError as error:  # The way back stays open, for when there is room.
            app.state.notice = Notice(str(error), True, undo=notice.undo)
        else:
            app.state.notice = Notice("Undone.")


async def move_to(app: App, route: Route, *, is_first: bool = False) -> None:
    state = app.state
    before, candidate = state.route, state.candidate
    if state.notice and not state.notice.undo:
        state.notice = None
    is_new_suite = route.suite != state.workspace.key
    if is_new_suite:
        source = built_in(route.suite) if route.suite in built_in_names() else await app.records.open_suite(route.suite)
        if source is None:
            state.notice = Notice(
                "That suite is not stored in this browser, so the built-in one is open instead.", True
            )
            route, source = msgspec.structs.replace(route, suite=DEFAULT_SUITE, case=""), built_in(DEFAULT_SUITE)
        await adopt(app, route.suite, source)
    state.route = route
    if route.view == "suite" and state.previews is None:
        from app.preview import previews

        state.previews = previews(state.workspace.source)
    if route.settings != before.settings:
        state.sweep = state.sweep if route.settings.rates == before.settings.rates else None
        state.workspace.collected = {key: own for key, own in state.workspace.collected.items() if key[0] != MODEL}
    if is_first or is_new_suite or route.settings != before.settings or state.candidate != candidate:
        await rerun(app)


async def adopt(app: App, key: str, source: Source) -> None:
    """Makes a source the open suite, without running it."""
    state = app.state
    app.cancel_job()
    if state.notice and state.notice.undo:  # It would put back a source that is no longer the one before this.
        state.notice = None
    previous = state.workspace
    state.workspace = Workspace(key, source, key in built_in_names(), previous)
    state.go(suite=key)
    state.unreviewed = state.run = state.sweep = state.audit = state.previews = None
    if key != previous.key:
        state.draft, state.messages, state.test_scorings = None, {}, 0
    if suite := state.workspace.suite:
        state.test_scorings = await app.records.count_test_scoring(suite, 0)
