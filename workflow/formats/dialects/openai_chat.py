"""OpenAI's Chat Completions, which most other servers speak too."""

from typing import Any

from workflow.formats.dialects import plain_messages
from workflow.formats.messages.chat import text_of
from workflow.formats.messages.events import DONE, Event, NoEndMark, objects_of
from workflow.formats.messages.pieces import Pieces
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    message = at(reply, "choices.0.message")
    if not isinstance(message, dict):
        return False
    plain_messages.read_message({"role": "assistant"} | message, record)
    record.end_turn(at(reply, "choices.0.finish_reason"), reply.get("usage"), reply.get("model"))
    return True


def read_stream(events: list[Event], record: Record) -> bool:
    chunks = objects_of(events)
    if not any(isinstance(at(chunk, "choices.0.delta"), dict) or at(chunk, "choices.0.text") for chunk in chunks):
        return False
    pieces, reason, usage, has_ended = Pieces(record), None, None, False
    for chunk in chunks:
        usage, record.model = chunk.get("usage") or usage, str(chunk.get("model") or record.model)
        choice = at(chunk, "choices.0")
        if not isinstance(choice, dict) or choice.get("index"):
            continue
        if has_ended and (at(choice, "delta.content") or at(choice, "delta.tool_calls")):  # A server's own loop.
            pieces.flush()
            has_ended = False
        _read_delta(choice, pieces, record)
        reason, has_ended = choice.get("finish_reason") or reason, has_ended or bool(choice.get("finish_reason"))
    pieces.flush()
    # A stream with no call may come from a server that ran its tools unseen.
    record.shows_calls = False
    record.end_turn(reason, usage)
    if not has_ended and events[-1].name != DONE:
        raise NoEndMark
    return True


def _read_delta(choice: dict[str, Any], pieces: Pieces, record: Record) -> None:
    delta = choice["delta"] if isinstance(choice.get("delta"), dict) else {}
    if delta.get("role") == "tool":
        pieces.flush()
        plain_messages.read_message(delta, record)
        return
    content = delta.get("content") or delta.get("refusal") or choice.get("text")
    pieces.text(text_of(content) if isinstance(content, list) else content)
    calls = delta.get("tool_calls") or ([{"function": delta["function_call"]}] if delta.get("function_call") else [])
    for call in calls if isinstance(calls, list) else [calls]:
        pieces.call(at(call, "index"), at(call, "id"), at(call, "function.name"), at(call, "function.arguments"))
