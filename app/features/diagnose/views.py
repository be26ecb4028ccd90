"""The sweep over settings, and the audit of the suite's own checks."""

from itertools import groupby

from app.core import events
from app.core.state import State
from app.features.generate.state import untouched
from app.features.results.views.main import no_run
from app.features.variants.state import can_vary, runs_of
from app.features.variants.views import variants
from app.route import GENERATE, query
from app.ui.charts import sweep_plot
from app.ui.widgets import bullets, button, card, folded, link, muted, paged, prose, table, view_link
from workflow.analysis.audit.weaknesses import HEADINGS, Weakness
from workflow.analysis.diagnosis.sweep import FIGURES, Point, best_for_their_cost, figures
from workflow.pipeline.settings import WORKFLOW_SETTINGS, summarise
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.suite.suite import Suite
from workflow.workspace.answer_sets import WORKFLOW

_HEADER = ["Settings", *FIGURES.values(), "Use"]


def main(state: State) -> Html:
    suite = state.workspace.suite
    if not suite or not suite.cases:
        return no_run(state)
    first = [variants(state), _sweep(state) if state.candidate == WORKFLOW else None]
    return join(first if runs_of(state) else first[::-1], _audit(state), _coverage(state, suite), _other_sweep(state))


def _apply(point: Point, label: str, cls: str) -> Html:
    changes = {name: getattr(point.settings, name) for name in WORKFLOW_SETTINGS}
    return button(label, events.Go(query(changes | {"view": "workbench", "candidate": WORKFLOW, "run": ""})), cls=cls)


def _row(point: Point) -> list[Child]:
    return [summarise(point.settings), *figures(point.totals), _apply(point, "Apply", "small")]


def _coverage(state: State, suite: Suite) -> Html | None:
    if state.audit.value is None or not (names := untouched(state, suite)):
        return None
    writes = view_link(state.route, "Write cases for them", GENERATE, cls="button small")
    return card(f"No case is about {count(len(names), 'document')}", h("p", some(names, 20)), h("p", writes))


def _other_sweep(state: State) -> Html | None:
    if can_vary(state) or WORKFLOW not in state.workspace.candidates:
        return None
    switch = link(state.route, "Switch to the built-in workflow", {"candidate": WORKFLOW}, cls="button small")
    who = state.workspace.candidates[state.candidate]
    return card(
        "Sweep", h("p", f"A sweep tries the built-in workflow's settings, which have no bearing on “{who}”. ", switch)
    )


def _sweep(state: State) -> Html:
    if (sweep := state.sweep.value) is None:
        start = button("Run the sweep", events.RunSweep(), cls="primary", disabled=bool(state.progress))
        return card("Which settings are best?", h("p", "A sweep tries every combination of them."), h("p", start))
    points = sorted(sweep.points, key=lambda point: (point.totals.assumed_ms, -point.totals.passed))
    best = best_for_their_cost(sweep)
    totals = best[0].totals
    heading = h(
        "h2", h("strong", f"{totals.passed} of {totals.cases}"), f" at best, with {summarise(best[0].settings)}"
    )
    references = [[reference.name, *figures(reference.totals), ""] for reference in sweep.references]
    return card(
        None,
        h("div", heading, _apply(best[0], "Apply the best", "primary"), cls="score"),
        muted(f"The best of {len(points)} tries flatters itself. Confirm it on held-out cases."),
        table("Best for its cost", ["Best for its cost", *_HEADER[1:]], [*map(_row, best), *references]),
        sweep_plot(sweep),
        folded(f"All {len(points)} combinations", table("All combinations", _HEADER, map(_row, points))),
        aria_label="Sweep",
    )


def _audit(state: State) -> Html:
    title, findings, suite = "Would a wrong answer pass?", state.audit.value, state.workspace.suite
    if findings is None or suite is None:
        start = button("Run the audit", events.RunAudit(), cls="primary", disabled=bool(state.progress))
        return card(title, h("p", "An audit tries each case's checks on wrong answers."), h("p", start))
    if not findings:
        return card(title, h("p", "None of the few that were tried. That does not prove the checks sound."))
    positions = {case.task.id: position for position, case in enumerate(suite.cases)}

    def line(weakness: Weakness) -> Child:
        position, term = positions[weakness.id], weakness.must_not_say
        opens = {"view": "suite", "edit": f"case:{position}", "run": "", "page": 1}
        question = link(state.route, f"{weakness.id}: {shorten(suite.cases[position].task.question, 120)}", opens)
        add = term and button(f"Forbid “{term}”", events.AddMustNotSay(position, term), cls="small")
        return [question, h("p", prose(weakness.message), " ", add or prose(weakness.cure))]

    shown, pager = paged(state.route, findings)
    groups = (
        [h("h3", prose(cause.removeprefix(f"{HEADINGS['weak_check']}. "))), bullets(map(line, group))]
        for cause, group in groupby(shown, lambda weakness: weakness.cause)
    )
    cases = count(len({finding.id for finding in findings}), "case")
    return card(title, h("p", f"The audit has {count(len(findings), 'finding')}, in {cases}."), groups, pager)
