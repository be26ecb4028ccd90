"""A reply that is one object, as the cells of an answer: by its dialect, or else by a guess."""

from collections.abc import Mapping
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS, squash
from workflow.formats.dialects import (
    anthropic,
    dify,
    flowise,
    gemini,
    langchain,
    llama_index,
    ollama,
    openai_chat,
    openai_responses,
    pydantic_ai,
    vercel,
)
from workflow.formats.dialects.conversations import are_messages, with_messages_read, with_record
from workflow.formats.messages.calls import (
    NOT_THE_ASSISTANT_S,
    calls_within,
    lists_offered_tools,
    merged,
    written_calls,
)
from workflow.formats.messages.chat import role_of
from workflow.formats.messages.outcomes import CUT_OFF, fault_of_ending
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at

ANSWERS = frozenset(("answer", "label", "predicted_label", "facts"))
_DIALECTS = (
    pydantic_ai,
    openai_responses,
    openai_chat,
    anthropic,
    gemini,
    ollama,
    vercel,
    llama_index,
    dify,
    flowise,
    langchain,
)
_PLAIN_KEYS = ("text", "message", "content", "result", "completion")
_ABOUT_THE_REPLY = ("usage", "metadata", "meta")
_STOP_REASONS = (
    "choices.0.finish_reason",
    "finish_reason",
    "finishReason",
    "stop_reason",
    "stopReason",
    "done_reason",
    "metadata.finish_reason",
)


def record_in(reply: Any) -> Record | None:
    """None if no dialect claims it."""
    record = Record()
    is_claimed = isinstance(reply, dict) and any(dialect.read_reply(reply, record) for dialect in _DIALECTS)
    return record if is_claimed else None


def cells_in(reply: dict[str, Any], paths: Mapping[str, str]) -> dict[str, Any]:
    """`paths` are where the user says that fields are."""
    if reply.keys() == {"value", "interrupts"} and isinstance(reply["value"], dict):  # LangGraph's `GraphOutput`.
        reply = reply["value"] | {"__interrupt__": reply["interrupts"]}
    record = record_in(reply)
    known = _beside(record, reply) if record else _guessed(reply)
    taken = set(paths.values()) | ({"answer"} if "predicted_label" in paths.values() else set())
    roots = {path.partition(".")[0] for path in paths} - {"error"}
    row = {name: value for name, value in known.items() if ANSWER_FIELDS.named(name) not in taken and name not in roots}
    for path, field in paths.items():
        parent, _, last = path.rpartition(".")
        holder = at(reply, parent) if parent else reply
        if record and field == "answer" and (at(holder, "thought") or at(holder, "type") == "thinking"):
            row[field] = known["answer"]
        elif at(reply, path) is not None or (isinstance(holder, dict) and last in holder):
            row[field] = at(reply, path)
    row = with_messages_read(row)
    # A dialect has read its own keys, and may repeat a call under several.
    unread = {name: reply[name] for name in reply if name in _ABOUT_THE_REPLY} if record else reply
    inner_records: list[dict[str, Any]] = []
    unread = _take_records(unread, inner_records)
    shown = ("error", "contexts") if "tools" in paths.values() else ("error", "contexts", "tools")
    for inner in inner_records:
        if inner.get("tools") != row.get("tools") or "tools" not in row or inner.get("error"):
            row = with_record(row, {name: inner[name] for name in shown if inner.get(name)})
    if "tools" not in paths.values():
        row = _with_every_call(row, unread)
    fault = "" if row.get("error") else cut_off_in(reply)
    return row | ({"error": fault} if fault else {})


def _beside(record: Record, reply: dict[str, Any]) -> dict[str, Any]:
    """A server may add fields of its own, such as `contexts`, to a dialect's reply."""
    added = {}
    for name, value in reply.items():
        field = ANSWER_FIELDS.listed_as(name)
        if field and value not in (None, [], "") and _is_a_field(name, field, value):
            added[name] = value
    return with_record(added, record.as_answer(is_whole=False))


