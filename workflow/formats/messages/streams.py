"""A reply that came in pieces, as server-sent events or as lines of JSON, put together again."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.messages.calls import SpottedCall, calls_within, merged, name_of, written_calls
from workflow.formats.messages.chat import is_chat, reply_in, role_of
from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.paths import at, opened
from workflow.validation.errors import InputError


class StreamedCalls:
    """Fed one event after another."""

    def __init__(self) -> None:
        self._calls: dict[object, SpottedCall] = {}
        # The call whose pieces come under each index. A later round of calls uses the same indexes again.
        self._open: dict[str, SpottedCall] = {}

    def all(self) -> list[SpottedCall]:
        """In the order in which they began."""
        return list(self._calls.values())

    def note(self, kind: str, data: dict[str, Any]) -> None:
        """`kind` is the event's own name, which some servers use in place of a type."""
        if isinstance(delta := at(data, "choices.0.delta"), dict):
            legacy = [{"function": delta["function_call"]}] if delta.get("function_call") else []
            parts = delta.get("tool_calls") or legacy
            for part in parts if isinstance(parts, list) else [parts]:
                self._note_piece(part)
        elif isinstance(piece := at(data, "delta.partial_json"), str) and str(data.get("index")) in self._open:
            call = self._open[str(data.get("index"))]
            call["arguments"] = f"{call['arguments'] or ''}{piece}"
        else:
            kind = data.get("type") or data.get("event") or kind
            is_call = kind == "tool" and "tool_call_id" not in data
            for call in calls_within(data | {"type": "tool_call" if is_call else kind}):
                self._note_whole(call, data.get("index"))

    def _note_piece(self, part: Any) -> None:
        index, given_id = str(at(part, "index")), at(part, "id")
        name, call = at(part, "function.name") or "", self._open.get(index)
        if call is None or (given_id and given_id != call["id"]) or (name and call["arguments"]):
            call = self._open[index] = self._calls[object()] = {"name": "", "arguments": "", "id": given_id}
        if name != call["name"]:
            call["name"] += str(name)
        piece = json_or_text(given) if isinstance(given := at(part, "function.arguments"), dict) else given or ""
        call["arguments"] = f"{call['arguments'] or ''}{piece}"

    def _note_whole(self, call: SpottedCall, index: object) -> None:
        key = (call["id"], name_of(call)) if call["id"] else object()
        known = self._calls.setdefault(key, call)
        known.update({name: value for name, value in call.items() if value})
        if index is not None and not known["arguments"]:
            self._open[str(index)] = known


_PIECES = (
    *("choices.0.delta.content", "choices.0.text", "delta.text", "delta.content", "message.content"),
    *("delta", "token", "chunk", "content", "text"),
)
_EVENT_LINE = re.compile(r"(data|event|id|retry)?:")
# Events that hold no words of the answer, whatever their keys are called.
_NOT_SAID = re.compile(r"think|reason|status|progress|ping|heartbeat|log|tool|function|source|context|meta|start")
_ENDING = ("done", "end", "stop", "close", "finish", "complete")
_BEGINNINGS_AND_ENDS = (("message_start", "message_stop"), ("RUN_STARTED", "RUN_FINISHED"))
_STOP_REASONS = (
    *("choices.0.finish_reason", "candidates.0.finishReason", "delta.stop_reason", "incomplete_details.reason"),
    *("finish_reason", "finishReason", "stop_reason", "done_reason", "response.incomplete_details.reason"),
)
# Version 4 of Vercel's AI SDK begins each line with a code for its kind.
_CODED_LINE = re.compile(r'([0-9a-k]):([\[{"].*)')
_CODED_KINDS = {"0": "text", "3": "error", "9": "tool_call"}


class StreamFailed(Exception):
    """The stream says that the service broke off."""


def is_stream(text: str) -> bool:
    """For a server that does not say so."""
    lines = [line for line in text.splitlines()[:50] if line.strip()]
    if any(line.startswith("data:") for line in lines) and all(map(_EVENT_LINE.match, lines)):
        return True
    if lines and all(map(_CODED_LINE.fullmatch, lines)):
        return True
    return len(lines) > 1 and all(isinstance(opened(line), dict) for line in lines)


def events_in(text: str) -> Iterator[tuple[str, Any]]:
    """Each one's name and data."""
    if text.lstrip().startswith("{"):
        yield from (("", opened(line)) for line in text.split("\n") if line.strip())
        return
    if _CODED_LINE.match(text):
        yield from ((_CODED_KINDS.get(code, "meta"), _parsed(data.strip())) for code, data in _CODED_LINE.findall(text))
        return
    for block in re.split(r"\n\n+", re.sub(r"\r\n?", "\n", text)):
        lines = [line.partition(":") for line in block.split("\n")]
        data = [value.removeprefix(" ") for name, _, value in lines if name == "data"]
        kind = next((value.strip().lower() for name, _, value in lines if name == "event"), "")
        whole = "\n".join(data)
        # Some servers leave out the blank line between events.
        for payload in (
            data if len(data) > 1 and all(line.startswith(("{", "[DONE]")) for line in data) else [whole] * bool(data)
        ):
            if payload.strip() != "[DONE]":
                yield kind, _parsed(payload)


