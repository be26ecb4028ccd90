"""A conversation with its calls and their results, in order, and several side by side from where they part."""

import json
from collections.abc import Sequence

from msgspec.structs import replace

from app.features.results.views.verdicts import shown
from app.ui.widgets import badge, muted
from workflow.analysis.diagnosis.steps import Move, first_difference, first_differing_call, moves_of
from workflow.checks.call_limits import MUST_NOT_CALL, is_named
from workflow.checks.calls import EXPECTED_CALLS
from workflow.evaluation.effects import invalid_proposals
from workflow.formats.messages.call_syntax import show_call
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten
from workflow.runs.run import CaseResult
from workflow.suite.expectation import Expectation
from workflow.trace.calls import ToolCall
from workflow.trace.task import Message

_SHORT = 240


def conversation(case: CaseResult, *, is_blind: bool = False) -> Html:
    """All of it, and the calls that were expected. For a blind review, no call is marked as wrong."""
    wanted = [
        h("li", h("code", show_call(expected.name, expected.arguments)))
        for expected in EXPECTED_CALLS.of(case.expected) or []
    ]
    expected = wanted and h("details", h("summary", f"The {count(len(wanted), 'expected call')}"), h("ul", wanted))
    return join(_moves(replace(case, expected=Expectation()) if is_blind else case, moves_of(case)), expected)


def _moves(case: CaseResult, moves: Sequence[Move], marked: Move | None = None) -> Html:
    invalid = invalid_proposals(case.trace, case.expected) or []
    items = []
    for move in moves:
        content = _said(move) if isinstance(move, Message) else _call(case, move, move in invalid, move is marked)
        items.append(h("li", content, cls=move.role if isinstance(move, Message) and move.role == "user" else None))
    return h("ol", items, cls="conversation")


def _long(text: str, length: int) -> Child:
    return shown(text) if len(text) <= length else h("details", h("summary", shorten(text, _SHORT)), shown(text))


def _said(turn: Message) -> Child:
    text = _long(turn.content, _SHORT if turn.role == "system" else 5 * _SHORT)
    return [h("strong", turn.role.title()), h("div", text, cls="text")]


def _call(case: CaseResult, call: ToolCall, is_invalid: bool, is_marked: bool) -> Child:
    marks = [
        is_marked and badge("warn", "first different call"),
        call.was_in_vain and badge("warn", "failed" if call.has_failed else "did not run"),
        is_named(call.name, MUST_NOT_CALL.of(case.expected)) and badge("fault", "forbidden"),
        is_invalid and badge(*(("warn", "invalid proposal") if call.was_in_vain else ("fault", "unexpected effect"))),
    ]
    arguments = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in call.arguments.items())
    outcome = call.error or call.result
    result = outcome and h("div", h("span", "→ ", aria_hidden="true"), _long(outcome, _SHORT), cls="text muted result")
    return [h("strong", "Call"), h("div", h("code", f"{call.name}({shorten(arguments, 2000)})"), " ", marks, result)]


def aligned(names: Sequence[str], cases: Sequence[CaseResult]) -> Html:
    """What they share is shown once. From their first difference on, each has a column."""
    conversations = [moves_of(case) for case in cases]
    parted, call = first_difference(conversations), first_differing_call(conversations)
    shared = conversations[0][:parted]
    earlier = len(shared) > 2 and h(
        "details", h("summary", f"{count(len(shared) - 2, 'earlier step')}, the same"), _moves(cases[0], shared[:-2])
    )
    common = h("section", h("h3", "The same so far"), earlier, _moves(cases[0], shared[-2:]), cls="stage")
    if parted is None:
        return join(common, muted("The conversations are the same to the end."))
    columns = []
    for name, case, moves in zip(names, cases, conversations, strict=True):
        calls = [move for move in moves if isinstance(move, ToolCall)]
        marked = calls[call] if call is not None and call < len(calls) else None
        rest = _moves(case, moves[parted:], marked) if moves[parted:] else muted("It ends here.")
        columns.append(h("div", h("p", name, cls="whose"), rest, cls="stack tight"))
    heading = h("h3", f"From step {parted + 1} ", badge("warn", "first difference"))
    return join(bool(shared) and common, h("section", heading, h("div", columns, cls="abreast"), cls="stage differs"))
