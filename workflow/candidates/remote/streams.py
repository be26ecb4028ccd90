"""A reply that came in pieces, as server-sent events or as lines of JSON, put together again."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from workflow.formats.cells import json_or_text
from workflow.formats.fields import ANSWER_FIELDS
from workflow.formats.json_rows import parse_json
from workflow.formats.paths import at, opened
from workflow.validation.errors import InputError

_PIECES = (
    *("choices.0.delta.content", "choices.0.text", "delta.text", "delta.content", "message.content"),
    *("delta", "token", "chunk", "content", "text"),
)
_EVENT_LINE = re.compile(r"(data|event|id|retry)?:")
# Events that hold no words of the answer, whatever their keys are called.
_NOT_SAID = re.compile(r"think|reason|status|progress|ping|heartbeat|log|tool|function|source|context|meta|start")
_ENDING = ("done", "end", "stop", "close", "finish", "complete")


class StreamFailed(Exception):
    """The stream says that the service broke off."""


def is_stream(text: str) -> bool:
    """For a server that does not say so."""
    lines = [line for line in text.splitlines()[:50] if line.strip()]
    if any(line.startswith("data:") for line in lines) and all(map(_EVENT_LINE.match, lines)):
        return True
    return len(lines) > 1 and all(isinstance(opened(line), dict) for line in lines)


def events_in(text: str) -> Iterator[tuple[str, Any]]:
    """Each one's name and data."""
    if text.lstrip().startswith("{"):
        yield from (("", opened(line)) for line in text.split("\n") if line.strip())
        return
    for block in re.split(r"\n\n+", re.sub(r"\r\n?", "\n", text)):
        lines = [line.partition(":") for line in block.split("\n")]
        data = [value.removeprefix(" ") for name, _, value in lines if name == "data"]
        kind = next((value.strip().lower() for name, _, value in lines if name == "event"), "")
        whole = "\n".join(data)
        # Some servers leave out the blank line between events.
        for own in (
            data if len(data) > 1 and all(line.startswith(("{", "[DONE]")) for line in data) else [whole] * bool(data)
        ):
            if own.strip() != "[DONE]":
                yield kind, _parsed(own)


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
    calls: dict[object, dict[str, Any]] = {}
    for kind, data in events_in(text):
        if kind == "error" or (isinstance(data, dict) and (data.get("error") or data.get("type") == "error")):
            raise StreamFailed(json_or_text(data))
        if not isinstance(data, dict):
            if field := ANSWER_FIELDS.named(kind) if isinstance(data, list) else None:
                row[field] = [*row.get(field, []), *data]
            elif not _NOT_SAID.search(kind) and kind not in _ENDING:
                pieces.append(data if isinstance(data, str) else json_or_text(data))
            continue
        kind = f"{kind} {data.get('type') or data.get('event') or ''}".lower()
        _note_call(kind, data, calls)
        _note_fields(data, paths, row)
        if _NOT_SAID.search(kind):
            continue
        given = [at(data, path) for path in ([answer_path] if answer_path else _PIECES)]
        pieces += [piece for piece in given if isinstance(piece, str)][:1]
        if not answer_path:
            named += [
                own for name, own in data.items() if isinstance(own, str) and ANSWER_FIELDS.named(name) == "answer"
            ]
    if calls:
        row.setdefault("tools", list(calls.values()))
    if any(named) or pieces:
        row["answer"] = _whole(named if any(named) else pieces)
    return row


def _note_fields(data: dict[str, Any], paths: Mapping[str, str], row: dict[str, Any]) -> None:
    usage = data["usage"] if isinstance(data.get("usage"), dict) else {}
    found = {ANSWER_FIELDS.listed_as(name): value for name, value in (usage | data).items()}
    found |= {field: at(data, path) for path, field in paths.items()}
    for field, value in found.items():
        if field in (None, "answer", "id") or value is None:
            continue
        earlier = row.get(str(field))
        # A list may come bit by bit, or again in full.
        is_more = isinstance(earlier, list) and isinstance(value, list) and value[: len(earlier)] != earlier
        row[str(field)] = earlier + value if is_more else value


def _note_call(kind: str, data: dict[str, Any], calls: dict[object, dict[str, Any]]) -> None:
    """A call that is dropped here could not be forbidden, so the usual spellings are all read."""
    for part in at(data, "choices.0.delta.tool_calls") or []:
        call = calls.setdefault(part.get("index"), {"name": "", "arguments": ""})
        for key in ("name", "arguments"):
            call[key] += at(part, f"function.{key}") or ""
    if at(data, "content_block.type") == "tool_use":
        calls[data.get("index")] = {"name": at(data, "content_block.name"), "arguments": ""}
    elif (part := at(data, "delta.partial_json")) and data.get("index") in calls:
        calls[data.get("index")]["arguments"] += part
    elif re.search(r"(tool|function)[_-]?(call|use)\s*$", kind.strip()) and isinstance(data.get("name"), str):
        calls[object()] = data


def _whole(pieces: list[str]) -> str:
    """Most streams send what is new. Some send all so far each time, and some end with the whole."""
    pieces = [piece for piece in pieces if piece] or [""]
    *earlier, last = pieces
    is_growing = all(len(own) > len(before) and own.startswith(before) for before, own in pairwise(pieces))
    if len(pieces) > 2 and (is_growing or last.strip() == "".join(earlier).strip()):
        return last
    return "".join(pieces)
