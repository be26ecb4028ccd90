"""Above the cases: is it good enough, what went wrong, and the one thing to do next."""

from typing import TYPE_CHECKING

from app.core import events
from app.core.state import State
from app.features.grading.state import LIVE_RUN, judgeable
from app.features.results.state import findings_in, is_unchecked
from app.features.results.views.basis import ask_again, basis
from app.route import GENERATE, WHOLE_VIEW, query
from app.ui.widgets import badge, button, callout, link, muted, prose, view_link
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, some
from workflow.reports.notes import scores_line
from workflow.reports.wording import likely_range, teaches_stages, ungraded_parts
from workflow.runs.run import STALE, Run
from workflow.suite.fields import BY_A_MODEL, CHECKED_BY, WRITTEN_BY

if TYPE_CHECKING:
    from workflow.reports.findings import NextStep

_SUGGESTED_REPAIRS = 3
_NINE_OUTCOMES = {"complete": "answered in full", "handled": "rightly left open", "failed": "", "ungraded": ""}


def score(state: State, run: Run, filters: Html) -> Html:
    """The summary, and under it the row of filters."""
    steps: list[Child] = []
    if is_unchecked(run):
        summary = _log_summary(state, run)
    elif teaches_stages(run):
        summary = _nine_cases_summary(state, run)
        steps = [_repairs(state, run), _judge_link(state, run, "button small")]
    else:
        summary = _summary(state, run)
    return join(
        h("div", summary, basis(state, run), cls="stack tight", id="summary"),
        h("div", h("div", steps, _other_steps(state, run), cls="row grow"), filters, cls="row next"),
    )


def _headline(run: Run) -> Html:
    stale = STALE in run.holds and [" ", badge("warn", "stale")]
    return h("h2", h("strong", run.score), " cases pass", stale, id="score", aria_live="polite")


def _likely(run: Run) -> Html | None:
    likely = likely_range(run)
    return h("p", likely, cls="muted", id="estimate" if run.estimate else None) if likely else None


def _nine_cases_summary(state: State, run: Run) -> Html:
    """They teach two more things: complete against handled, and assumed time against measured."""
    outcomes = [
        h("li", badge(name, f"{number:,} {name}"), meaning and h("span", meaning, cls="muted"))
        for name, meaning in _NINE_OUTCOMES.items()
        if (number := getattr(run.totals, name))
    ]
    times = h(
        "p",
        h("span", "Assumed time ", h("strong", amount(run.totals.assumed_ms, "ms"))),
        h("span", "Measured time ", h("strong", f"{run.measured_ms:,.0f} ms"), cls="measured"),
        cls="times",
    )
    return h("div", h("div", _headline(run), _likely(run)), h("ul", outcomes, cls="outcomes"), times, cls="score")


def _summary(state: State, run: Run) -> Html:
    from workflow.analysis.gate import unchecked_calls_line
    from workflow.reports.findings import next_step

    step = next_step(run, findings_in(state, run))
    repairs = _repairs(state, run)
    advice = step.advice and not (step.kind == "fix" and repairs) and h("p", h("strong", "Next: "), prose(step.advice))
    provisional = run.totals.provisional and step.kind == "judge" and not state.route.case
    return join(
        h("div", h("div", _headline(run), _likely(run), cls="row lead"), _action(state, run, step), cls="score"),
        _causes(state, run),
        bool(run.scores) and h("p", scores_line(run), id="mean-scores"),
        bool(provisional) and muted("A provisional verdict is a quick reading of the words, and may be wrong."),
        advice,
        bool(unchecked := unchecked_calls_line(run)) and callout(prose(unchecked)),
        bool(repairs) and h("div", repairs, cls="row"),
    )


