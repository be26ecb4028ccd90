"""Freezing, naming, removing, exporting and importing runs."""

import json
import time
from collections.abc import Sequence

from app.core import events
from app.core.context import Context
from app.core.state import Notice, State, frozen_scope
from app.features.decide.state import notes_on, price_rows
from app.features.history.actions import open_history
from app.host import OfferedFile
from app.route import HISTORY, WHOLE_VIEW
from app.storage.shelf import SLOTS
from workflow.formats.files import Files, check_size
from workflow.presentation.phrases import count, shorten
from workflow.runs.review import Reviews, apply_reviews, keys_in_force
from workflow.runs.run import PROMPTS, Notes, Run
from workflow.runs.storage import Noted, export_runs, read_runs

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
        if prices := price_rows(state)[:-1]:
            await app.records.remember(f"prices {frozen_scope(slot.key)}", {"given": json.dumps(prices)})
    state.notice = Notice(f"Frozen as run {state.shelf.numbers[slot.key]}: {run.description}.")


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
    """Saves every frozen run with its notes and decisions, and last the run on screen if it is none of those."""
    state = app.state
    await state.shelf.refresh()
    runs = [
        Noted(
            run,
            notes_on(state, state.shelf.runs[slot], slot),
            _later(state, run) | state.decisions.get(frozen_scope(slot), {}),
        )
        for slot, run in state.frozen.items()
        if slot in state.shelf.runs
    ]
    for key, noted in zip(state.shelf.runs, runs, strict=True):
        await _note_exchanged(app, key, noted)
    shown = state.run if state.slot not in state.shelf.runs else None
    extra = [Noted(shown, notes_on(state, state.unreviewed or shown, state.slot))] if shown else []
    extra = [new for new in extra if not any(_covers(old, new) for old in runs)]
    told = [count(len(runs), "frozen run")] * bool(runs) + [f"the run on screen ({new.run.score})" for new in extra]
    if len(runs) == SLOTS and extra:  # An export has to fit the shelf, or it could not be imported.
        app.host.download("stagecheck-run-on-screen.json", "application/json", export_runs([extra.pop()]))
        told[-1] += ", in a file of its own"
    if runs or extra:
        app.host.download("stagecheck-runs.json", "application/json", export_runs([*runs, *extra]))
        later = " A frozen run keeps its score. Your later decisions on its answers are saved beside it."
        state.notice = Notice(
            f"Exported {' and '.join(told)}.{later * any(_later(state, noted.run) for noted in runs)}"
        )


def _covers(frozen: Noted, shown: Noted) -> bool:
    return frozen.run.digest == shown.run.digest and shown.notes in (frozen.notes, Notes())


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
    """Puts all the files' runs on the shelf, or none. A copy of one that is there adds what was written about it."""
    state = app.state
    await state.shelf.refresh()
    given = [item for name, data in files.items() for item in read_runs(name, data)]
    found, copies = _new_and_known(state, given)
    # Runs that the command made need no slot. An export's notes would be left behind.
    are_plain = all(b'"runs"' not in data[:400] for data in files.values())
    joins_history = state.route.view == HISTORY and state.run_files is not None
    if joins_history or (are_plain and len(found) > SLOTS - len(state.shelf.slots)):
        offered = [OfferedFile(0, name, len(data), time.time()) for name, data in files.items()]
        await open_history(app, offered, lambda file: _at_once(files[file.path]))
        return
    slots = state.shelf.new_slots([item.run for item in found])
    async with app.change(f"importing {count(len(given), 'run')}", leads_back=False):
        await state.shelf.add(slots)
        for slot, item in zip(slots, found, strict=True):
            await _take_writing(app, slot.key, item)
        updated = [await _take_writing(app, key, item) for key, item in copies.items()]
        if len(given) == len(slots) == 1:
            state.go(**WHOLE_VIEW, view="workbench", run=slots[0].key, case="")
    known = f" Here already: {count(len(copies), 'run')}." if copies else ""
    known += " The file's names, notes and decisions were taken." * any(updated)
    if rescored := [slot.key for slot in slots if slot.run and state.frozen[slot.key].score != slot.run.score]:
        known += (
            f" Decisions made after freezing are applied, which changes the score of {count(len(rescored), 'run')}."
        )
    state.notice, state.intake = Notice(f"Imported {count(len(found), 'run')}.{known}", offers_undo=any(updated)), None


def _new_and_known(state: State, given: Sequence[Noted]) -> tuple[list[Noted], dict[str, Noted]]:
    """Those that are not on the shelf, and the others by their slot."""
    found, copies = list(given), dict[str, Noted]()
    # Runs of the same thing share a digest, but hardly their time. A review changes the digest, and not the time.
    for needs_digest in (True, False):
        for key, stored in state.shelf.runs.items():
            digests = stored.digest, state.frozen[key].digest
            same = (item for item in found if _when(item.run) == _when(stored))
            item = next(
                (item for item in same if item.run.digest in digests or (item.decisions and not needs_digest)), None
            )
            if item and key not in copies:
                copies[key] = item
                found = [other for other in found if other is not item]
    return found, copies


def _when(run: Run) -> object:
    return run.measured_ms, run.made_at, run.suite.fingerprint


def _writing(name: str, notes: Notes) -> dict[str, str]:
    texts = {field: getattr(notes, field) for field in PROMPTS}
    return texts | {"name": name, "block_on": "" if notes.block_on is None else json.dumps(notes.block_on)}


async def _note_exchanged(app: Context, key: str, item: Noted) -> None:
    """What a file said of this run, so that the next one can be told from it."""
    await app.records.remember(f"exchanged {frozen_scope(key)}", _writing(item.run.name, item.notes))


async def _take_writing(app: Context, key: str, item: Noted) -> bool:
    """Takes whatever of the file's name, notes and decisions is newer than a frozen run's own. True if any was."""
    state, scope = app.state, frozen_scope(key)
    own = _writing(state.shelf.runs[key].name, state.notes.get(scope, Notes()))
    known = state.form(f"exchanged {scope}", dict.fromkeys(own, ""))
    merged = dict(own)
    for field, text in _writing(item.run.name, item.notes).items():
        if text in ("", known[field]):
            continue
        has_both_changed = field in PROMPTS and own[field] != known[field] and own[field] not in text
        if not has_both_changed:
            merged[field] = text
        elif text not in own[field]:
            merged[field] = f"{own[field]}\n\n{text}"
    own_decisions = state.decisions.get(scope, {})
    decisions = {**(item.decisions or {}), **own_decisions}
    if merged != own:
        blocking = json.loads(merged["block_on"] or "null")
        await app.records.save_notes([scope], Notes(blocking, **{field: merged[field] for field in PROMPTS}))
        await state.shelf.rename(key, merged["name"])
    await app.records.save_decisions(scope, decisions)
    await _note_exchanged(app, key, item)
    return merged != own or decisions != own_decisions


async def _at_once(data: bytes) -> bytes:
    return data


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
