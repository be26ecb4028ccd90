"""The sweep over settings, and the audit of the suite's own checks."""

from itertools import groupby

from app.core import events
from app.core.state import State
from app.features.results.views.main import no_run
from app.route import query
from app.ui.charts import sweep_plot
from app.ui.widgets import bullets, button, card, link, muted, paged, prose, table
from workflow.analysis.audit.weaknesses import Weakness
from workflow.analysis.diagnosis.sweep import FIGURES, Point, figures
from workflow.pipeline.settings import WORKFLOW_SETTINGS, summarise
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count
from workflow.workspace.answer_sets import WORKFLOW

_HEADER = ["Settings", *FIGURES.values(), "Use"]


def main(state: State) -> Html:
    suite = state.workspace.suite
    if not suite or not suite.cases:
        return no_run(state)
    return join(WORKFLOW in state.workspace.candidates and _sweep(state), _audit(state))


def _row(point: Point) -> list[Child]:
    changes = {name: getattr(point.settings, name) for name in WORKFLOW_SETTINGS}
    apply = button("Apply", events.Go(query(changes | {"view": "workbench", "candidate": WORKFLOW})), cls="small")
    return [summarise(point.settings), *figures(point.totals), apply]


def _sweep(state: State) -> Html:
    about = muted("The built-in workflow under every combination of settings, on the dev cases. It uses no slot.")
    if state.candidate != WORKFLOW:
        switch = link(state.route, "Switch to the built-in workflow", {"candidate": WORKFLOW}, cls="button small")
        who = state.workspace.candidates[state.candidate]
        return card(
            "Sweep",
            h("p", f"A sweep tries the built-in workflow's settings, which have no bearing on “{who}”. ", switch),
        )
    if (sweep := state.sweep.value) is None:
        return card(
            "Sweep",
            about,
            h("p", button("Run the sweep", events.RunSweep(), cls="primary", disabled=bool(state.progress))),
        )
    points = sorted(
        sweep.points, key=lambda point: (point.totals.assumed_ms, -point.totals.passed, len(summarise(point.settings)))
    )
    # Of undominated settings that give the very same totals, the plainest stands for the rest.
    front = {point.totals: point for point in reversed(points) if point.undominated}
    references = [[reference.name, *figures(reference.totals), "reference"] for reference in sweep.references]
    return card(
        "Sweep",
        about,
        sweep_plot(sweep),
        h("h3", "Undominated: nothing passes as many for less work, or more for as little"),
        table("Undominated settings", _HEADER, [*map(_row, reversed(front.values())), *references]),
        h(
            "details",
            h("summary", f"All {len(points)} combinations"),
            table("All combinations", _HEADER, map(_row, points)),
        ),
        muted("The best of many tries flatters itself. Confirm it on held-out cases."),
    )


def _audit(state: State) -> Html:
    about = muted(
        "Each case's checks are tried on wrong answers built from it. Stopping these few does not prove a check sound. "
        "Frozen runs of this suite show which checks never fail."
    )
    findings = state.audit.value
    if findings is None or state.workspace.suite is None:
        return card(
            "Audit: test the test",
            about,
            h("p", button("Run the audit", events.RunAudit(), cls="primary", disabled=bool(state.progress))),
        )
    positions = {case.task.id: position for position, case in enumerate(state.workspace.suite.cases)}

    def line(weakness: Weakness) -> Child:
        hint = weakness.must_not_say
        add = hint and button(
            f"Add “{hint}” to must_not_say", events.AddMustNotSay(positions[weakness.id], hint), cls="small"
        )
        return [h("strong", f"{weakness.id}: "), prose(weakness.message), " ", add]

    shown, pager = paged(state.route, findings)
    groups = (
        [h("h3", prose(cause)), bullets(map(line, group))]
        for cause, group in groupby(shown, lambda weakness: weakness.cause)
    )
    return card("Audit: test the test", about, h("p", f"{count(len(findings), 'finding')}."), groups, pager)