def _causes(state: State, run: Run) -> Html | None:
    """Each cause is a bar, and a filter."""
    from workflow.reports.findings import WRONG_ANSWER, failures_by_cause

    route, failed = state.route, run.totals.failed
    counted = failures_by_cause(run, findings_in(state, run))
    items: list[Child] = []
    if any(label != WRONG_ANSWER for label, _ in counted):
        items.append(h("strong", f"{count(failed, 'failure')}:"))
        for label, times in counted:
            changes = WHOLE_VIEW | {"cause": "" if route.cause == label else label, "case": ""}
            bar = h("svg", h("rect", width="100%", height="100%"), width=8 + 72 * times // failed, aria_hidden="true")
            current = "true" if route.cause == label else None
            items.append(link(route, [bar, f"{times:,} {label}"], changes, cls="cause", aria_current=current))
    elif failed:
        items.append(badge("failed", f"{failed:,} failed"))
    items += [badge("ungraded", part) for part in ungraded_parts(run)]
    return h("p", items, cls="row causes", id="causes") if items else None


def _action(state: State, run: Run, step: "NextStep") -> Html | None:
    route = state.route
    if step.kind == "gate":
        return view_link(route, "Decide if it is ready", "decide", cls="button primary")
    if step.kind in ("judge", "review"):
        own = view_link(route, "Decide them yourself", "review", cls="button primary")
        return _judge_link(state, run, "button primary") or own
    if step.kind == "correct" and run.totals.unanswered:
        return ask_again(state, "primary")
    flagged = next((case for case in run.cases if case.is_flagged), None)
    if flagged and route.case != flagged.id:
        return link(route, "Open the first row to correct", {"case": flagged.id}, cls="button primary")
    return _judge_link(state, run, "button")


def _judge_link(state: State, run: Run, cls: str) -> Html | None:
    if not (waiting := judgeable(state)):
        return None
    label = "Ask an AI judge"
    if not any(case.provisional for case in waiting):
        label += f" about {count(len(waiting), 'case')}"
    elif all(case.provisional for case in waiting):
        label = f"Confirm {count(len(waiting), 'verdict')} with an AI judge"
    return link(state.route, label, {"judge": LIVE_RUN}, cls=cls, id="ask-judge")


def _log_summary(state: State, run: Run) -> Html:
    totals = run.totals
    decided = [
        f"{number:,} {what}" for number, what in ((totals.passed, "passed"), (totals.failed, "failed")) if number
    ]
    so_far = f" So far, {' and '.join(decided)}." if decided else ""
    review = view_link(state.route, "Review them", "review", cls="button primary")
    return join(
        h("div", h("h2", h("strong", f"{totals.cases:,}"), " answers to read", id="score"), review, cls="score"),
        h("p", f"Nothing says what is right, so there is no score until you decide.{so_far}"),
    )


def _repairs(state: State, run: Run) -> list[Child]:
    if state.route.practice or not (state.can_replay and run.totals.failed):  # It would give the practice away.
        return []
    if not state.explained:
        return [button("Find what would fix it", events.Explain(), cls="small")]
    from workflow.analysis.diagnosis.explain import best_repairs, describe_repair

    offers: list[Child] = [
        button(
            f"{describe_repair(repair)}: fixes {len(fixed)}" + f", breaks {len(broken)}" * bool(broken),
            events.Go(query(repair)),
            cls="small",
            title=some(fixed),
        )
        for repair, fixed, broken in best_repairs(state.explained.values())[:_SUGGESTED_REPAIRS]
    ]
    return [h("span", "What would fix it:"), *(offers or [h("span", "no change of settings.", cls="muted")])]


def _other_steps(state: State, run: Run) -> list[Child]:
    if state.slot:
        return []
    steps: list[Child] = []
    if state.split == "test":
        steps.append(button("Back to the dev cases", events.RunAgain(), cls="small"))
    elif run.suite.not_scored:
        done = f" (done {count(state.test_scorings, 'time')})" if state.test_scorings else ""
        label = f"Score {count(run.suite.not_scored, 'held-out case')}{done}"
        steps.append(button(label, events.ScoreHeldOut(), cls="small"))
    has_claims = run.meaning is not None and run.meaning.supported is not None and run.candidate.kind != "workflow"
    if not judgeable(state) and (has_claims or any(verdict.judge for case in run.cases for verdict in case.checks)):
        steps.append(link(state.route, "Ask an AI judge", {"judge": LIVE_RUN}, cls="button small", id="ask-judge"))
    written = (case.expected.other for case in run.cases if case.expected.other.get(WRITTEN_BY) == BY_A_MODEL)
    if not all(other.get(CHECKED_BY) for other in written):
        steps.append(view_link(state.route, "Check the cases", GENERATE, cls="button small"))
    source = state.workspace.source
    is_log = is_unchecked(run)
    tables = source.having("questions")
    if state.candidate in source.having("answers") and not is_log:
        tables = [state.candidate]
    if tables and not state.workspace.is_built_in:
        label = "A column has the right answers" if is_log else "Columns"
        steps.append(button(label, events.ReadAgain(tables[0]), cls="small", title="How they were read"))
    return steps
