"""Anthropic's Messages, and Bedrock's Converse, which Strands' results follow."""

from typing import Any

from workflow.formats.dialects import plain_messages
from workflow.formats.messages.events import Event, NoEndMark
from workflow.formats.messages.pieces import Pieces
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    if isinstance(message := at(reply, "output.message"), dict) and "stopReason" in reply:
        plain_messages.read_message(message | {"stop_reason": reply["stopReason"], "usage": reply.get("usage")}, record)
    elif isinstance(reply.get("message"), dict) and "stop_reason" in reply:
        _read_strands_result(reply, record)
    elif reply.get("role") == "assistant" and "stop_reason" in reply:
        plain_messages.read_message(reply, record)
        for block in objects_at(reply, "content"):
            for citation in objects_at(block, "citations"):
                _read_citation(citation, record)
    else:
        return False
    return True


def _read_citation(citation: dict[str, Any], record: Record) -> None:
    record.retrieve(
        citation.get("cited_text"), citation.get("source") or citation.get("document_title") or citation.get("url")
    )


def _read_strands_result(result: dict[str, Any], record: Record) -> None:
    """Its metrics hold the messages of all that the agent was ever asked, a cycle at a time."""
    cycles = len(objects_at(result, "metrics.agent_invocations.-1.cycles"))
    steps = [step for cycle in objects_at(result, "metrics.traces")[-cycles:] for step in objects_at(cycle, "children")]
    messages = [step["message"] for step in steps if isinstance(step.get("message"), dict)]
    record.shows_calls = bool(messages)
    for message in messages or [result["message"]]:
        plain_messages.read_message(message, record)
    record.hold_open_calls()
    record.end_turn(result["stop_reason"])


def read_stream(events: list[Event], record: Record) -> bool:
    objects: list[dict[str, Any]] = [{"type": name} | data for name, data in events if isinstance(data, dict)]
    if not any(event["type"] in ("message_start", "content_block_start", "content_block_delta") for event in objects):
        return False
    pieces, reason, is_open = Pieces(record), None, True
    usage: dict[str, Any] = {}
    for event in objects:
        kind, block = event["type"], event.get("content_block")
        if kind == "message_start":
            is_open, usage, record.model = True, at(event, "message.usage") or {}, str(at(event, "message.model") or "")
        elif kind == "content_block_start" and isinstance(block, dict):
            _start_block(event.get("index"), block, pieces, record)
        elif kind == "content_block_delta" and isinstance(piece := at(event, "delta.partial_json"), str):
            pieces.call(event.get("index"), arguments=piece)
        elif kind == "content_block_delta" and isinstance(citation := at(event, "delta.citation"), dict):
            _read_citation(citation, record)
        elif kind == "content_block_delta":
            pieces.text(at(event, "delta.text"))
        elif kind == "message_delta":
            reason = at(event, "delta.stop_reason")
            usage = usage | {name: count for name, count in (event.get("usage") or {}).items() if count is not None}
        elif kind == "message_stop":
            pieces.flush()
            record.end_turn(reason, usage)
            is_open = False
    if is_open:
        pieces.flush()
        record.end_turn(reason, usage)
        raise NoEndMark
    return True


def _start_block(index: Any, block: dict[str, Any], pieces: Pieces, record: Record) -> None:
    kind = str(block.get("type"))
    if kind.endswith("tool_use"):
        pieces.call(index, block.get("id"), block.get("name"), block.get("input"))
    elif kind.endswith("tool_result"):
        pieces.flush()
        record.settle(block.get("tool_use_id"), plain_messages.outcome_of_result(block))
    elif kind == "text":
        pieces.text(block.get("text"))
