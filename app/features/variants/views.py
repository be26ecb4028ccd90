"""The form that says what to vary, and how the variants did."""

from app.core import events
from app.core.state import State
from app.core.workspace import LIVE, MODEL, PYTHON, URL
from app.features.variants.state import (
    can_vary,
    changed_since_sweep,
    form_name,
    runs_of,
    searches_by_meaning,
    table_for,
    typed_axes,
    typed_grid,
)
from app.route import query
from app.ui.charts import variants_plot
from app.ui.search_model import ABOUT
from app.ui.widgets import button, callout, card, folded, muted, paged, prose, row, symbol, table, text_field
from workflow.analysis.variants.measures import has_evidence, was_found, was_passed
from workflow.analysis.variants.table import Variants, shared_cases, tabulate
from workflow.pipeline.settings import WORKFLOW_SETTINGS
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten
from workflow.reports.variants import advice, confirmation, has_a_gain, headline, label_of, table_of
from workflow.reports.wording import answer_of
from workflow.runs.run import CaseResult, Run
from workflow.validation.errors import InputError
from workflow.workspace.answer_sets import WORKFLOW

_HINTS = {
    PYTHON: 'Your function gets them as task["params"].',
    URL: "They are sent as params, or wherever the body has {{params.NAME}}.",
    MODEL: "The names are the model's settings: model, prompt, temperature, k and so on.",
}
_SEARCH_HINT = "The names are the built-in workflow's settings: retriever, chunk_size, chunk_overlap, k and so on."
_SIGNS = {True: ("ok", "Passed", "Found"), False: ("fault", "Failed", "Missed"), None: ("idle", "Ungraded", "Unknown")}


def variants(state: State) -> Html | None:
    """The latest result, over the form."""
    if not can_vary(state):
        return None
    runs = runs_of(state)
    if len(runs) < 2:
        return _form(state)
    found = table_for(state, runs)
    changed = " and ".join(changed_since_sweep(state))
    stale = bool(changed) and callout(f"This sweep was made before you changed {changed}. Run it again.")
    return join(stale, _result(state, found, runs), _form(state), _cases(state, found, runs))


def _form(state: State) -> Html:
    typed, plan, error, downloads = typed_axes(state), "", "", False
    try:
        grid = typed_grid(state)
        plan = _plan(state, len(grid))
        downloads = searches_by_meaning(state, grid)
    except InputError as problem:
        error = str(problem) if typed.strip() else ""
    hint = f"One name on each line, like k=2,4,8. {_HINTS.get(state.candidate, _SEARCH_HINT)}"
    remembers = events.Remember(form_name(state)).json
    box = text_field("axes", "What to vary", typed, hint, error, rows=3, cls="code", data_input=remembers)
    start = button(
        "Try every combination", events.TryVariants(), cls="primary", disabled=bool(state.progress) or not plan
    )
    title = "Try variants of your assistant" if state.candidate in LIVE else "Try settings of your own choosing"
    return card(title, box, downloads and muted(ABOUT), row(start, plan and muted(plan)), id="variants-form")


def _plan(state: State, variants: int) -> str:
    suite = state.workspace.suite
    cases = sum(not case.expected.held_out for case in suite.cases) if suite else 0
    size = f"{count(variants, 'variant')} × {count(cases, 'case')}"
    if state.candidate not in LIVE:
        return f"{size}, with no call to any assistant."
    return f"{size}: {count(variants * cases, 'call')} for each trial, plus any for tools, a critic or retries."


def summary(found: Variants, *beside: Child) -> Html:
    """The advice, the table and the plot."""
    header, *rows = table_of(found)
    return join(
        h("div", h("h2", headline(found)), row(*beside), cls="score"),
        h("p", " ".join(advice(found))),
        bool(found.warnings) and callout(h("p", prose(warning)) for warning in found.warnings),
        variants_plot(found),
        table("Variants", header, rows),
    )


def _result(state: State, found: Variants, runs: list[Run]) -> Html:
    best, suite = found.points[found.recommendation.point], state.workspace.suite
    applies = None
    if best.settings and state.candidate == WORKFLOW:
        changes = {name: getattr(best.settings, name) for name in WORKFLOW_SETTINGS}
        applies = button(
            "Use the best", events.Go(query(changes | {"view": "workbench", "candidate": WORKFLOW, "run": ""}))
        )
    is_outdated = suite is not None and suite.fingerprint != runs[0].suite.fingerprint
    return card(
        None,
        is_outdated and callout("The suite has changed since these variants were tried. Try them again."),
        summary(found, applies, button("Download the runs", events.DownloadVariants())),
        _confirmation(state, found),
        aria_label="Variants tried",
        id="variants",
    )


def _confirmation(state: State, found: Variants) -> Html:
    if not has_a_gain(found):
        return muted("There is no gain to confirm. Read the failures, and vary something else.")
    if not found.held_out:
        return muted("The best of many tries flatters itself. Hold some cases out, to confirm it on them.")
    if len(runs := runs_of(state, "test")) != 2:
        label = f"Confirm it once, on {count(found.held_out, 'held-out case')}"
        return h("p", button(label, events.ConfirmVariant(), cls="primary", disabled=bool(state.progress)))
    return h("p", h("strong", confirmation(tabulate(runs))))


def _cases(state: State, found: Variants, runs: list[Run]) -> Html:
    """Those on which the variants differ come first."""
    by_evidence = found.measure == "evidence"
    changed = {name for point in found.points for name in (*point.fixed, *point.broken)}
    cases = [across for across in zip(*shared_cases(runs), strict=True) if not by_evidence or has_evidence(across[0])]
    shown, pager = paged(state.route, sorted(cases, key=lambda across: across[0].id not in changed))

    def cell(case: CaseResult) -> Child:
        level, outcome, evidence = _SIGNS[was_found(case) if by_evidence else was_passed(case)]
        if case.has_crashed:
            return [h("strong", symbol("fault"), "Crashed"), h("p", shorten(case.trace.answer.error, 160))]
        if by_evidence:
            return [symbol(level), evidence]
        return [h("strong", symbol(level), outcome), h("p", shorten(answer_of(case) or "(no answer)", 160))]

    header = ["Case", *(label_of(found, position) for position in range(len(runs)))]
    rows = [[f"{across[0].id}: {shorten(across[0].question, 100)}", *map(cell, across)] for across in shown]
    title = f"Each case, by variant ({len(changed):,} differ)"
    return folded(
        title,
        table("Cases by variants", header, rows, "by-variant"),
        pager,
        cls="card",
        id="by-variant",
        open=not by_evidence,
    )
