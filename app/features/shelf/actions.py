"""Freezing, naming, removing, exporting and importing runs."""

from collections.abc import Awaitable, Callable

from app.core import events
from app.core.context import Context
from app.core.state import Notice, State, frozen_scope
from app.features.decide.state import notes_on
from app.host import OfferedFile
from app.route import HISTORY, WHOLE_VIEW
from app.storage.shelf import SLOTS
from workflow.formats.files import Files, check_size
from workflow.presentation.phrases import count, shorten
from workflow.runs.review import Reviews, apply_reviews, keys_in_force
from workflow.runs.run import Notes, Run
from workflow.runs.storage import Noted, export_runs, read_runs
from workflow.runtime.progress import Progress

_LONGEST_NAME = 120


async def freeze(app: Context, action: events.Freeze) -> None:
    """Puts the live run on the shelf."""
    state, run = app.state, app.state.live_run
    if run is None or state.invalid:
        state.notice = Notice("Nothing was frozen, because there is no finished run for these settings.", True)
        return
    [slot] = state.shelf.new_slots([run])
    async with app.change("freezing the run", leads_back=False):
        await state.shelf.add([slot])
        if (notes := notes_on(state, run)) != Notes():
            await app.records.save_notes([frozen_scope(slot.key)], notes)
    state.notice = Notice(f"Frozen as run {len(state.shelf.slots)}: {run.description}.")


async def rename(app: Context, action: events.RenameRun) -> None:
    """Names a frozen run."""
    async with app.change("naming the run", action.key, leads_back=False):
        await app.state.shelf.rename(action.key, action.value.strip()[:_LONGEST_NAME])


async def remove(app: Context, action: events.RemoveRun) -> None:
    """Frees a slot."""
    state, scope = app.state, frozen_scope(action.key)
    if not (slot := next((stored for stored in state.shelf.slots if stored.key == action.key), None)):
        return
    title = shorten(slot.run.title) if slot.run else "the damaged run"
    async with app.change(f"removing {title}", leads_back=False):
        await state.shelf.remove(action.key)
        await app.records.save_decisions(scope, {})
        await app.records.save("notes", {scope: None})
    state.notice, app.focus = Notice(f"Removed {title}.", offers_undo=True), "undo"


async def export(app: Context, action: events.ExportRuns) -> None:
    """Saves every frozen run, with its notes and decisions."""
    state = app.state
    await state.shelf.refresh()
    runs = [
        Noted(run, notes_on(state, state.shelf.runs[slot], slot), _later(state, run))
        for slot, run in state.frozen.items()
        if slot in state.shelf.runs
    ]
    if runs:
        app.host.download("stagecheck-runs.json", "application/json", export_runs(runs))
    if any(noted.decisions for noted in runs):
        state.notice = Notice("A frozen run keeps its score. Your later decisions on its answers are saved beside it.")


def _later(state: State, run: Run) -> Reviews:
    """The open suite's decisions on this run's answers, where the run does not have them."""
    reviews = state.decisions.get(state.workspace.key, {})
    if run.suite.name != state.workspace.source.name or apply_reviews(run, reviews).cases == run.cases:
        return {}
    return {key: reviews[filed] for key, filed in keys_in_force(run, reviews).items()}


async def save_damaged(app: Context, action: events.SaveDamaged) -> None:
    """Saves the bytes of a run that cannot be read."""
    for slot in app.state.shelf.slots:
        if slot.key == action.key:
            app.host.download("stagecheck-unreadable-run.json", "application/json", slot.data)


async def import_files(app: Context, action: events.ImportRuns) -> None:
    """Takes files of runs that were chosen."""
    for file in action.files:
        check_size(file.path, file.size)
    await import_runs(app, {file.path: await app.host.read_file(file) for file in action.files})


async def import_runs(app: Context, files: Files) -> None:
    """Puts all the files' runs on the shelf, or none. One that is there already is left as it is, notes and all."""
    state, found = app.state, []
    await state.shelf.refresh()
    # Two runs of the same thing share a digest, but hardly their measured time.
    present = [(run.digest, run.measured_ms) for slot, run in state.frozen.items() if slot in state.shelf.runs]
    present += [
        identity for run in state.shelf.runs.values() if (identity := (run.digest, run.measured_ms)) not in present
    ]
    given = [item for name, data in files.items() for item in read_runs(name, data)]
    for item in given:
        if (identity := (item.run.digest, item.run.measured_ms)) in present:
            present.remove(identity)
        else:
            found.append(item)
    # Runs that the command made stay in their files, so they need no slot. An export's notes would be left behind.
    if len(found) > SLOTS - len(state.shelf.slots) and all(b'"runs"' not in data[:400] for data in files.values()):
        await open_history(app, [OfferedFile(0, name, 0) for name in files], lambda file: _at_once(files[file.path]))
        return
    slots = state.shelf.new_slots([item.run for item in found])
    async with app.change(f"importing {count(len(found), 'run')}", leads_back=False):
        await state.shelf.add(slots)
        for slot, (_, notes, decisions) in zip(slots, found, strict=True):
            await app.records.save_decisions(frozen_scope(slot.key), decisions or {})
            if notes != Notes():
                await app.records.save_notes([frozen_scope(slot.key)], notes)
        if len(given) == len(slots) == 1:
            state.go(**WHOLE_VIEW, view="workbench", run=slots[0].key, case="")
    known = f" Here already: {count(len(given) - len(found), 'run')}." if len(found) < len(given) else ""
    state.notice, state.intake = Notice(f"Imported {count(len(found), 'run')}.{known}"), None


async def _at_once(data: bytes) -> bytes:
    return data


async def open_history(
    app: Context, offered: list[OfferedFile], read: Callable[[OfferedFile], Awaitable[bytes]]
) -> None:
    """Shows many runs over time. Each file is read again when its run is opened."""
    from app.features.history.state import RunFiles
    from workflow.analysis.history import HistoryBuilder

    state, builder, files = app.state, HistoryBuilder(), {file.path: file for file in offered}

    async def work() -> None:
        for done, file in enumerate(offered):
            app.jobs.report(Progress("Reading runs", done, len(offered)))
            builder.add(file.path, await read(file), file.written_at)
        state.run_files = RunFiles(builder.result(), lambda run: read(files[run.file]))
        state.go(**WHOLE_VIEW, view=HISTORY, run="", baseline="", case="", served=False)
        state.intake, app.focus = None, "content"

    await app.jobs.run(work, lambda: ())


async def changed_elsewhere(app: Context, action: events.ChangedElsewhere) -> None:
    """Another tab has written these kinds of record."""
    await app.records.load([kind for kind in action.kinds if kind != "typed"])
    if "run" in action.kinds or "name" in action.kinds:
        await app.state.shelf.refresh()


async def toggle_compared(app: Context, action: events.ToggleCompared) -> None:
    """Takes a frozen run into the comparison, or out of it."""
    left_out = set(app.state.route.without.split()) - {action.key}
    if action.value != "true":
        left_out.add(action.key)
    app.state.go(without=" ".join(sorted(left_out)), page=1)
