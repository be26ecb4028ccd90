"""One case in full: its verdict, what was expected beside what came, and then what the assistant saw and did."""

from importlib import import_module

from app.core import events
from app.core.state import State
from app.features.results.state import findings_in, is_unchecked
from app.features.results.views.evidence import expected_and_answer, passages_read
from app.features.results.views.reading import time_sum
from app.features.results.views.stages import NOT_RECORDED, STAGE_VIEWS, behind_the_answer, told_in_conversation
from app.features.results.views.verdicts import other_checks, outcome_badge, verdict_lines, verdict_title
from app.route import query
from app.ui.widgets import badge, bullets, button, case_steps, folded, link, muted, prose, row, symbol
from workflow.analysis.diagnosis.explain import describe_repair
from workflow.analysis.diagnosis.stages import Glance, at_a_glance
from workflow.analysis.diagnosis.steps import is_conversation
from workflow.evaluation.verdict import outcome_of
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, shorten, some
from workflow.reports.findings import Finding
from workflow.reports.wording import outcome_word, teaches_stages
from workflow.runs.review import can_overrule
from workflow.runs.run import CaseResult, Run
from workflow.trace.trace import RECORDED, STAGES


def open_case(state: State, run: Run, case: CaseResult, names: list[str]) -> Html:
    """The case's form if that is open, and otherwise its trace. `names` are the cases in the list."""
    if state.route.edit and not state.slot:
        from app.features.editor.views import editor

        if form := editor(state):
            return form
    finding = _proved(state, case, findings_in(state, run).get(case.id))
    talk = is_conversation(case) and import_module("app.features.results.views.conversation")
    stages = _stages(run, case, finding.stage if finding else "")
    return h(
        "section",
        _verdict(state, run, case, finding, names),
        h("h3", h("span", f"{case.id}: ", cls="id"), shorten(case.question, 1000), cls="question"),
        expected_and_answer(run, case),
        other_checks(case, finding),
        _trials(run, case),
        bool(talk or stages) and h("h3", "What the assistant saw and did"),
        talk and talk.conversation(case, without_answer=True),
        bool(stages) and h("div", stages, cls="timeline"),
        work(run, case),
        cls="card stack",
        id="trace",
        tabindex="-1",
    )


def _proved(state: State, case: CaseResult, finding: Finding | None) -> Finding | None:
    """A replay knows the stage better than the record does."""
    explanation = state.explained.get(case.id)
    if not (finding and explanation):
        return finding
    return finding._replace(stage=explanation.blame.stage or "", advice=explanation.blame.reason)


def _verdict(state: State, run: Run, case: CaseResult, finding: Finding | None, names: list[str]) -> Html:
    is_unread = is_unchecked(run) and case.is_flagged
    title = outcome_badge(run, case) if is_unread else verdict_title(run, case, finding)
    advice: Child = None
    if finding and run.suite.split == "test" and case.outcome == "failed":
        advice = muted("Do not tune on a held-out case: that would use it up.")
    elif finding and not is_unread:
        advice = h("p", case.id not in state.explained and h("strong", "Next: "), prose(finding.advice))
    return h(
        "div",
        h("div", h("h2", title, cls="grow"), case_steps(state.route, names), cls="row heading"),
        not is_unread and verdict_lines(case, finding),
        advice,
        row(_repairs(state, case), _review_link(state, case), _edit_link(state, case, is_unread)),
        cls=f"outcome stack tight is-{case.outcome}",
        id="case-verdict",
    )


def _review_link(state: State, case: CaseResult) -> Html | None:
    if not any(map(can_overrule, case.checks)):
        return None
    label = "Decide it yourself" if case.outcome == "ungraded" else "Overrule"
    return link(state.route, label, {"view": "review", "show": "all", "case": case.id}, cls="button small")


def _edit_link(state: State, case: CaseResult, is_unread: bool) -> Html | None:
    cases = state.workspace.suite.cases if state.workspace.suite and not state.slot else []
    position = next((number for number, written in enumerate(cases) if written.task.id == case.id), None)
    if position is None:
        return None
    label, cls = ("Correct it", "primary") if case.is_flagged and not is_unread else ("Edit this case", "")
    return link(state.route, label, {"edit": f"case:{position}"}, cls=f"button small {cls}".strip())


