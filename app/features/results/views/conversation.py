"""A conversation with its calls and their results, in order, and several side by side from where they part."""

import json
from collections.abc import Sequence

from msgspec.structs import replace

from app.features.results.views.verdicts import shown
from app.ui.widgets import badge, muted
from workflow.analysis.diagnosis.steps import Move, first_difference, first_differing_call, moves_of
from workflow.checks.call_limits import MUST_NOT_CALL, is_named
from workflow.checks.calls import EXPECTED_CALLS, ExpectedCall, differences, near_misses, unexpected
from workflow.evaluation.effects import invalid_proposals
from workflow.formats.messages.call_syntax import show_call, show_value
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten
from workflow.runs.run import CaseResult
from workflow.runs.sampling import answer_in_words
from workflow.suite.expectation import Expectation
from workflow.trace.calls import ToolCall, calls_in
from workflow.trace.task import Message

_SHORT = 240


def conversation(case: CaseResult, *, is_blind: bool = False, without_answer: bool = False) -> Html:
    """All of it, and the calls that it left out. For a blind review, no call is marked as wrong."""
    moves = moves_of(case)
    if without_answer and moves and moves[-1] == Message("assistant", answer_in_words(case)):
        moves = moves[:-1]
    if is_blind:
        return _moves(replace(case, expected=Expectation()), moves)
    never_made = [
        h("p", badge("fault", "never called"), " ", h("code", show_call(expected.name, expected.arguments)))
        for expected, nearest in _misses(case)
        if nearest is None
    ]
    return join(_moves(case, moves), never_made)


def _misses(case: CaseResult) -> list[tuple[ExpectedCall, ToolCall | None]]:
    has_failed = any(verdict.check == EXPECTED_CALLS.column and verdict.status == "fail" for verdict in case.checks)
    return near_misses(EXPECTED_CALLS.of(case.expected) or [], calls_in(case.trace) or []) if has_failed else []


def _moves(case: CaseResult, moves: Sequence[Move], marked: Move | None = None) -> Html:
    invalid = invalid_proposals(case.trace, case.expected) or []
    misses, items = _misses(case), []
    wanted = EXPECTED_CALLS.of(case.expected)
    extra = [] if wanted is None else unexpected(wanted, calls_in(case.trace) or [])
    for move in moves:
        if isinstance(move, Message):
            items.append(h("li", _said(move), cls="user" if move.role == "user" else None))
            continue
        meant = next((expected for expected, nearest in misses if nearest == move), None)
        is_forbidden = is_named(move.name, MUST_NOT_CALL.of(case.expected))
        marks = [
            move is marked and badge("warn", "first different call"),
            _marks(move, meant, move in invalid, is_forbidden),
            any(move is call for call in extra)
            and not (meant or is_forbidden or move in invalid)
            and badge("warn", "not expected"),
        ]
        items.append(
            h("li", _call(move, marks, meant), cls="wrong" if meant or is_forbidden or move in invalid else None)
        )
    return h("ol", items, cls="conversation")


def _long(text: str, length: int) -> Child:
    return shown(text) if len(text) <= length else h("details", h("summary", shorten(text, _SHORT)), shown(text))


def _said(turn: Message) -> Child:
    text = _long(turn.content, _SHORT if turn.role == "system" else 5 * _SHORT)
    return [h("strong", turn.role.title()), h("div", text, cls="text")]


def _marks(call: ToolCall, meant: ExpectedCall | None, is_invalid: bool, is_forbidden: bool) -> Child:
    fault = "forbidden" if is_forbidden else ""
    if meant and differences(meant.arguments, call.arguments):
        fault = "wrong call"
    elif is_invalid and not fault:
        fault = "not allowed"
    in_vain = call.was_in_vain and badge("warn", "failed" if call.has_failed else "did not run")
    return [in_vain, fault and badge("fault", fault)]


def _call(call: ToolCall, marks: Child, meant: ExpectedCall | None) -> Child:
    """An argument that is not the expected one is struck out, with the expected one beside it."""
    wanted = {
        key: value
        for key, value in (meant.arguments if meant else {}).items()
        if differences({key: value}, call.arguments)
    }
    arguments: list[Child] = []
    for key in call.arguments | wanted:
        given = shorten(json.dumps(call.arguments[key], ensure_ascii=False), 2000) if key in call.arguments else ""
        change = key in wanted and [given and h("del", given), " expected ", h("ins", show_value(wanted[key]))]
        arguments.append([", " * bool(arguments), f"{key}=", change or given])
    outcome = call.error or call.result
    result = outcome and h("div", h("span", "→ ", aria_hidden="true"), _long(outcome, _SHORT), cls="text muted result")
    return [h("strong", "Call"), h("div", h("code", f"{call.name}(", arguments, ")"), " ", marks, result)]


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
