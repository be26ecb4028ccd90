"""Freezing, naming, removing, exporting and importing runs."""

from msgspec.structs import replace

from app.actions.running import show
from app.controller import App
from app.host import Event
from app.shelf import Slot
from app.state import Notice
from workflow.formats.files import check_size
from workflow.presentation.phrases import count, shorten
from workflow.runs.notes import PROMPTS, Notes
from workflow.runs.storing import Noted, export_runs, read_runs

_LONGEST_NAME = 120


async def _add(app: App, slots: list[Slot]) -> None:
    with app.records.reporting_faults():
        await app.state.shelf.add(slots)
    app.state.audit = None


async def freeze(app: App, event: Event) -> None:
    state = app.state
    if state.run is None or state.invalid:
        state.notice = Notice("Nothing was frozen, because there is no finished run for these settings.", True)
        return
    await _add(app, state.shelf.new_slots([state.run]))
    state.notice = Notice(f"Frozen as run {len(state.shelf.slots)}: {state.run.description}.")


async def rename(app: App, event: Event) -> None:
    with app.records.reporting_faults():
        await app.state.shelf.rename(event.arg, event.value.strip()[:_LONGEST_NAME])


async def remove(app: App, event: Event) -> None:
    if slot := await app.state.shelf.remove(event.arg):
        title = shorten(slot.run.title) if slot.run else "the damaged run"
        app.state.notice = Notice(f"Removed {title}.", undo=lambda: _add(app, [slot]))
        app.state.audit, app.focus = None, "undo"


async def export(app: App, event: Event) -> None:
    state = app.state
    with app.records.reporting_faults():
        await state.shelf.refresh()
    if runs := [Noted(run, state.notes.get(run.digest, Notes())) for run in state.shelf.runs.values()]:
        app.host.download("stagecheck-runs.json", "application/json", export_runs(runs))


async def save_damaged(app: App, event: Event) -> None:
    for slot in app.state.shelf.slots:
        if slot.key == event.arg:
            app.host.download("stagecheck-unreadable-run.json", "application/json", slot.data)


async def import_files(app: App, event: Event) -> None:
    for file in event.files:
        check_size(file.path, file.size)
    await import_runs(app, {file.path: await app.host.read_file(file) for file in event.files})


async def import_runs(app: App, files: dict[str, bytes]) -> None:
    state = app.state
    found = [item for name, data in files.items() for item in read_runs(name, data)]
    await _add(app, state.shelf.new_slots([item.run for item in found]))
    for run, notes in (item for item in found if item.notes != Notes()):
        state.notes[run.digest] = _merged(state.notes.get(run.digest, Notes()), notes)
        await app.records.save("notes", {run.digest: state.notes[run.digest]})
    state.notice = Notice(f"Imported {count(len(found), 'run')}.")


def _merged(own: Notes, imported: Notes) -> Notes:
    texts = {
        name: "\n\n".join(filter(None, dict.fromkeys([getattr(own, name), getattr(imported, name)])))
        for name in PROMPTS
    }
    return replace(imported if own.block_on is None else own, **texts)


async def changed_elsewhere(app: App, event: Event) -> None:
    """Another tab has written these kinds of record."""
    kinds = event.arg.split()
    await app.records.load([kind for kind in kinds if kind != "typed"])
    if "review" in kinds:
        show(app, app.state.unreviewed)
    if "run" in kinds or "name" in kinds:
        with app.records.reporting_faults():
            await app.state.shelf.refresh()


async def toggle_compared(app: App, event: Event) -> None:
    left_out = set(app.state.route.without.split()) - {event.name}
    app.state.go(without=" ".join(sorted(left_out if event.value == "true" else left_out | {event.name})), page=1)
