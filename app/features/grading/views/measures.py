"""Under the score: the measures of meaning, where the failures come from, and how far to trust the grader."""

from app.core.sampling import skipped_in_sample
from app.core.state import State
from app.features.results.state import is_about_calls
from app.ui.widgets import link, muted, symbol
from workflow.analysis.diagnosis.causes import cause_lines, cause_of, seems_wrong
from workflow.analysis.trust import error_notes, estimate_line
from workflow.matching.claims.records import WORDS
from workflow.presentation.markup import Html, h
from workflow.presentation.phrases import count, percent, shorten
from workflow.reports.notes import MEASURES, measured_by
from workflow.runs.run import CaseResult, Run


def meaning_panel(state: State, run: Run) -> Html | None:
    """Nothing for a run that has no meaning and needs none."""
    # The built-in workflow quotes its passages, and its stages are known, so the measures would add little.
    is_told = run.meaning is not None and (run.candidate.kind != "workflow" or run.meaning.grader != WORDS)
    is_agent = not run.has_stages and is_about_calls(run)
    is_told = is_told and not is_agent
    causes, errors = cause_lines(run) if is_told or is_agent else [], error_notes(run)
    unfinished = unfinished_sample(state, run)
    if not (is_told or errors or run.estimate or causes or unfinished):
        return None
    sample = link(state.route, "Check a sample", {"view": "review", "show": "sample", "case": "", "judge": ""})
    return h(
        "div",
        (h("p", h("strong", line)) for line in causes),
        is_told and _measures(run),
        run.estimate is not None and h("p", h("strong", estimate_line(run)), id="estimate"),
        unfinished,
        bool(errors) and muted(" ".join(errors), " ", not state.slot and sample),
        cls="meaning stack tight",
        id="meaning",
    )


def unfinished_sample(state: State, run: Run) -> Html | None:
    """Why a sample that is nearly decided gives no estimate, and the way back to it."""
    if not (skipped := state.reviews and skipped_in_sample(run)):
        return None
    back = link(
        state.route, f"Decide {shorten(skipped[0], 40)}", {"view": "review", "show": "sample", "case": skipped[0]}
    )
    waits = "The next estimate waits" if run.estimate else "The estimate waits"
    return h("p", f"{waits} for {count(len(skipped), 'undecided case')} of the random sample. ", back, id="unfinished")


def _measures(run: Run) -> Html:
    items = []
    for name, about in MEASURES.items():
        if (share := getattr(run.meaning, name)) is not None:
            items.append(h("li", h("strong", f"{name.title()} {percent(share)}"), h("span", about, cls="muted")))
    return h(
        "ul", items, h("li", h("span", f"By {measured_by(run)}. Stages are inferred.", cls="muted")), cls="measures"
    )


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
