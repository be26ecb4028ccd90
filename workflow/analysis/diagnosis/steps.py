"""A case as a conversation: what was said and called, in order, and where two such conversations part."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeAlias

from workflow.runs.run import CaseResult
from workflow.trace.calls import ToolCall, calls_in
from workflow.trace.task import CALL, Message

Move: TypeAlias = Message | ToolCall


def is_conversation(case: CaseResult) -> bool:
    """Whether there is more to it than a question and an answer. The six stages show their own calls."""
    trace = case.trace
    return bool(case.history or trace.transcript or case.conversation or (trace.answer.tools and trace.act is None))


def moves_of(case: CaseResult) -> list[Move]:
    """No call is left out, even if the transcript has no place for it."""
    trace = case.trace
    calls = iter(calls_in(trace) or [] if trace.act is None else [])
    asked, said = Message("user", case.question), trace.answer.text or trace.answer.label or ""
    if not trace.transcript:
        return [*case.history, asked, *calls, Message("assistant", said)]
    moves = [next(calls, None) if turn.role == CALL else turn for turn in trace.transcript]
    # A transcript may begin with the whole history, with the question, or with the assistant's own turns.
    users = [turn for turn in trace.transcript if turn.role == "user"]
    opening = [] if users else [*case.history, asked]
    if users[:1] == [asked] and case.history != trace.transcript[: len(case.history)]:
        opening = list(case.history)
    return [*opening, *filter(None, moves), *calls]


def first_difference(conversations: Sequence[Sequence[Move]]) -> int | None:
    """The position at which they stop being the same, or None if they never do."""
    for position, (first, *others) in enumerate(zip_longest(*conversations)):
        if any(other != first for other in others):
            return position
    return None


def first_differing_call(conversations: Sequence[Sequence[Move]]) -> int | None:
    """Counted among the calls alone, since words differ long before deeds do."""
    calls = [
        [ToolCall(move.name, move.arguments) for move in moves if isinstance(move, ToolCall)] for moves in conversations
    ]
    return first_difference(calls)
