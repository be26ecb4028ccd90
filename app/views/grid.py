"""The cases, one row each: by stage where the stages are known, and by answer where they are not."""

from collections.abc import Callable
from functools import lru_cache

from app import events
from app.state import State
from app.views.score import caveats
from app.views.widgets import (
    PAGE_SIZE,
    badge,
    case_link,
    muted,
    paged,
    route_choice,
    row,
    scrolling,
    symbol,
    text_field,
)
from workflow.analysis.stages import Glance, at_a_glance
from workflow.assistant.trace import STAGES
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import shorten
from workflow.runs.run import CaseResult, Run

_FILTERS: dict[str, tuple[str, Callable[[CaseResult], bool]]] = {
    "": ("All cases", lambda case: True),
    "failed": ("Failed", lambda case: case.outcome == "failed"),
    "ungraded": ("Ungraded", lambda case: case.outcome == "ungraded"),
    "handled": ("Handled", lambda case: case.outcome == "handled"),
    "complete": ("Complete", lambda case: case.outcome == "complete"),
    "recovered": ("Not failed, despite a fault", lambda case: case.is_recovered),
}
_LEVEL_WORDS = {"fault": "went wrong: ", "warn": "warning: "}
_FEW = PAGE_SIZE // 2


def grid(state: State, run: Run) -> Html:
    route = state.route
    keeps, search = _FILTERS.get(route.show, _FILTERS[""])[1], route.search.casefold()
    cases = [
        case
        for case in run.cases
        if keeps(case) and (not search or search in f"{case.id}\n{case.question}\n{case.trace.answer.text}".casefold())
    ]
    if not run.has_stages:  # Here the point is to see what is wrong, so that comes first.
        cases.sort(key=lambda case: (case.outcome != "failed", case.passed, _coverage(case)))
    shown, pager = paged(route, cases)
    by_stage = run.has_stages or any(case.trace.retrieve and case.trace.tools for case in shown)
    header = ["Case", *map(str.title, STAGES), "Outcome"] if by_stage else ["Case", "Answer", "Why", "Outcome"]
    by_meaning = run.meaning is not None and not run.has_stages
    if by_meaning:
        by_stage, header = False, ["Case", "Answer", "Meaning", "Stage", "Outcome"]
    body = (
        h(
            "tr",
            h(
                "th",
                case_link(
                    route, case.id, [h("strong", shorten(case.id, 28)), " ", h("span", shorten(case.question, 120))]
                ),
                scope="row",
            ),
            map(_stage_cell, at_a_glance(case)) if by_stage else _answer_cells(run, case, by_meaning),
            h(
                "td",
                badge(case.outcome),
                case.is_recovered and h("span", "★", cls="star", role="img", aria_label="despite a fault"),
            ),
            cls="open" if case.id == route.case else None,
        )
        for case in shown
    )
    return join(
        (len(run.cases) > _FEW or bool(route.show or search)) and _filters(state),
        scrolling(
            "Cases",
            h(
                "table",
                h("thead", h("tr", (h("th", name, scope="col") for name in header))),
                h("tbody", body),
                cls="grid stages" if by_stage else "grid answers" + " measured" * by_meaning,
            ),
        ),
        not cases and muted("No case fits this filter."),
        pager,
        h(
            "div",
            by_stage
            and muted(
                "✕ where it went wrong · ! a fault that did not fail the case · ★ not failed despite a missed "
                "source or a tool failure: learn from these"
            ),
            caveats(run),
            cls="legend",
        ),
    )


def _filters(state: State) -> Html:
    search = text_field("search", "Search", state.route.search, type="search", data_input=events.Choose().json)
    return row(
        route_choice("show", "Show", {name: label for name, (label, _) in _FILTERS.items()}, state.route.show), search
    )


@lru_cache(maxsize=512)
def _stage_cell(glance: Glance) -> Html:
    spoken = glance.level in _LEVEL_WORDS and h("span", _LEVEL_WORDS[glance.level], cls="unseen")
    return h("td", h("span", symbol(glance.level), spoken, glance.text, cls=f"cell {glance.level}"))


def _coverage(case: CaseResult) -> float:
    """Of the ungraded, those that look worst come first."""
    meaning = case.meaning if case.outcome == "ungraded" else None
    known = [share for share in (meaning.covered, meaning.supported) if share is not None] if meaning else []
    return known[0] if known else 1.0


def _answer_cells(run: Run, case: CaseResult, by_meaning: bool) -> Html:
    from app.views.verdicts import marked_answer

    if not by_meaning:
        return join(h("td", marked_answer(case, 200)), h("td", shorten(case.objections, 200)))
    from app.views.meaning import cause_cell, measures_cell

    return join(h("td", marked_answer(case, 140)), measures_cell(case), cause_cell(run, case))
