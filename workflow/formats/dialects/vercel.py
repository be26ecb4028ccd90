"""The Vercel AI SDK: its messages for the page and for the model, its results, and its streams."""

from typing import Any

from workflow.formats.dialects import plain_messages
from workflow.formats.messages.events import CODED, DONE, Event, NoEndMark, StreamFailed, objects_of
from workflow.formats.messages.outcomes import DENIED, WAITING, Outcome, outcome_in
from workflow.formats.messages.pieces import Pieces
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at

_NOT_YET = ("input-streaming", "input-available", "call", "partial-call")
_ENDINGS = {
    "tool-output-error": "error",
    "tool-input-error": "error",
    "tool-error": "error",
    "tool-output-denied": "denied",
}
# What version 4's codes are called now.
_CODES = {
    "0": "text-delta",
    "3": "error",
    "9": "tool-call",
    "a": "tool-result",
    "b": "tool-input-start",
    "d": "finish",
    "e": "finish-step",
    "h": "source",
}
_SIGNS = ("start-step", "text-start", "text-delta", "tool-input-start", "tool-input-available")


def _is_own(part: dict[str, Any]) -> bool:
    return "toolCallId" in part or part.get("type") in ("step-start", "tool-invocation", "tool-approval-response")


def read_message(message: dict[str, Any], record: Record) -> bool:
    parts = objects_at(message, "parts") or objects_at(message, "content")
    if not any(map(_is_own, parts)):
        return False
    pieces = Pieces(record)
    for part in parts:
        _read_part(part.get("toolInvocation") or part, pieces, record)
    pieces.flush()
    is_unfinished = any(part.get("state") == "streaming" for part in parts)
    record.end_turn("incomplete" if is_unfinished else at(message, "metadata.finishReason"))
    return True


def _read_part(part: dict[str, Any], pieces: Pieces, record: Record) -> None:
    """Of a message, of a step or of a stream."""
    kind, call_id = str(part.get("type")), part.get("toolCallId") or at(part, "toolCall.toolCallId")
    if kind in ("text", "text-delta"):
        pieces.text(next((part[key] for key in ("delta", "text", "textDelta") if key in part), None))
    elif kind.startswith("source"):
        record.retrieve(at(part, "providerMetadata.anthropic.citedText"), part.get("filename") or part.get("url"))
    elif kind in ("step-start", "start-step"):
        pieces.flush()
    elif (call_id or "toolName" in part or kind == "tool-result") and kind != "tool-input-delta":
        pieces.flush()
        _read_tool_part(kind, call_id, part, record)


def _read_tool_part(kind: str, call_id: Any, part: dict[str, Any], record: Record) -> None:
    name = part.get("toolName") or (kind.removeprefix("tool-") if "state" in part else None)
    if "state" in part or kind in ("tool-call", "tool-input-start", "tool-input-available", "tool-input-error"):
        record.call(call_id, name, part.get("input", part.get("args")))
    if kind == "tool-approval-request" or part.get("state") in _NOT_YET or part.get("preliminary"):
        record.settle(call_id, WAITING)
    elif kind in _ENDINGS:
        record.settle(call_id, outcome_in(part | {"status": _ENDINGS[kind]}), name)
    elif "state" in part or kind in ("tool-result", "tool-output-available"):
        record.settle(call_id, _outcome(part), name)


def _outcome(part: dict[str, Any]) -> Outcome:
    output = part.get("output")
    kind = str(at(output, "type"))
    if at(part, "approval.approved") is False or kind == "execution-denied":
        return DENIED
    if (
        kind in ("text", "json", "content", "error-text", "error-json")
        and isinstance(output, dict)
        and "value" in output
    ):
        return outcome_in({"result": output["value"], "is_error": kind.startswith("error")})
    return plain_messages.outcome_of_result(part)


def read_reply(result: dict[str, Any], record: Record) -> bool:
    steps = objects_at(result, "steps")
    if not any("finishReason" in step for step in steps):
        if not {"text", "toolCalls", "toolResults"} <= result.keys():
            return False
        steps = [result]
    for step in steps:
        pieces = Pieces(record)
        for part in objects_at(step, "content") or _parts_of_older(step):
            _read_part(part, pieces, record)
        pieces.flush()
        record.end_turn(step.get("finishReason"), step.get("usage"), at(step, "response.modelId"))
    record.hold_open_calls()
    return True


def _parts_of_older(step: dict[str, Any]) -> list[dict[str, Any]]:
    """A step without `content` has its text, its calls and their results apart."""
    calls = [{"type": "tool-call"} | part for part in objects_at(step, "toolCalls")]
    results = [{"type": "tool-result"} | part for part in objects_at(step, "toolResults")]
    return [{"type": "text", "text": step.get("text")}, *calls, *results]


def read_stream(events: list[Event], record: Record) -> bool:
    is_coded = bool(events) and events[0].name.startswith(CODED)
    parts = [_from_version_4(*event) for event in events] if is_coded else objects_of(events)
    if not (is_coded or any(part.get("type") in _SIGNS for part in parts)):
        return False
    pieces, reason = Pieces(record), None
    for part in parts:
        if part.get("type") in ("error", "abort"):
            raise StreamFailed(str(part.get("errorText") or part.get("text") or part["type"]))
        _read_part(part, pieces, record)
        reason = part.get("finishReason") or reason
    pieces.flush()
    record.hold_open_calls()
    finish = next((part for part in parts if part.get("type") == "finish"), None)
    record.end_turn(reason, at(finish, "usage"))
    if finish is None and events[-1].name != DONE:
        raise NoEndMark
    return True


def _from_version_4(name: str, data: Any) -> dict[str, Any]:
    return (data if isinstance(data, dict) else {"text": data}) | {"type": _CODES.get(name.removeprefix(CODED), "data")}
