"""One case in full: what the assistant saw and did and, apart from it, what the evaluator made of that."""

from importlib import import_module

from app.core import events
from app.core.state import State
from app.features.results.state import is_unchecked
from app.features.results.views.evidence import is_about_meaning, side_by_side
from app.features.results.views.score import time_sum
from app.features.results.views.stages import NOT_RECORDED, STAGE_VIEWS, told_in_conversation
from app.features.results.views.verdicts import expectation_notes, marked_answer, missed_sources, reason, verdict_list
from app.route import query
from app.ui.widgets import badge, bullets, button, callout, case_heading, link, muted, row
from workflow.analysis.diagnosis.causes import cause_of, explained, seems_wrong
from workflow.analysis.diagnosis.explain import describe_repair
from workflow.analysis.diagnosis.steps import is_conversation
from workflow.evaluation.counts import MEANINGS
from workflow.evaluation.verdict import outcome_of
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, shorten, some
from workflow.runs.run import CaseResult, Run


def open_case(state: State, run: Run, case: CaseResult, names: list[str]) -> Html:
    """The case's form if that is open, and otherwise its trace. `names` are the cases in the list."""
    if state.route.edit and not state.slot:
        from app.features.editor.views import editor

        if form := editor(state):
            return form
    told = told_in_conversation(case)
    stages = [
        h("li", h("h4", name.title()), h("div", shown, cls="stack tight"))
        for name, show in STAGE_VIEWS.items()
        if name not in told and (shown := show(run, case)) is not NOT_RECORDED
    ]
    talk = is_conversation(case) and import_module("app.features.results.views.conversation").conversation(case)
    flaw = " ".join(filter(None, [case.expected.flaw, *(attempt.trace.answer.flaw for attempt in case.attempts)]))
    done = h(
        "div",
        h("h3", "What the assistant saw and did"),
        talk,
        h("ol", stages, cls="timeline"),
        work(run, case),
        cls="stack",
    )
    return h(
        "section",
        case_heading(state.route, f"{case.id}: {shorten(case.question, 1000)}", names),
        case.is_flagged
        and not is_unchecked(run)
        and callout(row(h("p", reason(flaw)), _edit_link(state, case, "Mend it"))),
        is_about_meaning(run, case) and side_by_side(run, case),
        h("div", done, h("div", _evaluator(state, run, case), cls="evaluator stack"), cls="trace"),
        cls="card stack",
        id="trace",
        tabindex="-1",
    )


def _edit_link(state: State, case: CaseResult, label: str) -> Html | None:
    cases = state.workspace.suite.cases if state.workspace.suite and not state.slot else []
    position = next((number for number, written in enumerate(cases) if written.task.id == case.id), None)
    return None if position is None else link(state.route, label, {"edit": f"case:{position}"}, cls="button small")


def work(run: Run, case: CaseResult) -> Html:
    """The time, tokens and calls behind one answer."""
    counts, usage, timing = case.counts, case.trace.usage, case.trace.timing
    parts = []
    if usage and (usage.model or usage.tokens_in is not None):
        tokens = usage.tokens_in is not None and f"{amount(usage.tokens_in)} tokens in, {amount(usage.tokens_out)} out"
        parts.append(": ".join(filter(None, [usage.model, tokens or ""])))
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
            _edit_link(state, case, "Edit this case"),
            cls="row",
        ),
    ]


def _diagnosis(state: State, run: Run, case: CaseResult) -> Child:
    if run.suite.split == "test":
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
