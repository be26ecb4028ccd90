"""The reviewed answers, each with the button that makes it a case."""

from app import events
from app.promoting import target, targets
from app.state import State
from app.views.widgets import badge, button, card, field, muted, select, table
from workflow.presentation.markup import Child, Html
from workflow.presentation.phrases import shorten
from workflow.runs.run import Run
from workflow.runs.sampling import is_decided

_LISTED = 50


def offer(state: State, run: Run) -> Html | None:
    """Nothing until an answer is decided. Those nearest to the one on screen come first."""
    here = next((position for position, case in enumerate(run.cases) if case.id == state.route.case), 0)
    decided = [(abs(position - here), case) for position, case in enumerate(run.cases) if is_decided(case)]
    if not decided:
        return None
    rows: list[list[Child]] = []
    for _, case in sorted(decided, key=lambda own: own[0])[:_LISTED]:
        make = button("Make it a case", events.MakeCase(case.id), cls="small", aria_label=f"Make it a case: {case.id}")
        rows.append([case.id, shorten(case.question, 120), badge(case.outcome), make])
    chooses = events.Remember(state.own_form("suite")).json
    choice = select(targets(state), target(state), id="target", name="target", data_input=chooses)
    return card(
        "Turn a reviewed answer into a case",
        muted("A passed answer becomes the reference, with its calls. A failed one becomes a rubric, with your note."),
        field("target", "Add it to", choice),
        table("Reviewed answers", ["Row", "Question", "Decision", "Action"], rows),
    )
