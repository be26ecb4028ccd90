"""The cases, one row each: by stage where the stages are known, and by answer where they are not."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module

from app.core import events
from app.core.state import State
from app.features.results.state import OUTCOMES, is_about_calls, is_unchecked, listed
from app.features.results.views.score import caveats
from app.ui.widgets import PAGE_SIZE, badge, case_link, muted, paged, route_choice, symbol, text_field
from workflow.analysis.diagnosis.stages import NOT_RECORDED, Glance, at_a_glance
from workflow.presentation.markup import Child, Html, h, join, with_code
from workflow.presentation.phrases import shorten
from workflow.runs.breakdowns import cases_by_group
from workflow.runs.run import CaseResult, Run
from workflow.trace.trace import STAGES

_LEVEL_WORDS = {"fault": "went wrong: ", "warn": "warning: "}
_LEGEND = (
    "✕ where it went wrong · ! a fault that did not fail the case · ★ not failed despite a missed source or a tool "
    "failure: learn from these"
)
_MOST_GROUPS = 200
Cells = Callable[[CaseResult], Child]


def grid(state: State, run: Run) -> Html:
    route, cases = state.route, listed(state.route, run)
    names = [case.id for case in cases]
    position = names.index(route.case) if route.case in names else None
    if route.edit and position is not None:  # Its outcome may change with each keystroke, but its place must not.
        cases, position = [cases[position], *cases[:position], *cases[position + 1 :]], 0
    shown, pager = paged(route, cases, position)
    kind, header, cells = _columns(run, shown)
    rows, is_log = [], is_unchecked(run)
    for case in shown:
        rows.append(_row(state, case, cells, is_log))
        if case.id == route.case:
            pane = import_module("app.features.results.views.case").open_case(state, run, case, names)
            rows.append(h("tr", h("td", pane, colspan=len(header) + 2), cls="pane", id="pane"))
    head = h("thead", h("tr", (h("th", name, scope="col") for name in ["Case", *header, "Outcome"])))
    table = h("table", head, h("tbody", rows), cls=f"grid {kind}{' split' * (position is not None)}", id="cases")
    return join(
        table,
        not cases and muted("No case fits this filter."),
        pager,
        h("div", kind == "stages" and position is None and muted(_LEGEND), caveats(run), cls="legend"),
    )


def _row(state: State, case: CaseResult, cells: Cells, is_log: bool) -> Html:
    label = [h("strong", shorten(case.id, 28)), " ", h("span", shorten(case.question, 120))]
    star = case.is_recovered and h("span", "★", cls="star", role="img", aria_label="despite a fault")
    is_decided = any(verdict.decided_by for verdict in case.checks)
    outcome = badge(case.outcome)
    if case.is_flagged:
        outcome = badge("ungraded", "to review") if is_log else badge("flagged")
    return h(
        "tr",
        h("th", case_link(state.route, case.id, label), scope="row"),
        cells(case),
        h("td", outcome, star, is_decided and muted("by a person"), case.provisional and muted("provisional")),
        cls="open" if case.id == state.route.case else None,
    )


def _columns(run: Run, shown: Sequence[CaseResult]) -> tuple[str, list[str], Cells]:
    is_log = is_unchecked(run)
    if run.meaning is not None and not run.has_stages and (is_log or not is_about_calls(run)):
        return "answers measured", ["Answer", "Meaning", "Stage"], lambda case: _measured_cells(run, case, is_log)
    if is_log:
        return "answers", ["Answer"], lambda case: h("td", shorten(case.trace.answer.text or "", 300))
    if not run.has_stages and any(case.trace.answer.tools is not None for case in shown):
        return "answers acting", ["Answer", "Why", "Stage"], lambda case: _acting_cells(run, case)
    if not run.has_stages:
        return "answers", ["Answer", "Why"], _answer_cells
    glances = {case.id: dict(zip(STAGES, at_a_glance(case), strict=True)) for case in shown}
    stages = [stage for stage in STAGES if any(by_stage[stage] != NOT_RECORDED for by_stage in glances.values())]

    def cells(case: CaseResult) -> Child:
        return [_stage_cell(stage, glances[case.id][stage]) for stage in stages]

    return "stages", [stage.title() for stage in stages], cells


def filters(state: State, run: Run) -> Html:
    """Only what would find a case is offered."""
    route = state.route
    outcomes = {
        name: label for name, (label, keeps) in OUTCOMES.items() if name == route.show or any(map(keeps, run.cases))
    }
    shows_stages = run.has_stages or any(case.trace.retrieve or case.trace.answer.tools for case in run.cases)
    offered = [stage for stage in STAGES if run.has_stages or stage not in ("extract", "check")]
    groups = {"": "Any group"} | {name: shorten(name, 30) for name in list(cases_by_group(run.cases))[:_MOST_GROUPS]}
    stages = {"": "Any stage"} | {stage: stage.title() for stage in offered}
    return h(
        "div",
        route_choice("show", "Show", outcomes, route.show, "bare"),
        bool(route.stage or shows_stages) and route_choice("stage", "Stage at fault", stages, route.stage, "bare"),
        len(groups) > 1 and route_choice("group", "Group", groups, route.group, "bare"),
        (len(run.cases) > PAGE_SIZE // 2 or bool(route.search))
        and text_field(
            "search",
            "Search",
            route.search,
            cls="bare",
            type="search",
            placeholder="Search",
            data_input=events.Choose().json,
        ),
        cls="row filters",
    )


@lru_cache(maxsize=512)
def _stage_cell(stage: str, glance: Glance) -> Html:
    spoken = glance.level in _LEVEL_WORDS and h("span", _LEVEL_WORDS[glance.level], cls="unseen")
    cell = h("span", symbol(glance.level), spoken, glance.text, cls=f"cell {glance.level}")
    return h("td", cell, data_label=stage.title())


def _answer_cells(case: CaseResult) -> Html:
    from app.features.results.views.verdicts import marked_answer, reason

    return join(h("td", marked_answer(case, 200)), h("td", reason(shorten(case.objections, 200))))


def _acting_cells(run: Run, case: CaseResult) -> Html:
    from app.features.grading.views.measures import cause_cell

    return join(_answer_cells(case), cause_cell(run, case))


def _measured_cells(run: Run, case: CaseResult, is_log: bool) -> Html:
    from app.features.grading.views.measures import cause_cell, measures_cell
    from app.features.results.views.verdicts import marked_answer

    why = h("td", with_code(shorten(case.objections, 120))) if case.is_flagged and not is_log else cause_cell(run, case)
    return join(h("td", marked_answer(case, 140)), measures_cell(case), why)
