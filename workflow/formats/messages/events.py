"""A reply that came in pieces, as server-sent events or as lines of JSON, taken apart into its events."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.paths import opened
from workflow.validation.errors import InputError

DONE = "[DONE]"
_EVENT_LINE = re.compile(r"(data|event|id|retry|message)?:")
# Version 4 of Vercel's AI SDK begins each line with a code for its kind.
_CODED_LINE = re.compile(r'^([0-9a-k]):([\[{"].*)', re.MULTILINE)
# How a stream begins, however soon it breaks off.
_OPENING = re.compile(r'(?:(?:event|message):.*\n)?data: ?[\[{]|f:\{"messageId"')
CODED = "code "


class Event(NamedTuple):
    """`name` is empty where the server gives none."""

    name: str
    data: Any


class StreamFailed(Exception):
    """The stream says that the service broke off."""


class NoEndMark(StreamFailed):
    """The stream lacks the event with which its dialect ends."""


def is_stream(text: str) -> bool:
    """For a server that does not say so."""
    lines = [line for line in text.removeprefix("\ufeff").split("\n", 50)[:50] if line.strip()]
    if any(line.startswith("data:") for line in lines) and all(map(_EVENT_LINE.match, lines)):
        return True
    if lines and (all(map(_CODED_LINE.fullmatch, lines)) or _OPENING.match("\n".join(lines[:2]))):
        return True
    # The last line may be where it broke off.
    return len(lines) > 1 and all(isinstance(opened(line.strip()), dict) for line in lines[:-1]) and lines[-1][0] == "{"


def events_in(text: str) -> list[Event]:
    """Raises `StreamFailed` if the last one is cut in two."""
    events = list(_events(text.removeprefix("\ufeff")))
    last = events[-1].data if events else None
    if isinstance(last, str) and (
        last.startswith(('{"', '[{"')) or (last in ("", "{", "[", "[{") and objects_of(events))
    ):
        raise StreamFailed("it broke off inside an event")
    return events


def objects_of(events: list[Event]) -> list[dict[str, Any]]:
    """The data of those that hold an object."""
    return [data for _, data in events if isinstance(data, dict)]


def _events(text: str) -> Iterator[Event]:
    if text.lstrip().startswith("{"):
        yield from (Event("", opened(line.strip())) for line in text.split("\n") if line.strip())
        return
    if _CODED_LINE.match(text):
        yield from (Event(CODED + code, _parsed(data.strip())) for code, data in _CODED_LINE.findall(text))
        return
    for block in re.split(r"\n\n+", re.sub(r"\r\n?", "\n", text)):
        lines = [line.partition(":") for line in block.split("\n")]
        data = [value.removeprefix(" ") for field, _, value in lines if field == "data"]
        name = next((value.strip().lower() for field, _, value in lines if field == "event"), "")
        # Some servers leave out the blank line between events.
        are_several = len(data) > 1 and all(line.startswith(("{", DONE)) for line in data)
        for payload in data if are_several or not data else ["\n".join(data)]:
            yield Event(DONE, None) if payload.strip() == DONE else Event(name, _parsed(payload))


def _parsed(data: str) -> Any:
    try:
        return parse_json("", data) if len(data) > 1 and data[0] + data[-1] in ('""', "{}", "[]") else data
    except InputError:
        return data
