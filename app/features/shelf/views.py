"""The six slots."""

from app.core import events
from app.core.state import State
from app.features.compare.state import FROZEN
from app.route import WHOLE_VIEW
from app.storage.shelf import SLOTS, Slot
from app.ui.widgets import badge, button, file_button, link
from workflow.presentation.markup import Html, h
from workflow.reports.wording import breakdown, teaches_stages


def shelf(state: State) -> Html:
    slots = state.shelf.slots
    places = {number: h("li", f"{number} · empty", cls="slot empty") for number in range(1, SLOTS + 1)}
    numbers = state.shelf.numbers
    places |= {numbers[slot.key]: _slot(state, numbers[slot.key], slot) for slot in slots}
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
            can_compare
            and link(
                state.route,
                "Compare side by side",
                {"view": "compare", "among": FROZEN, **WHOLE_VIEW},
                cls="button small",
            ),
            file_button("Import runs", events.ImportRuns(), "import-runs", cls="small", accept=".json", multiple=True),
            cls="row",
        ),
        h("ol", places.values(), cls="slots"),
        cls="card stack tight",
    )


def _slot(state: State, number: int, slot: Slot) -> Html:
    remove = button("×", events.RemoveRun(slot.key), aria_label=f"Remove run {number}", cls="icon")
    if not (run := state.frozen.get(slot.key)):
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
        data_input=events.RenameRun(slot.key).json,
        autocomplete="off",
    )
    changes = {"view": "workbench", "run": slot.key, "case": "", **WHOLE_VIEW}
    opens = link(state.route, h("strong", run.score), changes, aria_label=f"Open run {number}: {run.score}")
    suite = f" · suite {run.suite.name}" if run.suite.name != state.workspace.source.name else ""
    return h(
        "li",
        h("div", name, remove, cls="top"),
        h("p", opens, teaches_stages(run) and f" ✓{run.totals.complete} ◐{run.totals.handled}", title=breakdown(run)),
        h("p", run.description + suite, cls="muted"),
        [badge("warn", hold) for hold in run.holds],
        not state.shelf.is_stored(slot.key) and badge("warn", "not stored"),
        cls="slot open" if slot.key == state.slot else "slot",
        id=f"slot-{slot.key}",
    )
