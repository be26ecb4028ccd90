"""Opening a suite, and storing the next version of it."""

from msgspec.structs import replace

from app.core.code_form import checking_of
from app.core.context import Context
from app.core.state import Notice, State
from app.core.workspace import Workspace
from app.route import Route, query, to_url
from app.storage.store import new_key
from workflow.suite.built_in import DEFAULT_SUITE, built_in_names
from workflow.validation.errors import InputError
from workflow.workspace.source import Source, built_in

_LAST_VIEW = "view/last"


async def move_to(app: Context, route: Route, *, reopen: bool = False) -> None:
    """Takes the route, and opens its suite if that is another."""
    state = app.state
    state.notice = None
    if reopen or route.suite != state.workspace.key:
        source = built_in(route.suite) if route.suite in built_in_names() else await app.records.open_suite(route.suite)
        if source is None:
            missing = "That suite is not stored in this browser, so the built-in one is open instead."
            state.notice = Notice(missing, True)
            route, source = replace(route, suite=DEFAULT_SUITE, case="", edit=""), built_in(DEFAULT_SUITE)
        state.copies.pop(route.suite, None)
        checking = checking_of(state, route.suite, route.grounded)
        await _adopt(app, Workspace(route.suite, source, checking, state.workspace.indexes))
    state.route = route


async def _adopt(app: Context, workspace: Workspace) -> None:
    state = app.state
    is_another, state.workspace = workspace.key != state.workspace.key, workspace
    state.go(suite=workspace.key)
    if is_another:
        state.messages, state.test_scorings = {}, 0
        await app.records.load_saved_runs(workspace.key)
    if workspace.suite:
        state.test_scorings = await app.records.count_test_scoring(workspace.suite, 0)


def drafted(state: State, source: Source, *, is_new: bool = False) -> Workspace:
    """What the source would be as a new suite, or as the next version of the open one. Nothing is stored yet."""
    from workflow.workspace import changes

    before, taken = state.workspace, list(state.suites.values())
    if is_new:
        draft = Workspace(new_key(), source)
        name = changes.unused_name(draft.suite.name if draft.suite else source.name, taken)
        if draft.suite and (name != draft.suite.name or "." in name):
            draft = Workspace(draft.key, changes.renamed(source, name))
    elif before.is_built_in:
        draft = Workspace(new_key(), changes.own_version_of(source, taken), before.checking, before.indexes)
    else:
        draft = Workspace(before.key, source, before.checking, before.indexes)
    if draft.suite:
        draft.source = replace(draft.source, name=draft.suite.name)
    return draft


async def commit(app: Context, draft: Workspace, *, is_new: bool = False) -> None:
    """Stores a draft and opens it. Raises `InputError` if it would lock a suite that can be read."""
    from app.storage.suite_work import put_work, work_on
    from workflow.workspace import changes

    state, before = app.state, app.state.workspace
    if draft.suite is None and (is_new or before.suite):
        raise InputError(draft.problems)
    if not await app.records.save_suite(draft.key, draft.source):
        source = changes.copy_of(draft.source, list(state.suites.values())) if draft.suite else draft.source
        draft = Workspace(new_key(), source, draft.checking, draft.indexes)
        await app.records.save_suite(draft.key, source)
        state.notice = Notice("Another tab changed this suite too, so your version was saved as a separate one.", True)
    if draft.key != before.key and not is_new:
        await put_work(app.store, draft.key, await work_on(app.store, before.key))
        await app.records.load()
        state.copies[before.key] = draft.key
    if not is_new and state.candidate != next(iter(draft.candidates)) and state.candidate in before.sets:
        state.go(candidate=state.candidate)  # A new document or set must not change who answers.
    await _adopt(app, draft)


def current_key(state: State, suite: str) -> str:
    """An event that was drawn for a built-in suite is meant for the copy that an earlier one made."""
    return state.copies.get(suite, suite)


async def last_view(app: Context) -> str:
    """The URL at which the page was left."""
    return await app.store.text(_LAST_VIEW)


async def remember_view(app: Context) -> None:
    """So that the page reopens here, and this suite with the same answers."""
    state, route = app.state, app.state.route
    await app.store.write({_LAST_VIEW: to_url(route).encode()})
    chosen = query({"candidate": route.candidate, "grounded": route.grounded})
    await app.records.remember(
        state.own_form("suite"), {"chosen": chosen if route.candidate or route.grounded else None}
    )
