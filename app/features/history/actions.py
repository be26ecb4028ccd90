"""Opening runs from files, storing them for the next visit, and keeping them in step with the route."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256

import msgspec

from app.core import events
from app.core.context import Context
from app.core.state import Notice
from app.host import OfferedFile
from app.route import HISTORY, WHOLE_VIEW
from workflow.runtime.progress import Progress
from workflow.validation import limits
from workflow.validation.errors import InputError, refuse

_FROM_A_FILE = "file-"
_INDEX, _FILES = "history-index", "history/"
_MOST_STORED = 100 * limits.MEGABYTE
_NOT_STORED = "These files are too large to keep in the browser. Drop them again after a reload."
Read = Callable[[], Awaitable[bytes]]


def _key_of(file: str) -> str:
    return _FILES + sha256(file.encode(errors="replace")).hexdigest()[:32]


async def open_history(
    app: Context, offered: list[OfferedFile], read: Callable[[OfferedFile], Awaitable[bytes]]
) -> None:
    """Shows many runs over time. Dropped on a history, they join it."""
    from app.features.history.state import RunFiles
    from workflow.analysis.history import HistoryBuilder
    from workflow.workspace.changes import unused_file_name

    state, builder = app.state, HistoryBuilder()
    earlier = state.run_files if state.route.view == HISTORY else None
    readers: dict[str, Read] = {}
    written = dict(earlier.written) if earlier else {}
    if earlier:
        readers = {run.file: partial(earlier.read, run) for run in earlier.history.runs}
    for file in offered:
        name = unused_file_name(file.path, readers)
        readers[name], written[name] = partial(read, file), file.written_at

    async def work() -> None:
        size, copies = 0, {}
        for done, (name, reader) in enumerate(readers.items()):
            app.jobs.report(Progress("Reading runs", done, len(readers)))
            data = await reader()
            builder.add(name, data, written.get(name, 0))
            size += len(data)
            if size <= _MOST_STORED:
                copies[_key_of(name)] = data
        history, outdated = builder.result(), dict.fromkeys([_INDEX, *await app.store.keys(_FILES)])
        if size <= _MOST_STORED:
            await app.store.write({**outdated, **copies, _INDEX: msgspec.json.encode([history, written])})
            await open_stored_history(app)
        else:
            history.warnings.append(_NOT_STORED)
            state.run_files = RunFiles(history, lambda run: readers[run.file](), written)
        state.go(**WHOLE_VIEW, view=HISTORY, run="", baseline="", case="", served=False)
        state.intake, app.focus = None, "content"

    await app.jobs.run(work, lambda: ())


async def open_stored_history(app: Context) -> None:
    """The runs that were dropped last, if any were. Each file is read when its run is opened."""
    if not (index := await app.store.get(_INDEX)):
        return
    from app.features.history.state import RunFiles
    from workflow.analysis.history import PastRun, RunHistory

    async def read(run: PastRun) -> bytes:
        if (data := await app.store.get(_key_of(run.file))) is None:
            raise refuse(run.file, "it is no longer in this browser. Drop it again.")
        return data

    with suppress(msgspec.DecodeError, UnicodeDecodeError):  # The files themselves are still on the person's disk.
        history, written = msgspec.json.decode(index, type=tuple[RunHistory, dict[str, float]])
        app.state.run_files = RunFiles(history, read, written)


async def close(app: Context, action: events.CloseHistory) -> None:
    """Removes the browser's copies of the files."""
    await app.store.write(dict.fromkeys([_INDEX, *await app.store.keys(_FILES)]))
    app.state.run_files, app.focus = None, "content"
    app.state.go(view="workbench", run="", baseline="", served=False)


async def open_run_files(app: Context) -> None:
    """A run that cannot be had is taken out of the route, with a word, so that no other is mistaken for it."""
    state, route = app.state, app.state.route
    wanted = [key for key in (route.run, route.baseline) if key.startswith(_FROM_A_FILE)]
    if not (wanted or route.served or state.run_files):
        return
    why = "That run came from a file. Drop it again, or open it with `stagecheck view`."
    try:
        if route.served and state.run_files is None:
            await _open_served(app)
        if state.run_files:
            await state.run_files.show(wanted)
    except InputError as error:
        why = str(error)
    except OSError:
        why = "Those runs are no longer served. Start `stagecheck view` again."
    missing = [key for key in wanted if key not in state.all_frozen]
    if missing or (route.served and state.run_files is None):
        cleared = {name: "" for name in ("run", "baseline") if getattr(route, name) in missing}
        state.go(**cleared, served=route.served and state.run_files is not None)
        state.notice, app.replace_url = Notice(why, True), True


async def _open_served(app: Context) -> None:
    from app.features.history.state import RunFiles
    from workflow.analysis.history import SERVED_HISTORY, RunHistory, served_path

    try:
        history = msgspec.json.decode(await app.host.fetch(SERVED_HISTORY), type=RunHistory)
    except msgspec.DecodeError as error:  # A host may answer any path with its front page.
        raise OSError(str(error)) from None
    if skipped := [warning for warning in history.warnings if warning.startswith("Skipped")]:
        app.state.notice = Notice(f"This may not be the latest run. {skipped[-1]}", True)
    app.state.run_files = RunFiles(history, lambda run: app.host.fetch(served_path(run)))
