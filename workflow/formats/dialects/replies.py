"""A reply that is one object, as the cells of an answer: by its dialect, or else by a guess."""

from collections.abc import Mapping
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS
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
from workflow.formats.dialects.conversations import with_messages_read, with_record
from workflow.formats.messages.calls import calls_within, lists_offered_tools, merged, written_calls
from workflow.formats.messages.chat import role_of
from workflow.formats.messages.outcomes import fault_of_ending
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
_STOP_REASONS = ("choices.0.finish_reason", "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
# In a dialect's reply these names mean something else: the tools on offer, token ids, a setting.
_NOT_FIELDS = (
    "tools",
    "context",
    "output",
    "response",
    "input",
    "prompt",
    "id",
    "question",
    "sources",
    "tool_calls",
    "toolCalls",
    "files",
)


def record_in(reply: Any) -> Record | None:
    """None if no dialect claims it."""
    record = Record()
    is_claimed = isinstance(reply, dict) and any(dialect.read_reply(reply, record) for dialect in _DIALECTS)
    return record if is_claimed else None


def cells_in(reply: dict[str, Any], paths: Mapping[str, str]) -> dict[str, Any]:
    """`paths` are where the user says that fields are."""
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
    is_read = record or "transcript" in row
    if "tools" not in paths.values():
        row = _with_every_call(row, _unread(reply) if is_read else reply)
    fault = "" if row.get("error") else cut_off_in(reply)
    return row | ({"error": fault} if fault else {})


def _beside(record: Record, reply: dict[str, Any]) -> dict[str, Any]:
    """A server may add fields of its own, such as `contexts`, to a dialect's reply."""
    is_service = (
        record.model
        or "choices" in reply
        or "object" in reply
        or "steps" in reply
        or "source_nodes" in reply
        or "current_agent_name" in reply
    )
    added = {
        name: value
        for name, value in reply.items()
        if ANSWER_FIELDS.listed_as(name) and value not in (None, [], "") and not (is_service and name in _NOT_FIELDS)
    }
    if "choices" in reply and reply.get("sources"):
        added["sources"] = reply["sources"]
    return with_record(added, record.as_answer(is_whole=False))


def _unread(reply: dict[str, Any]) -> dict[str, Any]:
    """What a server has put beside the messages that were read, such as its own log of steps."""
    return {name: value for name, value in reply.items() if name in ("metadata", "meta", "debug", "trace")}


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
    return next(filter(None, (fault_of_ending(at(reply, path)) for path in _STOP_REASONS)), "")


def error_in(reply: dict[str, Any]) -> str:
    """What a server says went wrong, though its status was 200."""
    if error := reply.get("error") or reply.get("errors") or reply.get("__error__"):
        return json_or_text(error)
    if reply.get("success") is False or reply.get("ok") is False or reply.get("status") == "error":
        return json_or_text(reply.get("message") or reply.get("detail") or "it says that it did not succeed")
    return ""
