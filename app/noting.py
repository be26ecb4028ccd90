"""Where notes are kept. The live run's belong to its suite, so that a new score does not take them away.

A frozen run takes a copy, which later changes to the suite's notes leave alone.
"""

from app.state import State, frozen_scope
from workflow.runs.notes import Notes
from workflow.runs.run import Run


def suite_notes(key: str) -> str:
    """The key of a suite's notes."""
    return f"suite:{key}"


def notes_on(state: State, run: Run, slot: str = "") -> Notes:
    """The notes on a frozen run or, without a slot, on the live one."""
    # Version 1.0 kept notes under a run's digest. Those still show on that run.
    keys = [frozen_scope(slot), run.digest] if slot else [run.digest, suite_notes(state.workspace.key)]
    return next((state.notes[key] for key in keys if key in state.notes), Notes())


def keys_to_write(state: State, run: Run, slot: str = "") -> list[str]:
    """Where a change to those notes goes. While the live run is the very one that was frozen, they share it."""
    if slot:
        return [frozen_scope(slot)]
    keys = [suite_notes(state.workspace.key)]
    if run.digest in state.notes:
        keys.append(run.digest)
    for own_slot, frozen in state.shelf.runs.items():
        if frozen.digest == run.digest and notes_on(state, frozen, own_slot) == notes_on(state, run):
            keys.append(frozen_scope(own_slot))
    return keys
