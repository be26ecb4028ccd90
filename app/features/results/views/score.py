"""The score, what it rests on, and what each observation does and does not show."""

from collections.abc import Iterator
from typing import Literal

from app.core import events
from app.core.code_form import checks_in_use
from app.core.state import State
from app.core.workspace import PYTHON, URL
from app.features.compare.state import frozen_names
from app.features.grading.state import LIVE_RUN, judgeable
from app.features.results.state import is_unchecked
from app.route import query
from app.ui.widgets import badge, bullets, button, callout, card, link, muted, prose, row, table, view_link
from workflow.checks.exact import LABEL
from workflow.evaluation.counts import MEANINGS
from workflow.formats.columns.faulty_rows import FLAGGED, REWORDED
from workflow.pipeline.settings import show_setting
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, percent, shorten, some
from workflow.reports.notes import duration, model_notes, origin, scope_notes
from workflow.runs.breakdowns import latency_of
from workflow.runs.intervals import likely_rates
from workflow.runs.run import CHECKS_NOT_RUN, STALE, TYPED, Run

_WHO = {
    "workflow": "the built-in workflow",
    "python": "your function {}",
    "model": "the model {}",
    "rules": "the rules in {}",
}
_OUTDATED: tuple[tuple[Literal["pass", "fail"], str], ...] = (
    ("pass", "That no longer counts."),
    ("fail", "That still stands."),
)


def basis(state: State, run: Run) -> Html:
    """One line, and a warning for each thing that keeps the run from passing the gate."""
    verdicts = [[verdict for attempt in case.attempts for verdict in attempt.checks] for case in run.cases]
    reviewed = sum(any(verdict.decided_by for verdict in of_case) for of_case in verdicts)
    who = _WHO.get(run.candidate.kind, "{}").format(run.settings.model or run.candidate.name)
    parts: list[str] = [f"Answered by {who}", f"{reviewed:,} of {len(verdicts):,} reviewed by a person"]
    graded = [of_case for case, of_case in zip(run.cases, verdicts, strict=True) if case.outcome != "ungraded"]
    judged = [of_case for of_case in graded if any(verdict.judge for verdict in of_case)]
    if judged:
        parts.append(f"{len(judged):,} decided by a judge")
    if local := sum(any(verdict.grader and not verdict.judge for verdict in of_case) for of_case in graded):
        parts.append(f"{local:,} graded by a model")
    if typed := sum(any(TYPED in attempt.trace.answer.other for attempt in case.attempts) for case in run.cases):
        parts.append(f"{count(typed, 'answer')} typed in the page")
    if any(REWORDED in warning for warning in run.warnings):
        parts.append("some questions were reworded after they were answered")
    if not state.slot and (names := state.workspace.own_checks.names):
        parts.append(f"with your {some(names, 3)}")
    return join(
        h("p", " · ".join(parts), cls="muted", id="basis"),
        bool(state.slot) and _frozen(state),
        (callout(row(h("p", prose(why)), _hint(state, name))) for name, why in run.holds.items()),
        bool(state.reviews) and _lapsed(state),
    )


def _frozen(state: State) -> Html:
    run, names = state.all_frozen[state.slot], frozen_names(state)
    about = " · ".join(filter(None, [names[state.slot], run.suite.name, origin(run.made_at, run.commit)]))
    compared = state.route.baseline in names and state.route.view != "decide"
    compare = compared and view_link(
        state.route, f"Compare with {shorten(names[state.route.baseline], 30)}", "compare", cls="button small"
    )
    return row(muted(f"This is a frozen run: {about}."), compare)


def _hint(state: State, hold: str) -> Child:
    if state.slot:
        return None
    if hold != CHECKS_NOT_RUN:
        again = {PYTHON: events.RunFunction(), URL: events.AskUrl()}.get(state.candidate, events.AskModel())
        return button("Ask again", again, cls="small", disabled=bool(state.progress))
    if not (code := checks_in_use(state, state.workspace.key)):
        return view_link(state.route, "Load them under Suite", "suite", cls="button small")
    return [
        button("Run my checks", events.RunStoredChecks(), cls="small"),
        h("details", h("summary", "Stored code never runs unasked. Read it first"), h("pre", code)),
    ]


def _lapsed(state: State) -> Iterator[Html]:
    from workflow.runs.review import decided_under_other_checks

    for verdict, standing in _OUTDATED:
        if state.unreviewed and (names := decided_under_other_checks(state.unreviewed, state.reviews, verdict)):
            changes = {"view": "review", "show": "all", "case": names[0]}
            told = f"A person {verdict}ed {some(names, 5)} before the question or its checks changed. {standing} "
            yield callout(told, link(state.route, "Review again", changes))


_SUGGESTED_REPAIRS = 3
_OUTCOMES = {
    "complete": "answered in full",
    "handled": "rightly left open",
    "failed": "",
    "ungraded": "no check could decide",
    "flagged": "a row to mend",
}


