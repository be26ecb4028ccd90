"""Where notes are kept. They belong to a suite, so that a new score does not take them away."""

from app.state import State
from workflow.runs.run import Run


def suite_notes(key: str) -> str:
    """The key of a suite's notes."""
    return f"suite:{key}"


def imported_notes(slot: str) -> str:
    """The key of the notes on a frozen run whose suite is not known."""
    return f"run:{slot}"


def keys_of_notes(state: State, run: Run, slot: str = "") -> list[str]:
    """Where the notes on a frozen run or, without a slot, the live one are written. They are read from the first."""
    suite = state.suite_of_run.get(slot) if slot else state.workspace.key
    own = suite_notes(suite) if suite else imported_notes(slot)
    # Format 1 kept notes under a run's digest. Those still show on that run.
    return [run.digest, own] if run.digest in state.notes and not (slot and own in state.notes) else [own]
