"""Freezing, naming, removing, exporting and importing runs."""

from app import events
from app.context import Context
from app.noting import frozen_notes, notes_on
from app.shelf import Slot
from app.state import Notice
from workflow.formats.files import Files, check_size
from workflow.presentation.phrases import count, shorten
from workflow.runs.notes import Notes
from workflow.runs.storing import Noted, export_runs, read_runs

_LONGEST_NAME = 120


async def _add(app: Context, slots: list[Slot]) -> None:
    with app.records.reporting_faults():
        await app.state.shelf.add(slots)


async def freeze(app: Context, action: events.Freeze) -> None:
    """Puts the live run on the shelf."""
    state, run = app.state, app.state.run
    if run is None or state.invalid:
        state.notice = Notice("Nothing was frozen, because there is no finished run for these settings.", True)
        return
    [slot] = state.shelf.new_slots([run])
    await _add(app, [slot])
    if (notes := notes_on(state, run)) != Notes():
        await app.records.save_notes([frozen_notes(slot.key)], notes)
    state.notice = Notice(f"Frozen as run {len(state.shelf.slots)}: {run.description}.")


async def rename(app: Context, action: events.RenameRun) -> None:
    """Names a frozen run."""
    with app.records.reporting_faults():
        await app.state.shelf.rename(action.key, action.value.strip()[:_LONGEST_NAME])


async def remove(app: Context, action: events.RemoveRun) -> None:
    """Frees a slot."""
    if slot := await app.state.shelf.remove(action.key):
        title = shorten(slot.run.title) if slot.run else "the damaged run"
        app.state.notice, app.focus = Notice(f"Removed {title}.", undo=lambda: _add(app, [slot])), "undo"


async def export(app: Context, action: events.ExportRuns) -> None:
    """Saves every frozen run, with its notes."""
    state = app.state
    with app.records.reporting_faults():
        await state.shelf.refresh()
    if runs := [Noted(run, notes_on(state, run, slot)) for slot, run in state.shelf.runs.items()]:
        app.host.download("stagecheck-runs.json", "application/json", export_runs(runs))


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
    """Puts all the files' runs on the shelf, or none."""
    found = [item for name, data in files.items() for item in read_runs(name, data)]
    slots = app.state.shelf.new_slots([item.run for item in found])
    await _add(app, slots)
    for slot, (_, notes) in zip(slots, found, strict=True):
        if notes != Notes():
            await app.records.save_notes([frozen_notes(slot.key)], notes)
    app.state.notice = Notice(f"Imported {count(len(found), 'run')}.")


async def changed_elsewhere(app: Context, action: events.ChangedElsewhere) -> None:
    """Another tab has written these kinds of record."""
    await app.records.load([kind for kind in action.kinds if kind != "typed"])
    if "run" in action.kinds or "name" in action.kinds:
        with app.records.reporting_faults():
            await app.state.shelf.refresh()


async def toggle_compared(app: Context, action: events.ToggleCompared) -> None:
    """Takes a frozen run into the comparison, or out of it."""
    left_out = set(app.state.route.without.split()) - {action.key}
    if action.value != "true":
        left_out.add(action.key)
    app.state.go(without=" ".join(sorted(left_out)), page=1)