def score(state: State, run: Run, filters: Html) -> Html:
    """The headline, what it rests on, and what to do next."""
    totals = run.totals
    if is_unchecked(run):
        return _log_heading(state, run, filters)
    low, high = likely_rates(run.cases)
    flagged = sum(case.is_flagged and not case.is_unanswered for case in run.cases) if totals.ungraded else 0
    numbers = {"complete": totals.complete, "handled": totals.handled, "failed": totals.failed}
    numbers |= {"ungraded": totals.ungraded - totals.unanswered - flagged, "flagged": flagged}
    outcomes = []
    for name, meaning in _OUTCOMES.items():
        if numbers[name] or name in ("complete", "failed") or (name == "handled" and run.has_stages):
            explained = meaning and h("span", meaning, cls="muted")
            outcomes.append(h("li", badge(name, f"{numbers[name]:,} {name}"), explained))
    if totals.unanswered:
        explained = h("span", "the service never replied", cls="muted")
        outcomes.append(h("li", badge("ungraded", f"{totals.unanswered:,} unanswered"), explained))
    if totals.provisional:
        explained = h("span", "counted, not confirmed", cls="muted")
        outcomes.append(h("li", badge("warn", f"{totals.provisional:,} provisional"), explained))
    reach = f"{percent(low)} to {percent(high)} on more cases like these"
    if totals.ungraded:
        reach = f"{totals.passed + totals.ungraded:,} if all the ungraded pass: {reach}"
    stale = STALE in run.holds and [" ", badge("warn", "stale")]
    assumed = totals.assumed_ms is not None and h("span", "Assumed time ", h("strong", amount(totals.assumed_ms, "ms")))
    if latency := latency_of(run.cases):
        assumed = h(
            "span", "Latency ", h("strong", duration(latency.p50_ms)), ", p95 ", h("strong", duration(latency.p95_ms))
        )
    return join(
        h(
            "div",
            h(
                "div",
                h("h2", h("strong", run.score), " cases pass", stale, id="score", aria_live="polite"),
                muted(reach),
            ),
            h("ul", outcomes, cls="outcomes"),
            _judge_button(state, run),
            h(
                "p",
                assumed,
                h("span", "Measured time ", h("strong", f"{run.measured_ms:,.0f} ms"), cls="measured"),
                cls="times",
            ),
            cls="score",
        ),
        basis(state, run),
        h("div", h("div", _next_steps(state, run), cls="row grow"), filters, cls="row next"),
    )


def _judge_button(state: State, run: Run) -> Html | None:
    changes = {"judge": LIVE_RUN}
    if waiting := len(judgeable(state)):
        label = f"Ask a judge about {count(waiting, 'case')}"
        return link(state.route, label, changes, cls="button primary", id="ask-judge")
    has_claims = run.meaning is not None and run.meaning.supported is not None and run.candidate.kind != "workflow"
    is_judged = any(verdict.judge for case in run.cases for verdict in case.checks)
    if state.slot or not (has_claims or is_judged):
        return None
    return link(state.route, "Ask a judge", changes, cls="button", id="ask-judge")


def _log_heading(state: State, run: Run, filters: Html) -> Html:
    totals = run.totals
    decided = f"{totals.passed:,} passed and {totals.failed:,} failed so far."
    tables = [] if state.slot else state.workspace.source.having("questions")
    columns = bool(tables) and button("A column has the right answers", events.ReadAgain(tables[0]), cls="small")
    steps = view_link(state.route, "Review them", "review", cls="button small"), columns
    return join(
        h("div", h("h2", h("strong", f"{totals.cases:,}"), " answers to read", id="score"), cls="score"),
        muted(f"They have no checks, so there is no score until a person decides. {decided}"),
        basis(state, run),
        h("div", h("div", steps, cls="row grow"), filters, cls="row next"),
    )


def _next_steps(state: State, run: Run) -> list[Child]:
    steps: list[Child] = []
    suggests = not state.route.practice  # A suggested repair would give away what the practice asks.
    if suggests and state.explained:
        steps += [h("span", "What would fix it:"), *_repair_buttons(state)]
    elif suggests and state.can_replay and run.totals.failed:
        steps.append(button("Find what would fix it", events.Explain(), cls="small"))
    elif not run.has_stages or run.totals.ungraded:
        steps.append(view_link(state.route, "Pass or hold?", "decide", cls="button small"))
    if run.totals.ungraded and not all(case.trace.answer.flaw for case in run.cases if case.outcome == "ungraded"):
        steps.append(view_link(state.route, "Settle the ungraded", "review", cls="button small"))
    if state.slot:
        return steps
    if state.split == "test":
        steps.append(button("Back to the dev cases", events.RunAgain(), cls="small"))
    elif run.suite.not_scored:
        label = f"Score {count(run.suite.not_scored, 'held-out case')} (done {count(state.test_scorings, 'time')})"
        steps.append(button(label, events.ScoreHeldOut(), cls="small"))
    source = state.workspace.source
    tables = [state.candidate] if state.candidate in source.having("answers") else source.having("questions")
    if tables and not state.workspace.is_built_in:
        steps.append(button("Columns", events.ReadAgain(tables[0]), cls="small", title="How they were read"))
    return steps


