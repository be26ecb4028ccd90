"""Where reviewed answers become cases."""

from app.state import State

NEW = "new"


def targets(state: State) -> dict[str, str]:
    """The user's other suites by key, and a new one."""
    others = {key: name for key, name in state.suites.items() if key != state.workspace.key or state.slot}
    return others | {NEW: "A new suite"}


def target(state: State) -> str:
    """The one that was chosen last."""
    chosen = state.typed.get(f"{state.own_form('suite')}/target", NEW)
    return chosen if chosen in targets(state) else NEW
