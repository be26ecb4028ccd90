"""One case in full: what the assistant saw and did and, apart from it, what the evaluator made of that."""

from app import events
from app.route import query
from app.state import State
from app.views.evidence import side_by_side
from app.views.score import time_sum
from app.views.stages import STAGE_VIEWS
from app.views.verdicts import expectation_notes, marked_answer, missed_sources, verdict_list
from app.views.widgets import badge, bullets, button, callout, link, muted
from workflow.analysis.causes import cause_of, explained, seems_wrong
from workflow.analysis.explain import describe_repair
from workflow.evaluation.counts import MEANINGS
from workflow.evaluation.verdict import outcome_of
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, shorten, some
from workflow.runs.run import CaseResult, Run


def trace_card(state: State, run: Run, case: CaseResult) -> Html:
    """The open case."""
    stages = (
        h("li", h("h4", name.title()), h("div", show(run, case), cls="stack tight"))
        for name, show in STAGE_VIEWS.items()
    )
    return h(
        "section",
        h(
            "div",
            h("h2", f"{case.id}: {shorten(case.question, 1000)}", cls="grow"),
            link(state.route, "Close", {"case": ""}, cls="button small"),
            cls="row",
        ),
        (not run.has_stages or any(verdict.grader for verdict in case.checks)) and side_by_side(run, case),
        h(
            "div",
            h(
                "div",
                h("h3", "What the assistant saw and did"),
                h("ol", stages, cls="timeline"),
                work(run, case),
                cls="stack",
            ),
            h("div", _evaluator(state, run, case), cls="evaluator stack"),
            cls="trace",
        ),
        cls="card stack",
        id="trace",
        tabindex="-1",
    )


def work(run: Run, case: CaseResult) -> Html:
    """The time, tokens and calls behind one answer."""
    counts, usage, timing = case.counts, case.trace.usage, case.trace.timing
    parts = []
    if usage and (usage.model or usage.tokens_in is not None):
        parts.append(
            f"{usage.model + ': ' if usage.model else ''}{amount(usage.tokens_in)} tokens in, "
            f"{amount(usage.tokens_out)} out"
        )
    if timing and timing.latency_ms is not None:
        parts.append(f"latency {amount(timing.latency_ms, 'ms')}")
    if timing and (timing.calls or timing.reused):
        parts.append(
            f"{count(timing.calls, 'call')} sent ({timing.failed} failed), "
            f"{count(timing.reused, 'reply', 'replies')} reused"
        )
    total = counts.assumed_ms
    written = total is not None and h(
        "strong", time_sum(run.settings.rates, counts.scored, counts.read, counts.calls, total)
    )
    return join(
        written and h("p", "Assumed time: ", written, h("span", " (scored, read, calls)", cls="muted")),
        parts and muted("; ".join(parts)),
    )


def _evaluator(state: State, run: Run, case: CaseResult) -> Child:
    found = []
    for name, (label, _, limit) in MEANINGS.items():
        if times := getattr(case.counts, name):
            found.append(f"{label}: {times}. That does not show {limit}.")
    trials = [
        [badge(outcome_of(item.checks)), f" trial {item.trace.trial}: {shorten(item.trace.answer.text or '', 160)}"]
        for item in case.attempts
    ]
    suite = state.workspace.suite
    position = next(number for number, own in enumerate(suite.cases) if own.task.id == case.id) if suite else 0
    return [
        h("h3", "The evaluator's verdict ", badge(case.outcome)),
        muted("The assistant could see none of this."),
        not case.trace.answer.facts
        and any(verdict.marks for verdict in case.checks)
        and h("blockquote", marked_answer(case)),
        verdict_list(case),
        case.is_recovered
        and callout("★ Not failed, despite a missed source or a tool failure. A score alone would hide that."),
        missed_sources(case),
        bullets(found),
        len(trials) > 1 and join(h("p", "The worst trial is shown."), bullets(trials)),
        expectation_notes(case),
        (case.outcome == "failed" or seems_wrong(case)) and _diagnosis(state, run, case),
        h(
            "div",
            link(
                state.route,
                "Review this answer",
                {"view": "review", "show": "all", "case": case.id},
                cls="button small",
            ),
            button("Edit this case", events.OpenForm("case", str(position)), cls="small"),
            cls="row",
        ),
    ]


def _diagnosis(state: State, run: Run, case: CaseResult) -> Child:
    if state.split != "dev":
        return muted("Held-out cases are not explained: tuning on them would use them up.")
    if not state.can_replay or case.outcome != "failed":
        cause = cause_of(run, case)
        stage = cause and cause.stage and h("strong", f"{cause.stage.title()}. ")
        return cause and join(h("h4", "Which stage is to blame"), h("p", stage, explained(case, cause)))
    if not (explanation := state.explained.get(case.id)):
        return h("p", button("Find what would fix this case", events.Explain(case.id), cls="small"))
    repairs: list[Child] = [
        [
            button(f"Apply {describe_repair(repair)}", events.Go(query(repair)), cls="small"),
            f" breaks {some(broken, 5) or 'nothing'}",
        ]
        for repair, broken in zip(explanation.repairs, explanation.breaks, strict=True)
    ]
    blame = explanation.blame
    return join(
        h("h4", "Which stage is to blame"),
        h("p", blame.stage and h("strong", f"{blame.stage.title()}. "), blame.reason),
        h("h4", "What would fix it"),
        h("ul", (h("li", line) for line in repairs), cls="plain") if repairs else h("p", "No change of settings does."),
        muted("Found by replaying the case. Replays are never scored."),
    )
