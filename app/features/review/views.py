"""A queue in which a person settles ungraded answers or overrules a check, by keyboard."""

from typing import Literal

from app.core import events
from app.core.state import State
from app.features.compare.state import frozen_names
from app.features.results.state import is_unchecked
from app.features.results.views.basis import unfinished_sample
from app.features.results.views.conversation import conversation
from app.features.results.views.evidence import expected_and_answer, passages_read
from app.features.results.views.main import no_run
from app.features.results.views.verdicts import outcome_badge, shown, verdict_list
from app.features.review.state import (
    QUEUES,
    SAMPLE,
    Queue,
    key_on_screen,
    known_tags,
    made_into,
    review_queue,
    target,
    targets,
    written_on,
)
from app.ui.widgets import (
    badge,
    bullets,
    button,
    card,
    field,
    folded,
    link,
    muted,
    route_choice,
    row,
    select,
    symbol,
    table,
    text_field,
)
from workflow.analysis.diagnosis.steps import is_conversation
from workflow.analysis.trust import estimate_line
from workflow.evaluation.verdict import Verdict
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import shorten
from workflow.reports.notes import tags_line
from workflow.reports.wording import expected_of
from workflow.runs.review import can_overrule
from workflow.runs.run import CaseResult, Run
from workflow.runs.sampling import answer_in_words, is_decided
from workflow.trace.passages import passages_in

