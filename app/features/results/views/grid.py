"""The cases, one row each: the nine by stage, and any others by what was expected, what came, and why."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module

from app.core import events
from app.core.state import State
from app.features.results.state import OUTCOMES, findings_in, is_unchecked, listed
from app.features.results.views.verdicts import marked_answer, outcome_badge, reason
from app.ui.widgets import PAGE_SIZE, callout, case_link, muted, paged, prose, route_choice, symbol, text_field
from workflow.analysis.diagnosis.stages import NOT_RECORDED, Glance, at_a_glance
from workflow.formats.columns.faulty_rows import FLAGGED
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import shorten
from workflow.reports.wording import expected_of, teaches_stages, went_wrong_anyway
from workflow.runs.breakdowns import cases_by_group
from workflow.runs.run import CaseResult, Run
from workflow.trace.trace import STAGES

_LEVEL_WORDS = {"fault": "went wrong: ", "warn": "warning: "}
_LEGEND = "✕ where it went wrong · ! a fault that did not fail the case · ★ passed, although a stage went wrong"
_MOST_GROUPS = 200
# Where nothing expected is longer, its column is narrow.
_BRIEF = 24
Cells = Callable[[CaseResult], Child]


def grid(state: State, run: Run) -> Html:
    route, cases = state.route, listed(state, run)
    names = [case.id for case in cases]
    position = names.index(route.case) if route.case in names else None
    if route.edit and position is not None:  # Its outcome may change with each keystroke, but its place must not.
        cases, position = [cases[position], *cases[:position], *cases[position + 1 :]], 0
    shown, pager = paged(route, cases, position)
    kind, header, cells = _stage_columns(shown) if teaches_stages(run) else _answer_columns(state, run, shown)
    rows = []
    for case in shown:
        rows.append(_row(state, run, case, cells))
        if case.id == route.case:
            pane = import_module("app.features.results.views.case").open_case(state, run, case, names)
            rows.append(h("tr", h("td", pane, colspan=len(header) + 2), cls="pane", id="pane"))
    head = h("thead", h("tr", (h("th", name, scope="col") for name in ["Case", *header, "Outcome"])))
    table = h("table", head, h("tbody", rows), cls=f"grid {kind}{' split' * (position is not None)}", id="cases")
    warnings = [warning for warning in run.warnings if not warning.startswith(FLAGGED)]  # Those are in their rows.
    return join(
        table,
        not cases and muted("No case fits this filter."),
        pager,
        kind == "stages" and position is None and muted(_LEGEND),
        bool(warnings) and callout(h("p", prose(warning)) for warning in warnings[:5]),
    )


def _row(state: State, run: Run, case: CaseResult, cells: Cells) -> Html:
    label = [h("strong", shorten(case.id, 28)), " ", h("span", shorten(case.question, 120))]
    star = case.is_recovered and h("span", "★", cls="star", role="img", aria_label="despite a fault")
    if star and not teaches_stages(run):  # There is no legend here.
        star = muted(f"but {went_wrong_anyway(case)}")
    is_decided = any(verdict.decided_by for verdict in case.checks)
    notes = is_decided and muted("by a person"), case.provisional and muted("provisional")
    return h(
        "tr",
        h("th", case_link(state.route, case.id, label), scope="row"),
        cells(case),
        h("td", outcome_badge(run, case), star, notes),
        cls="open" if case.id == state.route.case else None,
    )


def _stage_columns(shown: Sequence[CaseResult]) -> tuple[str, list[str], Cells]:
    glances = {case.id: dict(zip(STAGES, at_a_glance(case), strict=True)) for case in shown}
    stages = [stage for stage in STAGES if any(by_stage[stage] != NOT_RECORDED for by_stage in glances.values())]

    def cells(case: CaseResult) -> Child:
        return [_stage_cell(stage, glances[case.id][stage]) for stage in stages]

    return "stages", [stage.title() for stage in stages], cells


def _answer_columns(state: State, run: Run, shown: Sequence[CaseResult]) -> tuple[str, list[str], Cells]:
    """A column with nothing in it is left out."""
    columns: dict[str, dict[str, Child]] = {
        "Expected": {case.id: shorten("; ".join(expected_of(case)), 140) for case in shown},
        "Answer": {case.id: marked_answer(case, 300 if is_unchecked(run) else 160) for case in shown},
        "Why": {} if is_unchecked(run) else _reasons(state, run, shown),
    }
    header = [name for name, column in columns.items() if any(column.values())]

    def cells(case: CaseResult) -> Child:
        return [h("td", columns[name].get(case.id), data_label=name) for name in header]

    is_brief = all(len(str(expected)) <= _BRIEF for expected in columns["Expected"].values())
    return "answers brief" if is_brief else "answers", header, cells


def _reasons(state: State, run: Run, shown: Sequence[CaseResult]) -> dict[str, Child]:
    """A reason that is not about the answer is given once, however many cases share it."""
    findings, reasons = findings_in(state, run), dict[str, Child]()
    first_with: dict[str, str] = {}
    for case in shown:
        if not (finding := findings.get(case.id)):
            continue
        is_shared = case.outcome == "ungraded" or case.trace.answer.is_broken
        first = first_with.setdefault(finding.why, case.id) if is_shared else case.id
        why = reason(shorten(finding.why, 200)) if first == case.id else muted(f"As in case {shorten(first, 28)}.")
        stage = (
            f"{finding.stage.title()}: " if case.outcome == "failed" else f"May be wrong at {finding.stage.title()}. "
        )
        reasons[case.id] = [finding.stage and h("strong", stage, cls=f"sign-{case.outcome}"), why]
    return reasons


def filters(state: State, run: Run) -> Html:
    """Only what would find a case is offered."""
    route = state.route
    outcomes = {
        name: label for name, (label, keeps) in OUTCOMES.items() if name == route.show or any(map(keeps, run.cases))
    }
    if not teaches_stages(run):
        outcomes = {name: label for name, label in outcomes.items() if name != "complete" or name == route.show}
        outcomes |= {"handled": "Rightly declined"} if "handled" in outcomes else {}
    shows_stages = teaches_stages(run)  # Elsewhere, each cause under the score is a filter.
    groups = {"": "Any group"} | {name: shorten(name, 30) for name in list(cases_by_group(run.cases))[:_MOST_GROUPS]}
    stages = {"": "Any stage"} | {stage: stage.title() for stage in STAGES}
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
