"""Making, copying, downloading and removing suites, and removing their files."""

from app.core import events
from app.core.context import Context
from app.core.opening import commit, drafted, move_to
from app.core.state import Notice
from app.core.workspace import LIVE
from app.features.suite.state import scoring_of
from app.route import WHOLE_VIEW, Route
from app.storage.suite_work import put_work, remove_work, work_as_json, work_on
from workflow.formats.files import make_zip
from workflow.workspace import changes
from workflow.workspace.download import PAGE_RECORDS, file_stem, files_to_download
from workflow.workspace.source import Source
from workflow.workspace.uploads import UNNAMED


async def remove_file(app: Context, action: events.RemoveFile) -> None:
    """Takes one file out of the suite."""
    state = app.state
    async with app.change(f"removing {action.file}"):
        await commit(app, drafted(state, changes.without_file(state.workspace.source, action.file)))
        state.go(edit="")
    state.notice, app.focus = Notice(f"Removed {action.file}.", offers_undo=True), "undo"


async def start_empty(app: Context, action: events.StartEmpty) -> None:
    """Opens a new suite with nothing in it."""
    async with app.change("the new suite"):
        await commit(app, drafted(app.state, changes.renamed(Source("", {}), UNNAMED), is_new=True), is_new=True)
        way = app.state.route.candidate if app.state.route.candidate in LIVE else ""
        app.state.go(**WHOLE_VIEW, view="suite", candidate=way, case="", grounded=False, practice=False)


async def copy(app: Context, action: events.CopySuite) -> None:
    """Opens a copy of the suite, with its notes and decisions."""
    state, before = app.state, app.state.workspace
    draft = drafted(state, changes.copy_of(before.source, list(state.suites.values())), is_new=True)
    async with app.change(f"the copy of {before.source.name}"):
        await put_work(app.store, draft.key, await work_on(app.store, before.key))
        await app.records.load()
        await commit(app, draft, is_new=True)


async def remove(app: Context, action: events.RemoveSuite) -> None:
    """Removes the open suite from storage. Its frozen runs stay."""
    state, workspace = app.state, app.state.workspace
    if workspace.is_built_in:
        return
    async with app.change(f"removing the suite {workspace.source.name}"):
        await app.records.remove_suite(workspace.key)
        await remove_work(app.store, workspace.key)
        await app.records.load()
        await move_to(app, Route(view="suite", practice=state.route.practice, settings=state.route.settings))
    state.notice, app.focus = Notice(f"Removed the suite {workspace.source.name}.", offers_undo=True), "undo"


async def download(app: Context, action: events.DownloadSuite) -> None:
    """Saves the suite as a zip that the command reads, and that opens here with all that was done with it."""
    workspace = app.state.workspace
    source, suite = workspace.source, workspace.suite
    files = files_to_download(source, suite, scoring_of(app.state)) if suite else dict(source.files)
    files[PAGE_RECORDS] = work_as_json(await work_on(app.store, workspace.key))
    app.host.download(f"{file_stem(suite.name if suite else source.name)}.zip", "application/zip", make_zip(files))
