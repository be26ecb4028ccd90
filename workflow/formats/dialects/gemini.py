"""Gemini, and the events of Google's ADK, which wrap its messages. Their keys come in snake case or in camel case."""

from typing import Any

from workflow.formats.dialects import plain_messages
from workflow.formats.messages.chat import role_of, text_of
from workflow.formats.messages.events import Event, NoEndMark, objects_of
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at

# ADK asks for approval by a call of its own.
_ASKING = "adk_request_confirmation"


def _get(value: Any, name: str) -> Any:
    first, *others = name.split("_")
    return at(value, name) or at(value, first + "".join(map(str.title, others)))


def _is_event(message: dict[str, Any]) -> bool:
    return "author" in message and bool(
        _get(message, "invocation_id") or isinstance(at(message, "content.parts"), list)
    )


def read_message(message: dict[str, Any], record: Record) -> bool:
    if _is_event(message):
        if not message.get("partial"):  # The whole follows its pieces.
            _read_candidate(message, message, record)
        if error := _get(message, "error_message") or _get(message, "error_code"):
            record.fault = str(error)
        return True
    parts = objects_at(message, "parts")
    if not any(_get(part, "function_call") or _get(part, "function_response") for part in parts):
        return False
    record.say(role_of(message) or "assistant", text_of(parts))
    for part in parts:
        if isinstance(call := _get(part, "function_call"), dict) and call.get("name") != _ASKING:
            record.call(call.get("id"), call.get("name"), call.get("args"))
        elif isinstance(result := _get(part, "function_response"), dict) and result.get("name") != _ASKING:
            record.settle(result.get("id"), plain_messages.outcome_of_result(result), result.get("name"))
    return True


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    candidate, blocked = at(reply, "candidates.0"), _get(_get(reply, "prompt_feedback"), "block_reason")
    if not (
        blocked
        or (isinstance(candidate, dict) and (at(candidate, "content.parts") or _get(candidate, "finish_reason")))
    ):
        return False
    for message in _get(reply, "automatic_function_calling_history") or []:
        _read_content(message, record)
    # Its usage is that of the last request alone.
    _read_candidate(candidate or {}, {} if record.calls else reply, record)
    if blocked:
        record.fault = f"the question was stopped by a filter ({blocked})"
    return True


def _read_content(content: Any, record: Record) -> None:
    if isinstance(content, dict) and not read_message(content, record):
        record.say(role_of(content) or "assistant", text_of(content))


def _read_candidate(candidate: dict[str, Any], reply: dict[str, Any], record: Record) -> None:
    _read_content(candidate.get("content"), record)
    for chunk in _get(_get(candidate, "grounding_metadata"), "grounding_chunks") or []:
        if found := _get(chunk, "retrieved_context"):
            record.retrieve(at(found, "text"), at(found, "title") or at(found, "uri"))
    if role_of(candidate.get("content")) != "user":
        record.end_turn(_get(candidate, "finish_reason"), _get(reply, "usage_metadata"), _get(reply, "model_version"))


def read_stream(events: list[Event], record: Record) -> bool:
    chunks = objects_of(events)
    if any(map(_is_event, chunks)):
        for event in chunks:
            read_message(event, record)
        record.hold_open_calls()
        return _ends_whole(chunks, record)
    if not any(
        at(chunk, "candidates.0.content") or _get(at(chunk, "candidates.0"), "finish_reason") for chunk in chunks
    ):
        return False
    parts = [part for chunk in chunks for part in objects_at(chunk, "candidates.0.content.parts")]
    said = "".join(text_of(part) for part in parts)
    whole = {key: value for chunk in chunks for key, value in (at(chunk, "candidates.0") or {}).items()}
    content = {"role": "model", "parts": [{"text": said}, *(part for part in parts if not part.get("text"))]}
    _read_candidate(whole | {"content": content}, chunks[-1], record)
    if not _get(whole, "finish_reason"):
        raise NoEndMark
    return True


def _ends_whole(events: list[dict[str, Any]], record: Record) -> bool:
    """ADK has no end mark, but it does not stop on a piece, nor before the model has seen a result."""
    last = events[-1]
    awaits_the_model = role_of(last.get("content")) == "user" and not _get(last.get("actions"), "skip_summarization")
    if last.get("partial") or awaits_the_model:
        record.say("assistant", "".join(text_of(event.get("content")) for event in events if event.get("partial")))
        raise NoEndMark
    return True
