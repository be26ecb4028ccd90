"""Under the score: the measures of meaning, where the failures come from, and the button that gives verdicts."""

from app.core import events
from app.core.state import State
from app.features.results.state import is_about_calls
from app.ui.widgets import button, link, muted, symbol, view_link
from workflow.analysis.diagnosis.causes import cause_lines, cause_of, seems_wrong
from workflow.analysis.trust import error_notes, estimate_line
from workflow.matching.claims.records import WORDS
from workflow.models.local.model import DOWNLOAD_MB
from workflow.presentation.markup import Child, Html, h
from workflow.presentation.phrases import count, percent
from workflow.reports.notes import MEASURES, awaiting_grader, grader_name
from workflow.runs.run import CaseResult, Run


def meaning_panel(state: State, run: Run) -> Html | None:
    """Nothing for a run that has no meaning and needs none."""
    waiting = awaiting_grader(run)
    # The built-in workflow quotes its passages, and its stages are known, so the measures would add little.
    is_told = run.meaning is not None and (run.candidate.kind != "workflow" or run.meaning.grader != WORDS)
    is_agent = not run.has_stages and is_about_calls(run)
    is_told = is_told and not is_agent
    causes = cause_lines(run) if is_told or is_agent else []
    if not (is_told or waiting or run.estimate or causes):
        return None
    return h(
        "div",
        (h("p", h("strong", line)) for line in causes),
        is_told and _measures(run),
        run.estimate is not None and h("p", h("strong", estimate_line(run)), id="estimate"),
        (waiting > 0 or not is_agent) and h("div", _steps(state, run, waiting), cls="row"),
        muted(" ".join(error_notes(run))),
        cls="meaning stack tight",
        id="meaning",
    )


def _measures(run: Run) -> Html:
    items = []
    for name, about in MEASURES.items():
        if (share := getattr(run.meaning, name)) is not None:
            items.append(h("li", h("strong", f"{name.title()} {percent(share)}"), h("span", about, cls="muted")))
    return h(
        "ul", items, h("li", h("span", f"By {grader_name(run)}. Stages are inferred.", cls="muted")), cls="measures"
    )


def _steps(state: State, run: Run, waiting: int) -> list[Child]:
    steps: list[Child] = []
    if state.slot:
        return steps
    is_graded = run.meaning is not None and run.meaning.grader != WORDS
    if waiting or (not is_graded and run.meaning and run.meaning.covered is not None):
        cost = "Runs in this tab, with no key."
        if not state.has_model:
            cost = f"Downloads a model of {DOWNLOAD_MB} MB once, then runs in this tab with no key."
        label = f"Grade {count(waiting, 'more case')} by meaning" if is_graded else "Grade by meaning"
        steps += [button(label, events.GradeByMeaning(), cls="small primary", disabled=bool(state.progress))]
        steps.append(h("span", cost, cls="muted"))
    if is_graded:
        changes = {"view": "review", "show": "sample", "case": ""}
        steps.append(link(state.route, "Check a sample", changes, cls="button small"))
    if run.meaning and run.meaning.supported is not None and not state.workspace.is_log:
        is_on = state.route.grounded
        label = "Stop checking claims against the passages" if is_on else "Also check claims against the passages"
        steps.append(link(state.route, label, {"grounded": not is_on}))
    if waiting and not state.has_model:
        steps.append(view_link(state.route, "Other ways to get it", "model"))
    return steps


def measures_cell(case: CaseResult) -> Html:
    """One case's coverage and support, for the grid."""
    shares = {name: getattr(case.meaning, name, None) for name in ("covered", "supported")}
    return h("td", (muted(f"{name} {percent(share)}") for name, share in shares.items() if share is not None))


def cause_cell(run: Run, case: CaseResult) -> Html:
    """The stage of a case that failed or looks wrong, for the grid."""
    cause = (case.outcome == "failed" or seems_wrong(case)) and cause_of(run, case)
    if not cause:
        return h("td")
    level = "fault" if case.outcome == "failed" else "warn"
    text = f"{cause.stage.title()}: {cause.label}" if cause.stage else cause.label.capitalize()
    return h("td", h("span", symbol(level), text, cls=f"cell {level}", title=case.objections))