def _is_a_field(name: str, field: str, value: Any) -> bool:
    """A dialect uses some of our names for other things: its own output, the tools on offer, token ids."""
    if field in ("answer", "id", "question"):
        return name == "answer"
    first = at(value, "0")
    if field == "tools":
        return isinstance(first, str) or bool(at(first, "arguments"))
    return not isinstance(first, int | dict) or (field == "contexts" and isinstance(first, dict))


def _take_records(reply: dict[str, Any], found: list[dict[str, Any]], depth: int = 0) -> dict[str, Any]:
    """Adds to `found` the cells of each result or list of messages inside, as under `raw`. Gives the rest."""
    rest = {}
    for name, inner in reply.items():
        if squash(name) in NOT_THE_ASSISTANT_S:
            continue
        if record := record_in(inner):
            found.append(record.as_answer(is_whole=False))
        elif are_messages(inner):
            beside = {key: reply.get(key) for key in ("__interrupt__", "structured_response")}
            found.append(with_messages_read({"messages": inner} | beside))
        else:
            rest[name] = _take_records(inner, found, depth + 1) if isinstance(inner, dict) and depth < 2 else inner
    return rest


def _guessed(reply: dict[str, Any]) -> dict[str, Any]:
    row = {name: value for name, value in reply.items() if name != "usage"}
    if isinstance(usage := reply.get("usage"), dict):
        row = {name: value for name, value in usage.items() if ANSWER_FIELDS.listed_as(name)} | row
    message = reply.get("message") or reply
    if role_of(message) == "assistant":
        counts = {name: value for name, value in row.items() if ANSWER_FIELDS.listed_as(name) not in (None, "answer")}
        return with_messages_read(counts | {"messages": [message]})
    for name, value in row.items():  # As in `{"answer": chain.invoke(question)}`.
        if ANSWER_FIELDS.named(name) == "answer" and (inner := record_in(value)):
            return with_record({key: row[key] for key in row if key != name}, inner.as_answer(is_whole=False))
    row = with_messages_read(row)
    is_flat = not any(isinstance(value, dict) for name, value in row.items() if name not in _ABOUT_THE_REPLY)
    plain = [name for name in _PLAIN_KEYS if isinstance(row.get(name), str)]
    if is_flat and len(plain) == 1 and ANSWERS.isdisjoint(map(ANSWER_FIELDS.named, row)):
        row["answer"] = row.pop(plain[0])
    if isinstance(row.get("source_documents"), list) and "contexts" not in map(ANSWER_FIELDS.named, row):
        row["contexts"] = row.pop("source_documents")
    return row


def _with_every_call(row: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
    """A call counts wherever the reply shows it."""
    spotted = calls_within(reply)
    columns = [name for name in row if ANSWER_FIELDS.named(name) == "tools" and row[name] is not None]
    if not spotted and len(columns) < 2:
        return row
    listed: list[Any] = []
    for name in columns:
        listed = merged(listed, [] if spotted and lists_offered_tools(row[name]) else written_calls(row[name]))
    return {name: value for name, value in row.items() if name not in columns} | {"tools": merged(listed, spotted)}


def cut_off_in(reply: dict[str, Any]) -> str:
    """Empty unless the reply, or this event of it, says that the model did not come to its end."""
    if reply.get("truncated") is True or reply.get("status") == "incomplete":
        return CUT_OFF
    return next(filter(None, (fault_of_ending(at(reply, path)) for path in _STOP_REASONS)), "")


def error_in(reply: dict[str, Any]) -> str:
    """What a server says went wrong, though its status was 200."""
    if error := reply.get("error") or reply.get("errors") or reply.get("__error__"):
        return json_or_text(error)
    if reply.get("success") is False or reply.get("ok") is False or reply.get("status") == "error":
        return json_or_text(reply.get("message") or reply.get("detail") or "it says that it did not succeed")
    return ""
