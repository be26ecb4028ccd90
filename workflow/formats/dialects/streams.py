"""A stream as the cells of an answer: by its dialect, or else by a guess that takes no text from an unknown event."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.dialects import (
    ag_ui,
    anthropic,
    dify,
    flowise,
    gemini,
    langchain,
    ollama,
    openai_chat,
    openai_responses,
    vercel,
)
from workflow.formats.dialects.conversations import record_of, with_record
from workflow.formats.dialects.pydantic_ai import with_output_as_answer
from workflow.formats.dialects.replies import cut_off_in, error_in
from workflow.formats.messages.calls import calls_within, id_of, merged, written_calls
from workflow.formats.messages.chat import is_chat, role_of
from workflow.formats.messages.events import DONE, Event, NoEndMark, StreamFailed, events_in, objects_of
from workflow.formats.messages.outcomes import fault_of_ending, outcome_in
from workflow.formats.messages.pieces import extended
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at

_DIALECTS = (openai_responses, openai_chat, anthropic, gemini, ollama, vercel, ag_ui, langchain, dify, flowise)
_PIECES = ("delta.text", "delta.content", "message.content", "delta", "token", "chunk", "content", "text")
_SAID = re.compile(
    r"token|delta|chunk|text|message|answer|content|response|reply|output|complet|final|data|done|end|result"
)
_NOT_SAID = re.compile(
    r"think|thought|reason|status|progress|ping|heartbeat|log|tool|function|source|context|meta|start|argument|debug|suggest"
)
_RESULT_EVENT = re.compile(r"(tool|function).*(result|output|response|end|error|fail|denied|reject)")
_BROKEN_OFF = ("error", "failed", "abort", "aborted", "cancelled", "canceled")
_ENDING = ("done", "end", "stop", "close", "finish", "complete", DONE)


def cells_in_stream(text: str, paths: Mapping[str, str], *, needs_end: bool = True) -> dict[str, Any]:
    """`paths` lead into each event. Raises `StreamFailed`."""
    events = events_in(text)
    for name, data in events:
        is_about_a_tool = isinstance(data, dict) and "tool" in _label(name, data)
        if name == "error" or (isinstance(data, dict) and not is_about_a_tool and _is_error(data)):
            raise StreamFailed(json_or_text(data))
    fields: dict[str, Any] = {}
    for name, data in events:
        _note_fields(name, data, paths, fields)
    record = Record()
    for dialect in _DIALECTS:
        try:
            if dialect.read_stream(events, record):
                break
        except NoEndMark:
            if needs_end:
                raise
            break
    else:
        return _guessed(events, paths, fields, needs_end)
    if dialect is openai_chat:  # Servers put events of their own among its chunks.
        _read_calls([event for event in events if not at(event.data, "choices")], record)
    cells = with_output_as_answer(record.as_answer(is_whole=False))
    cells["answer"] = cells["answer"] or _mapped_answer(events, paths)
    kept = {field: value for field, value in fields.items() if field in paths.values() or _adds_to(cells, field, value)}
    return with_record(kept, cells)


def has_end_mark(text: str) -> bool:
    """Whether the stream ends on an event that says so, as far as can be told without its dialect."""
    name, data = [Event("", None), *events_in(text)][-1]
    labels = _label(name, data).split() if isinstance(data, dict) else [name]
    return at(data, "done") is True or any(label in _ENDING for label in labels)


def _is_error(data: dict[str, Any]) -> bool:
    return bool(error_in(data) or _label("", data) in _BROKEN_OFF)


def _adds_to(cells: dict[str, Any], field: str, value: Any) -> bool:
    is_token_ids = isinstance(value, list) and isinstance(at(value, "0"), int)
    return field not in cells and field not in ("error", "question") and not is_token_ids


def _mapped_answer(events: list[Event], paths: Mapping[str, str]) -> str:
    """For a server that wraps its own answer in a dialect's events."""
    found = (
        at(data, path) for data in objects_of(events) for path in paths if paths[path] == "answer" and "." not in path
    )
    return _whole([piece for piece in found if isinstance(piece, str)])


def _label(name: str, data: dict[str, Any]) -> str:
    return f"{name} {data.get('type') or data.get('event') or ''}".lower().strip()


