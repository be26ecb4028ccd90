"""Ollama's own chat and generate. Its `context` is token ids, and no passages."""

from typing import Any

from workflow.formats.dialects import plain_messages
from workflow.formats.messages.calls import calls_within
from workflow.formats.messages.events import Event, NoEndMark, objects_of
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at


def _is_own(reply: dict[str, Any]) -> bool:
    return isinstance(reply.get("done"), bool) and (
        isinstance(reply.get("message"), dict) or ("response" in reply and "model" in reply)
    )


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    if not _is_own(reply):
        return False
    plain_messages.read_message(
        {"role": "assistant"} | (reply.get("message") or {"content": reply["response"]}), record
    )
    record.end_turn(reply.get("done_reason") if reply["done"] else "incomplete", reply, reply.get("model"))
    return True


def read_stream(events: list[Event], record: Record) -> bool:
    chunks = objects_of(events)
    if not any(map(_is_own, chunks)):
        return False
    record.say(
        "assistant", "".join(str(at(chunk, "message.content") or chunk.get("response") or "") for chunk in chunks)
    )
    for call in (call for chunk in chunks for call in calls_within(chunk.get("message"))):
        record.call(call["id"], call["name"], call["arguments"])
    record.shows_calls = False
    record.end_turn(chunks[-1].get("done_reason"), chunks[-1], chunks[-1].get("model"))
    if not chunks[-1].get("done"):
        raise NoEndMark
    return True
