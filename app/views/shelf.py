"""The six slots."""

from app import events
from app.shelf import SLOTS, Slot
from app.state import State
from app.views.widgets import badge, button, file_button, view_link
from workflow.presentation.markup import Html, h


def shelf(state: State) -> Html:
    slots = state.shelf.slots
    empty = [h("li", f"{number} · empty", cls="slot empty") for number in range(len(slots) + 1, SLOTS + 1)]
    can_compare = len(state.shelf.runs) > 1 and state.route.view != "compare"
    return h(
        "section",
        h(
            "div",
            h("h2", "Frozen runs"),
            h(
                "p",
                f"{len(slots)} of {SLOTS}" if len(slots) > 1 else "Freeze two or more to compare them.",
                cls="muted grow",
            ),
            can_compare and view_link(state.route, "Compare side by side", "compare", cls="button small"),
            file_button("Import runs", events.ImportRuns(), "import-runs", cls="small", accept=".json", multiple=True),
            cls="row",
        ),
        h("ol", (_slot(number, slot) for number, slot in enumerate(slots, 1)), empty, cls="slots"),
        cls="card stack tight",
    )


def _slot(number: int, slot: Slot) -> Html:
    remove = button("×", events.RemoveRun(slot.key), aria_label=f"Remove run {number}", cls="icon")
    if not (run := slot.run):
        save = button("Save as it is", events.SaveDamaged(slot.key), cls="small")
        return h(
            "li",
            h("div", badge("fault", "unreadable"), remove, cls="top"),
            h("p", slot.damage, cls="muted"),
            save,
            cls="slot",
            id=f"slot-{slot.key}",
        )
    name = h(
        "input",
        value=run.name,
        placeholder=f"Run {number}",
        aria_label=f"Name of run {number}",
        id=f"name-{slot.key}",
        data_change=events.RenameRun(slot.key).json,
        autocomplete="off",
    )
    description = f"{run.description} · {run.suite.name}"
    return h(
        "li",
        h("div", name, remove, cls="top"),
        h("p", h("strong", run.score), f" ✓{run.totals.complete} ◐{run.totals.handled}", title=run.breakdown),
        h("p", description, cls="muted clip", title=description),
        not slot.is_stored and badge("warn", "not stored"),
        cls="slot",
        id=f"slot-{slot.key}",
    )