_SAMPLE_NOTE = "The grader's verdicts are hidden. Each time that you finish the queue, the score is corrected."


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
    is_sample = queue.name == SAMPLE
    # In a sample the score would give away the grader's verdict, each time that it moved.
    so_far = _SAMPLE_NOTE if is_sample else f"The score is now {run.score}."
    progress = f"{done:,} of {len(queue.cases):,} decided."
    if is_sample and run.estimate and done == run.estimate.reviewed:
        more = len(queue.cases) - done
        progress = f"The sample of {done:,} is done." + f" {more:,} more would narrow the estimate." * bool(more)
    owner = f"the frozen run “{frozen_names(state)[state.slot]}”" if state.slot else "this suite"
    check_sample = link(state.route, "Check a sample", {"show": SAMPLE, "case": ""}, cls="button small")
    heading = card(
        None,
        row(
            h("h2", "Review"),
            route_choice("show", "Queue", QUEUES, queue.name, "bare"),
            h("p", f"{progress} {so_far}", id="review-progress", aria_live="polite", cls="grow"),
            not is_sample and check_sample,
        ),
        is_sample and unfinished_sample(state, run),
        run.estimate is not None and h("p", h("strong", estimate_line(run)), id="estimate"),
        bool(tagged := tags_line(run)) and h("p", tagged, id="tagged"),
    )
    record = row(
        name,
        h("p", f"Decisions stay with these exact answers of {owner}.", cls="muted grow"),
        bool(decided) and button("Download the decisions", events.DownloadRun("decisions"), cls="small"),
    )
    case = run.case(queue.cases[queue.position].id) if queue.cases else None
    return join(
        heading,
        _case(state, run, case, queue) if case else card(None, h("p", "This queue is empty.")),
        offer(state, run),
        _judge(state, run),
        card(None, record),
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


def _key(label: Child, key: str, action: events.Action, cls: str | None = None) -> Html:
    return button(
        [label, " ", h("kbd", key, aria_hidden="true")],
        action,
        aria_keyshortcuts=key,
        cls=cls,
        data_repeats=isinstance(action, events.MoveInQueue),
    )


def _case(state: State, run: Run, case: CaseResult, queue: Queue) -> Html:
    note, key, is_blind = f"note-{case.id.encode().hex()}", key_on_screen(case), queue.name == SAMPLE
    writes, hint = events.WriteReviewNote(state.scope, key).json, "Press Esc to leave the note, then P or F."
    outcome = (not is_blind or is_decided(case)) and outcome_badge(run, case)
    to_note = h(
        "button",
        "Write a note ",
        h("kbd", "N", aria_hidden="true"),
        type="button",
        data_focus=note,
        aria_keyshortcuts="N",
    )
    keys = h(
        "div",
        _key([symbol("pass"), "Pass"], "P", events.DecideAnswer("pass"), "yes"),
        _key([symbol("fail"), "Fail"], "F", events.DecideAnswer("fail"), "no"),
        to_note,
        is_decided(case) and _key("Clear decision", "U", events.DecideAnswer("clear")),
        h("span", cls="grow"),
        _key("Previous", "K", events.MoveInQueue(-1)),
        _key("Next", "J", events.MoveInQueue(1)),
        cls="row keys",
    )
    tag = text_field(
        f"tag-{note}",
        "Tag",
        written_on(state, key, "tag"),
        "Your name for this kind of failure. Fail records it.",
        key="tag",
        list="tags",
        data_input=writes,
    )
    talk = is_conversation(case) and conversation(case, is_blind=is_blind, without_answer=True)
    form = h(
        "form",
        h("input", type="hidden", name="case", value=case.id),
        keys,
        h("h3", case.question, cls="question"),
        _without_verdicts(run, case) if is_blind else _with_verdicts(run, case),
        talk and folded("The conversation", talk, open=True, id="review-conversation"),
        h(
            "div",
            text_field(note, "Note", written_on(state, key, "note"), hint, key="note", data_input=writes),
            tag,
            cls="fields",
        ),
        h("datalist", (h("option", value=known) for known in known_tags(state, run)), id="tags"),
        cls="stack",
    )
    title = [f"{queue.position + 1:,} of {len(queue.cases):,}: {case.id} ", outcome]
    return card(title, form, id="review-case", tabindex="-1")


def _with_verdicts(run: Run, case: CaseResult) -> Html:
    is_unread = is_unchecked(run) and case.is_flagged
    return join(
        expected_and_answer(run, case),
        not is_unread and verdict_list(case, _overrule if len(case.checks) > 1 else lambda verdict: None),
        case.trace.retrieve is not None
        and folded("Passages", passages_read(run, case), open=True, id="review-passages"),
    )


def _without_verdicts(run: Run, case: CaseResult) -> Html:
    passages = [passage.text for passage in passages_in(case.trace, run.documents) or []]
    return join(
        h("blockquote", shown(answer_in_words(case))),
        h("p", h("strong", "Expected: "), "\n".join(expected_of(case)), cls="text"),
        bool(passages) and h("details", h("summary", "Passages"), bullets(map(shown, passages))),
    )


def _judge(state: State, run: Run) -> Html | None:
    if not any(verdict.scores for case in run.cases for verdict in case.checks):
        return None
    from workflow.analysis.trust import agreement, trust_notes

    differing = (
        [
            link(state.route, name, {"case": name, "show": "judged"}),
            f": the judge said {verdict.overruled}. {verdict.explanation}",
        ]
        for name, verdict in agreement(run).disagreements[:25]
    )
    return card("Trust in the judge", (h("p", note) for note in trust_notes(run)), bullets(differing))


_LISTED = 50


def offer(state: State, run: Run) -> Html | None:
    """Nothing until an answer is decided. Those nearest to the one on screen come first."""
    here = next((position for position, case in enumerate(run.cases) if case.id == state.route.case), 0)
    decided = [(abs(position - here), case) for position, case in enumerate(run.cases) if is_decided(case)]
    if not decided:
        return None
    rows: list[list[Child]] = []
    for _, case in sorted(decided, key=lambda entry: entry[0])[:_LISTED]:
        make = button("Make it a case", events.MakeCase(case.id), cls="small", aria_label=f"Make it a case: {case.id}")
        suites = made_into(state, case)
        marks = [badge("ok", f"a case of {state.suites[suite]}") for suite in suites]
        action = row(marks, target(state) not in suites and make)
        rows.append([case.id, shorten(case.question, 120), outcome_badge(run, case), action])
    chooses = events.Remember(state.own_form("suite")).json
    choice = select(targets(state), target(state), id="target", name="target", data_input=chooses)
    return card(
        "Turn a reviewed answer into a case",
        muted("A passed answer becomes the reference, with its calls. A failed one becomes a rubric, with your note."),
        field("target", "Add it to", choice),
        table("Reviewed answers", ["Row", "Question", "Decision", "Action"], rows),
    )