def _note_fields(name: str, data: Any, paths: Mapping[str, str], row: dict[str, Any]) -> None:
    if isinstance(data, list) and (field := ANSWER_FIELDS.named(name)):
        row[field] = extended(row.get(field), data)
    if not isinstance(data, dict):
        return
    usage = data["usage"] if isinstance(data.get("usage"), dict) else {}
    named = [(ANSWER_FIELDS.listed_as(key), value) for key, value in (usage | data).items()]
    found = [pair for pair in named if pair[0] not in (*paths.values(), "error")]
    for field, value in [*found, *((field, at(data, path)) for path, field in paths.items())]:
        if field is None or field in ("answer", "id") or value is None:
            continue
        if field == "tools" and not isinstance(value, list):
            row[field] = merged(row.get(field) or [], written_calls(value))
        else:
            row[field] = extended(row.get(field), value)


def _read_calls(events: list[Event], record: Record) -> None:
    for name, data in events:
        if not isinstance(data, dict):
            continue
        kind = data.get("type") or data.get("event") or name
        if _RESULT_EVENT.search(str(kind).lower()) or (kind == "tool" and "tool_call_id" in data):
            last_word = re.split(r"[\W_]", str(kind).lower())[-1]
            outcome = outcome_in({"result": data.get("content"), "outcome": last_word} | data)
            record.settle(id_of(data), outcome, data.get("name") or data.get("tool") or data.get("toolName"))
            continue
        for call in calls_within(data | {"type": "tool_call" if kind == "tool" else kind}):
            record.conclude(record.call(call["id"], call["name"], call["arguments"]), outcome_in(call))


def _guessed(events: list[Event], paths: Mapping[str, str], row: dict[str, Any], needs_end: bool) -> dict[str, Any]:
    objects = objects_of(events)
    if needs_end and objects and objects[-1].get("done") is False:
        raise NoEndMark
    states = [
        holder["messages"] for data in objects for holder in (data, *data.values()) if is_chat(at(holder, "messages"))
    ]
    is_growing = len(states) > 1 and states[-1][: len(states[-2])] == states[-2]
    record = record_of(states[-1] if is_growing else [message for state in states for message in state])
    if not states:
        _read_calls(events, record)
    cells = record.as_answer(is_whole=False)
    pieces = _pieces(events, next((path for path, field in paths.items() if field == "answer"), None))
    if cells["answer"] or pieces:
        row["answer"] = cells["answer"] or _whole(pieces)
    if record.calls:
        row = with_record(row, {"tools": cells["tools"]})
    fault = (
        record.fault or fault_of_ending(at(objects, "-1.reason")) or next(filter(None, map(cut_off_in, objects)), "")
    )
    return row | ({"error": fault} if fault else {})


def _pieces(events: list[Event], answer_path: str | None) -> list[str]:
    """Those under a name for the answer, or else the plain ones."""
    pieces: list[str] = []
    named: list[str] = []
    for name, given in events:
        data = given[0] if isinstance(given, list) and given and role_of(given[0]) else given
        label = _label(name, data) if isinstance(data, dict) else name
        is_known = not label or answer_path or _SAID.search(label) or role_of(data)
        if (
            not is_known
            or _NOT_SAID.search(label)
            or isinstance(data, list)
            or role_of(data) not in (None, "assistant")
        ):
            continue
        if not isinstance(data, dict):
            pieces += [] if name in _ENDING else [data if isinstance(data, str) else json_or_text(data)]
            continue
        found = [at(data, path) for path in ([answer_path] if answer_path else _PIECES)]
        pieces += [piece for piece in found if isinstance(piece, str)][:1]
        if not answer_path:
            named += [
                value for key, value in data.items() if isinstance(value, str) and ANSWER_FIELDS.named(key) == "answer"
            ]
    return named if any(named) else pieces


def _whole(pieces: list[str]) -> str:
    """Most streams send what is new. Some send all so far each time, and some end with the whole."""
    pieces = [piece for piece in pieces if piece] or [""]
    *earlier, last = pieces
    is_growing = all(len(after) > len(before) and after.startswith(before) for before, after in pairwise(pieces))
    if len(pieces) > 2 and (is_growing or last.strip() == "".join(earlier).strip()):
        return last
    return "".join(pieces)