def _repairs(state: State, case: CaseResult) -> Child:
    if not state.can_replay or case.outcome != "failed":
        return None
    if not (explanation := state.explained.get(case.id)):
        return button("Find what would fix this case", events.Explain(case.id), cls="small primary")
    buttons: list[Html] = []
    for repair, broken in zip(explanation.repairs, explanation.breaks, strict=True):
        label = f"Apply {describe_repair(repair)}" + f" (breaks {some(broken, 3)})" * bool(broken)
        buttons.append(button(label, events.Go(query(repair)), cls="small" if buttons else "small primary"))
    return buttons or h("span", "No change of settings fixes it.")


def _trials(run: Run, case: CaseResult) -> Html | None:
    if not case.other_trials:
        return None
    lines = []
    for attempt in case.attempts:
        outcome, said = outcome_of(attempt.checks), shorten(attempt.trace.answer.text or "", 160)
        lines.append([badge(outcome, outcome_word(run, outcome)), f" trial {attempt.trace.trial}: {said}"])
    return join(h("p", "The worst trial is shown."), bullets(lines))


def _stages(run: Run, case: CaseResult, at_fault: str) -> list[Html]:
    """Only those that this assistant has. The ones with something wrong are open."""
    glances: dict[str, Glance] = dict(zip(STAGES, at_a_glance(case), strict=True))
    is_lesson = teaches_stages(run)
    views = STAGE_VIEWS | {"answer": behind_the_answer}
    if case.trace.retrieve and (case.trace.retrieve.retriever == RECORDED or (case.meaning and not run.has_stages)):
        views["retrieve"] = passages_read
    has_trouble = any(glance.level in ("fault", "warn") for glance in glances.values())
    stages = []
    for name, show in views.items():
        if name in told_in_conversation(case) or (shown := show(run, case)) is NOT_RECORDED or not shown:
            continue
        # Of another assistant we know what it recorded, and not that a stage went well.
        level: str = glances[name].level if run.has_stages else ""
        if name == at_fault:
            level = "fault" if case.outcome == "failed" else "warn"
        is_open = level in ("fault", "warn") or not run.has_stages or name == "answer"
        is_open = is_open or (not has_trouble if is_lesson else name == "retrieve" and at_fault != "tools")
        glance = (
            glances[name].level != "unknown"
            and name != "answer"
            and h("span", _in_brief(case, name, glances[name], is_lesson), cls="muted")
        )
        title = [bool(level) and h("span", symbol(level), cls=f"sign-{level}"), h("strong", name.title()), " ", glance]
        # The page leaves `open` to the reader, so another case or verdict has to be another element.
        stages.append(folded(title, shown, open=is_open, id=f"{name}-{case.id.encode().hex()}-{is_open}"))
    return stages


def _in_brief(case: CaseResult, stage: str, glance: Glance, is_lesson: bool) -> str:
    if stage == "retrieve" and not is_lesson and case.counts.read is not None:
        return f"it read {count(case.counts.read, 'passage')}"
    return glance.text


def work(run: Run, case: CaseResult) -> Html:
    """The time, tokens and calls behind one answer."""
    counts, usage, timing = case.counts, case.trace.usage, case.trace.timing
    parts = []
    if usage and (usage.model or usage.tokens_in is not None):
        tokens = usage.tokens_in is not None and f"{amount(usage.tokens_in)} tokens in, {amount(usage.tokens_out)} out"
        parts.append(": ".join(filter(None, [usage.model, tokens or ""])))
    if timing and timing.latency_ms is not None:
        parts.append(f"latency {amount(timing.latency_ms, 'ms')}")
    if timing and timing.calls:
        parts.append(f"{count(timing.calls, 'call')} sent" + f" ({timing.failed} failed)" * bool(timing.failed))
    if timing and timing.reused:
        parts.append(f"{count(timing.reused, 'reply', 'replies')} reused")
    if counts.assumed_ms is not None and teaches_stages(run):
        written = time_sum(run.settings.rates, counts.scored, counts.read, counts.calls, counts.assumed_ms)
        parts.append(f"Assumed time: {written} (scored, read, calls)")
    return join(parts and muted("; ".join(parts)))
