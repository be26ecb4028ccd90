"""A queue in which a person settles ungraded answers or overrules a check, by keyboard."""

from typing import Literal

from app import events
from app.review_queue import QUEUES, review_queue
from app.state import State
from app.views.verdicts import expectation_notes, marked_answer, verdict_list
from app.views.widgets import badge, bullets, button, card, link, muted, route_choice, row, text_field
from app.views.workbench import no_run
from workflow.evaluation.verdict import Verdict
from workflow.presentation.markup import Html, h, join
from workflow.runs.review import can_overrule
from workflow.runs.run import CaseResult, Run


def main(state: State) -> Html:
    run, queue = state.run, review_queue(state)
    if run is None:
        return no_run(state)
    decided = {case.id for case in run.cases if any(verdict.decided_by for verdict in case.checks)}
    done = sum(case.id in decided for case in queue.cases)
    name = text_field(
        "reviewer",
        "Your name, for the record",
        state.typed.get("review/by", ""),
        key="by",
        data_input=events.Remember("review").json,
    )
    heading = card(
        "Review",
        row(route_choice("show", "Queue", QUEUES, queue.name), name),
        h(
            "p",
            f"{done:,} of {len(queue.cases):,} decided. The score is now {run.score} ({run.breakdown}).",
            id="review-progress",
            aria_live="polite",
        ),
        muted(
            "Decisions are stored in this browser and stay with these exact answers. Freeze the run to keep them in it."
        ),
    )
    case = run.case(queue.cases[queue.position].id) if queue.cases else None
    return join(
        heading,
        _case(case, queue.position, len(queue.cases)) if case else card(None, h("p", "This queue is empty.")),
        _judge(state, run),
    )


def _overrule(verdict: Verdict) -> Html | None:
    if not can_overrule(verdict):
        return None
    statuses: tuple[Literal["pass", "fail"], ...] = ("pass", "fail")
    wanted = [status for status in statuses if status != verdict.status]
    return row(
        button(f"{status.title()} this check", events.DecideAnswer(status, verdict.check), cls="small")
        for status in wanted
    )


def _key(label: str, key: str, action: events.Action, cls: str | None = None) -> Html:
    return button([label, " ", h("kbd", key, aria_hidden="true")], action, aria_keyshortcuts=key, cls=cls)


def _case(case: CaseResult, position: int, total: int) -> Html:
    note = f"note-{case.id.encode().hex()}"
    form = h(
        "form",
        h("input", type="hidden", name="case", value=case.id),
        h("h3", case.question),
        h("blockquote", marked_answer(case)),
        expectation_notes(case),
        verdict_list(case, _overrule if len(case.checks) > 1 else lambda verdict: None),
        text_field(note, "Note", "", "Press Esc to leave the note, then P or F.", key="note"),
        row(
            _key("Pass", "P", events.DecideAnswer("pass"), "primary"),
            _key("Fail", "F", events.DecideAnswer("fail"), "primary"),
            h(
                "button",
                "Write a note ",
                h("kbd", "N", aria_hidden="true"),
                type="button",
                data_focus=note,
                aria_keyshortcuts="N",
            ),
            _key("Clear decision", "U", events.DecideAnswer("clear")),
            _key("Previous", "K", events.MoveInQueue(-1)),
            _key("Next", "J", events.MoveInQueue(1)),
        ),
        cls="stack",
    )
    return card(
        [f"{position + 1:,} of {total:,}: {case.id} ", badge(case.outcome)], form, id="review-case", tabindex="-1"
    )


def _judge(state: State, run: Run) -> Html | None:
    if not run.judge_spending:
        return None
    from workflow.analysis.judge_trust import agreement, trust_notes

    differing = (
        [
            link(state.route, name, {"case": name, "show": "judged"}),
            f": the judge said {verdict.overruled}. {verdict.explanation}",
        ]
        for name, verdict in agreement(run).disagreements[:25]
    )
    return card("Trust in the judge", (h("p", note) for note in trust_notes(run)), bullets(differing))
