"""Bringing files in, and managing the suites that they make."""

from msgspec.structs import replace

from app import events
from app.actions.navigation import adopt, move_to
from app.actions.shelf import import_runs
from app.context import Context
from app.host import OfferedFile
from app.live import catch_up
from app.noting import suite_notes
from app.route import Route
from app.shelf import new_key
from app.state import Notice
from workflow.formats.files import check_size, is_clutter, make_zip
from workflow.presentation.phrases import count, some
from workflow.sources import changes, joining
from workflow.sources.roles import is_run
from workflow.sources.source import Source
from workflow.supervision.progress import Progress
from workflow.validation import limits
from workflow.validation.errors import refuse

_BIG_BYTES = 200_000


async def commit(app: Context, source: Source, *, is_new: bool = False) -> None:
    """Opens a source and stores it, as a new suite or as the next version of the open one."""
    state, before = app.state, app.state.workspace
    key = new_key() if is_new or before.is_built_in else before.key
    if before.is_built_in and not is_new:
        source = changes.own_version_of(source)
    await adopt(app, key, source)
    workspace = state.workspace
    workspace.source = replace(source, name=workspace.suite.name if workspace.suite else source.name)
    workspace.key = await app.records.save_suite(key, workspace.source)
    if workspace.key != key:
        state.notice = Notice("Another tab changed this suite too, so your version was saved as a separate one.")
    if workspace.key != before.key and not is_new and (notes := state.notes.get(suite_notes(before.key))):
        await app.records.save_notes([suite_notes(workspace.key)], notes)
    state.go(suite=workspace.key)


async def receive(app: Context, action: events.ReceiveFiles) -> None:
    """Takes files that were dropped or chosen."""
    offered = [file for file in action.files if not is_clutter(file.path)]
    _check_sizes(offered)
    if sum(file.size for file in offered) > _BIG_BYTES:
        app.jobs.cancel()
        app.state.progress = Progress(f"Reading {count(len(offered), 'file')}", 0, 0)
        app.paint()
    try:
        files = {file.path: await app.host.read_file(file) for file in offered}
        await _take(app, joining.unpacked(files), action.as_documents)
    finally:
        if not app.jobs.is_working:
            app.state.progress = None


def _check_sizes(offered: list[OfferedFile]) -> None:
    for file in offered:
        check_size(file.path, file.size)
    if sum(file.size for file in offered) > limits.UNPACKED_BYTES or len(offered) > limits.ARCHIVE_MEMBERS:
        limit = f"{limits.UNPACKED_BYTES // limits.MEGABYTE} MB or {limits.ARCHIVE_MEMBERS:,} files"
        raise refuse("", f"Together these files are past the limit of {limit}. Bring fewer.")


async def paste(app: Context, action: events.Paste) -> None:
    """Takes pasted cells as a file."""
    cells = action.fields["cells"]
    if not cells.strip():
        raise refuse("", "Nothing is pasted yet. Copy the cells, with their header row, into the box.")
    number = 1
    while f"pasted {number}.tsv" in app.state.workspace.source.files:
        number += 1
    await _take(app, joining.Brought({f"pasted {number}.tsv": cells.encode()}), as_documents=False)


async def _take(app: Context, brought: joining.Brought, as_documents: bool) -> None:
    state, before = app.state, app.state.workspace
    if all(is_run(path, data) for path, data in brought.files.items()):
        await import_runs(app, brought.files)
        return
    if all(path.endswith(".py") for path in brought.files):
        cure = "Choose “Your Python function” under Answered by, and load it there."
        raise refuse("", f"Code never runs by being dropped. {cure}")
    arrival = joining.receive(
        brought, before.source, before.suite, is_built_in=before.is_built_in, as_documents=as_documents
    )
    state.notice, state.draft = None, None
    state.go(case="", show="", search="", page=1)
    if arrival.answers or arrival.is_new:
        state.go(candidate=next(iter(arrival.answers), ""))
    await commit(app, arrival.source, is_new=arrival.is_new)
    await catch_up(app)
    has_results = (state.run or app.jobs.is_working) and not as_documents
    state.go(view="workbench" if has_results else "suite")
    app.focus = "content"
    if arrival.replaced:
        state.notice = Notice(f"Replaced {some(arrival.replaced, 3)}.", undo=lambda: commit(app, before.source))


async def map_column(app: Context, action: events.MapColumn) -> None:
    """Reads a column as another field."""
    await commit(app, changes.with_column(app.state.workspace.source, action.file, action.column, action.value))


async def choose_sheet(app: Context, action: events.ChooseSheet) -> None:
    """Reads this sheet of a workbook."""
    await commit(app, changes.with_sheet(app.state.workspace.source, action.value))


async def set_role(app: Context, action: events.SetRole) -> None:
    """Says what a file holds."""
    await commit(app, changes.with_role(app.state.workspace.source, action.file, action.value))


async def remove_file(app: Context, action: events.RemoveFile) -> None:
    """Takes one file out of the suite."""
    source = app.state.workspace.source
    await commit(app, changes.without_file(source, action.file))
    app.state.notice, app.focus = Notice(f"Removed {action.file}.", undo=lambda: commit(app, source)), "undo"


async def start_empty(app: Context, action: events.StartEmpty) -> None:
    """Opens a new suite with nothing in it."""
    app.state.go(candidate="", case="")
    await commit(app, changes.renamed(Source("", {}), joining.UNNAMED), is_new=True)


async def copy(app: Context, action: events.CopySuite) -> None:
    """Opens a copy of the suite."""
    await commit(app, changes.copy_of(app.state.workspace.source), is_new=True)


async def remove_suite(app: Context, action: events.RemoveSuite) -> None:
    """Removes the open suite from storage. Its frozen runs stay."""
    state, key, source = app.state, app.state.workspace.key, app.state.workspace.source

    async def bring_back() -> None:
        await adopt(app, await app.records.save_suite(key, source), source)

    await app.records.remove_suite(key)
    await move_to(app, Route(view="suite", settings=state.route.settings))
    state.notice, app.focus = Notice(f"Removed the suite {source.name}.", undo=bring_back), "undo"


async def download(app: Context, action: events.DownloadSuite) -> None:
    """Saves the suite as a zip that the command reads."""
    source, suite = app.state.workspace.source, app.state.workspace.suite
    app.host.download(f"{source.name}.zip", "application/zip", make_zip(changes.files_for_the_command(source, suite)))