def _parsed(data: str) -> Any:
    try:
        return parse_json("", data) if len(data) > 1 and data[0] + data[-1] in ('""', "{}", "[]") else data
    except InputError:
        return data


def joined(text: str, paths: Mapping[str, str]) -> dict[str, Any]:
    """The fields of a recorded answer. `paths` lead into each event. Raises `StreamFailed`."""
    answer_path = next((path for path, field in paths.items() if field == "answer"), None)
    pieces: list[str] = []
    named: list[str] = []
    row: dict[str, Any] = {}
    calls, events = StreamedCalls(), list(events_in(text))
    _check_ending(events, text)
    for kind, given in events:
        # LangGraph sends a piece of a message with its metadata.
        data = given[0] if isinstance(given, list) and given and role_of(given[0]) else given
        if not isinstance(data, dict):
            if field := ANSWER_FIELDS.named(kind) if isinstance(data, list) else None:
                row[field] = [*row.get(field, []), *data]
            elif not (_NOT_SAID.search(kind) or kind in _ENDING or isinstance(data, list)):
                pieces.append(data if isinstance(data, str) else json_or_text(data))
            continue
        calls.note(kind, data)
        _note_fields(data, paths, row)
        if why := why_cut_off(data):
            row["error"] = why
        labels = f"{kind} {data.get('type') or data.get('event') or ''}".lower()
        if _NOT_SAID.search(labels) or role_of(data) not in (None, "assistant"):
            continue
        found = [at(data, path) for path in ([answer_path] if answer_path else _PIECES)]
        pieces += [piece for piece in found if isinstance(piece, str)][:1]
        if not answer_path:
            said = _said_in_messages(data)
            named = [said] if said else named + _named_answers(data)
    if calls.all():
        row["tools"] = merged(written_calls(row.get("tools", [])), calls.all())
    if any(named) or pieces:
        row["answer"] = _whole(named if any(named) else pieces)
    return row


def _check_ending(events: list[tuple[str, Any]], text: str) -> None:
    """Only a protocol that marks its end shows when it is missing."""
    objects = [data for _, data in events if isinstance(data, dict)]
    for kind, data in events:
        if kind == "error" or (isinstance(data, dict) and (data.get("error") or data.get("type") == "error")):
            raise StreamFailed(json_or_text(data))
    types = [data.get("type") for data in objects]
    is_chunked = any(data.get("object") == "chat.completion.chunk" for data in objects)
    has_finished = "[DONE]" in text[-100:] or any(at(data, "choices.0.finish_reason") for data in objects[-3:])
    is_open = any(begin in types and end not in types for begin, end in _BEGINNINGS_AND_ENDS)
    if (is_chunked and not has_finished) or is_open or (objects and objects[-1].get("done") is False):
        raise StreamFailed("it broke off before its last event")


def why_cut_off(reply: dict[str, Any]) -> str:
    """Empty unless the reply, or this event of it, says that the model ran out of tokens."""
    if any(at(reply, path) in ("length", "max_tokens", "MAX_TOKENS", "max_output_tokens") for path in _STOP_REASONS):
        return "its answer was cut off at the token limit"
    return ""


def _named_answers(data: dict[str, Any]) -> list[str]:
    return [value for name, value in data.items() if isinstance(value, str) and ANSWER_FIELDS.named(name) == "answer"]


def _said_in_messages(data: dict[str, Any]) -> str:
    """LangGraph sends its whole state, or what each of its nodes added."""
    for holder in (data, *data.values()):
        if isinstance(holder, dict) and is_chat(holder.get("messages")):
            return reply_in(holder["messages"]) or ""
    return ""


def _note_fields(data: dict[str, Any], paths: Mapping[str, str], row: dict[str, Any]) -> None:
    usage = data["usage"] if isinstance(data.get("usage"), dict) else {}
    named = [(ANSWER_FIELDS.listed_as(name), value) for name, value in (usage | data).items()]
    found = [pair for pair in named if pair[0] not in paths.values()]
    for field, value in [*found, *((field, at(data, path)) for path, field in paths.items())]:
        if field in (None, "answer", "id") or value is None:
            continue
        earlier = row.get(str(field))
        if field == "tools" and not isinstance(value, list):
            row[field] = merged(earlier or [], written_calls(value))
            continue
        # A list may come bit by bit, or again in full.
        is_more = isinstance(earlier, list) and isinstance(value, list) and value[: len(earlier)] != earlier
        row[str(field)] = earlier + value if is_more else value


def _whole(pieces: list[str]) -> str:
    """Most streams send what is new. Some send all so far each time, and some end with the whole."""
    pieces = [piece for piece in pieces if piece] or [""]
    *earlier, last = pieces
    is_growing = all(len(after) > len(before) and after.startswith(before) for before, after in pairwise(pieces))
    if len(pieces) > 2 and (is_growing or last.strip() == "".join(earlier).strip()):
        return last
    return "".join(pieces)
