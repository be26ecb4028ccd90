"""LangChain's messages and agents, and what LangGraph's server streams."""

from itertools import groupby
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.dialects import plain_messages
from workflow.formats.messages.calls import calls_within
from workflow.formats.messages.chat import body_of, role_of, text_of
from workflow.formats.messages.events import Event, NoEndMark, objects_of
from workflow.formats.messages.outcomes import outcome_in
from workflow.formats.messages.pieces import Pieces
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at

_MODES = ("values", "updates", "messages")


def _is_own(message: Any) -> bool:
    if not isinstance(message, dict):
        return False
    return (
        not {"response_metadata", "usage_metadata", "additional_kwargs"}.isdisjoint(body_of(message))
        or message.get("lc") == 1
    )


def read_message(message: dict[str, Any], record: Record) -> bool:
    body = body_of(message)
    if not _is_own(message) or role_of(message) != "assistant":
        return False
    # Its content and `additional_kwargs` repeat the calls in the service's own form.
    listed = {key: body[key] for key in ("tool_calls", "invalid_tool_calls") if body.get(key)}
    plain_messages.read_message(
        ({"content": text_of(message), **listed} if listed else body) | {"role": "assistant"}, record
    )
    about = body.get("response_metadata") or {}
    record.end_turn(_ending(about), body.get("usage_metadata") or at(about, "token_usage"), at(about, "model_name"))
    return True


def _ending(about: Any) -> Any:
    paths = ("incomplete_details.reason", "finish_reason", "stop_reason", "stopReason", "done_reason", "status")
    return next(filter(None, (at(about, path) for path in paths)), None)


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    """A bare message, or the result of an `AgentExecutor`."""
    steps = reply.get("intermediate_steps", reply.get("intermediateSteps"))
    if not isinstance(steps, list):
        return read_message(reply, record)
    for step in steps:
        action, observation = (
            (step.get("action"), step.get("observation")) if isinstance(step, dict) else (at(step, "0"), at(step, "1"))
        )
        for call in (
            calls_within(body_of(action if isinstance(action, dict) else {}) | {"message_log": None})
            or calls_within(step)[:1]
            or [{}]
        ):
            record.conclude(
                record.call(None, call.get("name"), call.get("arguments")), outcome_in({"result": observation})
            )
    record.say("assistant", text_of(reply.get("output")))
    return True


def read_stream(events: list[Event], record: Record) -> bool:
    """The modes may be mixed. Each tells the whole story, so the plainest is read."""
    by_mode: dict[str, list[Any]] = {mode: [] for mode in _MODES}
    for name, data in events:
        by_mode.get(name or "messages", []).append(data)
    chunks = [data[0] for data in by_mode["messages"] if isinstance(data, list) and data and role_of(data[0])]
    states = [state for state in by_mode["values"] if objects_at(state, "messages")]
    updates = [
        message for update in by_mode["updates"] for node in _nodes(update) for message in objects_at(node, "messages")
    ]
    if not (states or updates or chunks):
        return False
    messages = (
        objects_at(states[-1], "messages")
        if states
        else list({at(message, "id") or id(message): message for message in updates}.values())
    )
    is_whole = True
    if messages:
        for message in messages:
            _read_any(message, record)
    else:
        is_whole = _read_chunks(chunks, record) or events[0].name != "metadata"
    is_interrupted = any("__interrupt__" in data for data in objects_of(events))
    record.hold_open_calls()
    # There is no end mark, but a graph goes on until its model has had the last word.
    has_last_word = bool(record.turns) and record.turns[-1].role == "assistant"
    if not (is_whole and (has_last_word or is_interrupted)):
        raise NoEndMark
    return True


def _nodes(update: Any) -> list[Any]:
    return list(update.values()) if isinstance(update, dict) else []


def _read_any(message: dict[str, Any], record: Record) -> None:
    if not read_message(message, record):
        plain_messages.read_message(message, record)


def _read_chunks(chunks: list[dict[str, Any]], record: Record) -> bool:
    """Gives whether the last message is marked as ended."""
    has_ended = True
    for _, group in groupby(chunks, lambda chunk: (chunk.get("type"), chunk.get("id"))):
        same = list(group)
        if same[0].get("type") != "AIMessageChunk":
            for message in same:
                _read_any(message, record)
            has_ended = True
            continue
        pieces = Pieces(record)
        for chunk in same:
            pieces.text(text_of(chunk))
            for call in objects_at(chunk, "tool_call_chunks") or objects_at(chunk, "tool_calls"):
                pieces.call(call.get("index"), call.get("id"), call.get("name"), call.get("args"))
        pieces.flush()
        reason = next(filter(None, (_ending(chunk.get("response_metadata")) for chunk in reversed(same))), None)
        record.end_turn(reason, next(filter(None, (chunk.get("usage_metadata") for chunk in reversed(same))), None))
        has_ended = bool(reason) or same[-1].get("chunk_position") == "last"
    return has_ended


def with_structured_response(cells: dict[str, Any], structured: Any) -> dict[str, Any]:
    """It is the answer, though the model may have given it by a call."""
    calls = [call for call in cells["tools"] if not str(call.get("result")).startswith("Returning structured response")]
    kept = {name: value for name, value in cells.items() if name != "transcript"}
    return kept | {"answer": json_or_text(structured), "tools": calls}
