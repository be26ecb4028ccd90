"""A list of messages, each in any dialect, as a record and as the cells of an answer."""

import re
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.dialects import gemini, langchain, openai_responses, plain_messages, pydantic_ai, vercel
from workflow.formats.messages.calls import calls_within, combined, lists_offered_tools, written_calls
from workflow.formats.messages.chat import is_chat, role_of
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, opened
from workflow.trace.task import CALL, Message

# Each takes the messages that are its own.
_DIALECTS = (pydantic_ai, gemini, langchain, openai_responses, vercel)
_SPEAKER = re.compile(
    r"^[ \t]*(user|human|customer|q|assistant|ai|bot|agent|a|system)[ \t]*:[ \t]*", re.IGNORECASE | re.MULTILINE
)
_SPEAKERS = {"system": "system"} | dict.fromkeys(("user", "human", "customer", "q"), "user")


def record_of(messages: list[Any]) -> Record:
    record = Record()
    read_messages(messages, record)
    return record


def read_messages(messages: list[Any], record: Record) -> None:
    for message in messages:
        if isinstance(message, dict) and not any(dialect.read_message(message, record) for dialect in _DIALECTS):
            plain_messages.read_message(message, record)


def history_in(value: Any) -> list[Message]:
    """Earlier turns as people write them: messages, pairs, texts in turn, or lines such as "User: …"."""
    if is_chat(value):
        return [turn for turn in record_of(value).turns if turn.role != CALL]
    if isinstance(value, list):
        texts = []
        for item in value:
            texts += item if isinstance(item, list) else list(item.values()) if isinstance(item, dict) else [item]
        return [Message("assistant" if number % 2 else "user", json_or_text(text)) for number, text in enumerate(texts)]
    opening, *parts = _SPEAKER.split(json_or_text(value))
    turns = [Message("user", opening.strip())] if opening.strip() else []
    for speaker, text in zip(parts[::2], parts[1::2], strict=True):
        turns.append(Message(_SPEAKERS.get(speaker.lower(), "assistant"), text.strip()))
    return turns


def are_messages(value: Any) -> bool:
    """Whether it is a list of messages or of an agent's items."""
    # A call's type, "function", is also a role.
    items = value if isinstance(value, list) else []
    return any(role_of(item) in ("user", "assistant") or at(item, "raw_item") for item in items)


def with_messages_read(reply: dict[str, Any]) -> dict[str, Any]:
    """A live assistant's reply, with the answer and the calls that its `messages` hold, if it has any."""
    messages = opened(reply.get("messages"))
    if not (are_messages(messages) or (isinstance(messages, list) and (is_chat(messages) or calls_within(messages)))):
        return reply
    record = record_of(messages)
    if reply.get("__interrupt__"):  # LangGraph has stopped to ask.
        record.hold_open_calls()
    cells = record.as_answer(is_whole=False)
    if (structured := reply.get("structured_response")) is not None:
        cells = langchain.with_structured_response(cells, structured)
    read = ("messages", "__interrupt__", "structured_response")
    return with_record({name: value for name, value in reply.items() if name not in read}, cells)


def with_record(cells: dict[str, Any], recorded: dict[str, Any]) -> dict[str, Any]:
    """The cells, with what a record adds to them. They cannot hide one of its calls, nor that it broke off."""
    columns = [name for name in cells if ANSWER_FIELDS.named(name) == "tools"]
    row = {name: value for name, value in cells.items() if name not in columns}
    listed = [call for name in columns if not lists_offered_tools(cells[name]) for call in written_calls(cells[name])]
    if not (listed or "tools" in recorded):
        row = dict(cells)
    if listed:
        calls = combined(recorded.get("tools", []), listed)
        recorded = {name: value for name, value in recorded.items() if name != "transcript"} | {"tools": calls}
    if "error" in recorded and not row.get("error"):
        row.pop("error", None)
    fields = set(map(ANSWER_FIELDS.named, row))
    return {name: value for name, value in recorded.items() if name not in fields} | row