def _repair_buttons(state: State) -> list[Child]:
    fixes: dict[str, list[str]] = {}
    labels: dict[str, tuple[str, int]] = {}
    for explanation in state.explained.values():
        for repair, broken in zip(explanation.repairs, explanation.breaks, strict=True):
            fixes.setdefault(query(repair), []).append(explanation.id)
            labels[query(repair)] = " and ".join(show_setting(*change) for change in repair.items()), len(broken)
    best = sorted(fixes, key=lambda change: labels[change][1] - len(fixes[change]))[:_SUGGESTED_REPAIRS]
    return [
        button(
            f"{labels[change][0]}: fixes {len(fixes[change])}, breaks {labels[change][1]}",
            events.Go(change),
            cls="small",
            title=some(fixes[change]),
        )
        for change in best
    ] or [h("span", "no change of settings.", cls="muted")]


def observations(run: Run) -> Html:
    """The counts, each with what it does not show."""
    totals = run.totals
    counts = {name: getattr(totals, name) for name in MEANINGS}
    rows = [
        [label, amount(counts[name]), *about] for name, (label, *about) in MEANINGS.items() if counts[name] is not None
    ]
    notes = model_notes(run)
    if unknown := [MEANINGS[name][0].lower() for name in counts if counts[name] is None]:
        notes.append(f"These answers do not show, and so nothing counts: {', '.join(unknown)}.")
    if totals.assumed_ms is not None:
        notes.append(
            "Assumed time is "
            f"{time_sum(run.settings.rates, totals.scored, totals.read, totals.calls, totals.assumed_ms)} for "
            "documents "
            "scored, documents read and calls. Nothing waits that long, and it leaves out proposals, "
            "effects and evaluation."
        )
    notes.append("Measured time is the real time to run and evaluate every case, without drawing the page.")
    if found := run.retrieval:
        notes.append(
            f"Retrieval: nDCG {found.ndcg:.3f}, recall {found.recall:.3f}, precision {found.precision:.3f}, "
            f"MRR {found.mrr:.3f}."
        )
    if trials := run.trials:
        notes.append(
            f"A case passes only if all {trials.k} trials do: pass^{trials.k} is {percent(trials.pass_k)}, "
            "and single attempts pass "
            f"{percent(trials.pass_1)}. Cases that flip: {some(trials.flipping) or 'none'}."
        )
    if blocked := [f"{case.id} ({what})" for case in run.cases for what in case.trace.answer.blocked]:
        notes.append(f"Stopped by a guardrail: {some(blocked)}.")
    return join(
        _confusion(run),
        card(
            "What the evaluator counted",
            table("Observations", ["Observation", "Count", "One for each", "It does not show"], rows),
            bullets(notes),
            muted("Digest ", h("code", run.digest, id="digest")),
        ),
    )


def time_sum(
    rates: tuple[float, float, float], scored: int | None, read: int | None, calls: int | None, total: float
) -> str:
    """The assumed time, written out as its sum."""
    terms = (f"{amount(number)} × {amount(rate)}" for number, rate in zip((scored, read, calls), rates, strict=True))
    return f"{' + '.join(terms)} = {amount(total, 'ms')}"


def caveats(run: Run) -> Html:
    """The run's warnings, and what it leaves out."""
    warnings = [warning for warning in run.warnings if not warning.startswith(FLAGGED)]  # Those are in their rows.
    return join(
        bool(warnings) and callout(h("p", prose(warning)) for warning in warnings[:5]),
        muted(" ".join(scope_notes(run))),
    )


def _confusion(run: Run) -> Html | None:
    if not any(LABEL.of(case.expected) for case in run.cases):
        return None
    from workflow.analysis.confusion import confusion

    matrix = confusion(run)
    if matrix is None:
        return None
    if not matrix.rows:
        title = "The commonest confusions"
        commonest = [[expected, given, str(times)] for expected, given, times in matrix.commonest]
        return card(title, table(title, ["Expected", "Given", "Cases"], commonest)) if commonest else None
    rows = []
    for label, counts in matrix.rows.items():
        cells: list[Child] = [label]
        for given, times in zip(matrix.given, counts, strict=True):
            level = "ok" if given == label else "fault"
            cells.append(badge(level, str(times)) if times else "0")
        rows.append(cells)
    return card("Confusion matrix", table("Confusion matrix", ["Expected ↓ Given →", *matrix.given], rows))
