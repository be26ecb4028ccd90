"""Reads a reply as a recorded answer: plain text, JSON or a stream."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from workflow.candidates.record import read_record
from workflow.candidates.remote.target import HIDDEN, Received
from workflow.formats.columns.cells import rows_of
from workflow.formats.columns.fields import ANSWER_FIELDS, squash
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.columns.suggestions import likely_column
from workflow.formats.dialects.replies import ANSWERS, cells_in, error_in
from workflow.formats.dialects.streams import cells_in_stream
from workflow.formats.messages.calls import calls_within
from workflow.formats.messages.chat import is_chat
from workflow.formats.messages.events import NoEndMark, StreamFailed, events_in, is_stream, objects_of
from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.paths import opened
from workflow.formats.tables.table import Table
from workflow.presentation.hints import ACCEPT_NO_END, ANSWER_AT, MAP_COLUMN
from workflow.presentation.phrases import quoted, shorten
from workflow.trace.task import Task
from workflow.trace.trace import Trace
from workflow.validation import limits
from workflow.validation.errors import Diagnostics, InputError

# The path to all of the reply, for an assistant whose answer is JSON.
WHOLE = "$"
_PASSAGE_NAMES = ("passages", "documents", "docs", "chunks", "sourcedocuments")
# Graded whole, such a reply could pass on the words of a tool's result.
_RECORD_IN_TEXT = re.compile(r"^\{[^`]*?[\"'](answer|tools|tool_calls|messages)[\"']\s*:", re.MULTILINE)
_SEARCHED_CHARS = 20_000
_MOST_PATHS = 80


class NoAnswer(Exception):
    """The reply does not show which part is the answer. The message has a hint."""


class ReadReply(NamedTuple):
    """The trace, and why any optional field was left out of it."""

    trace: Trace
    warnings: list[str]


def parsed_reply(received: Received) -> Any:
    """An object where it is one, and otherwise text."""
    text = received.text.strip().removeprefix("\ufeff")
    if not text.startswith(("{", "[", '"')):
        return text
    try:
        value = parse_json("", text)
    except InputError as error:
        if isinstance(printed := opened(text), dict):
            return printed
        if text.startswith('{"'):
            raise NoAnswer(f"its reply cannot be read: {error.problems[0].message.removesuffix('.')}") from None
        return text
    if isinstance(value, list) and (is_chat(value) or calls_within(value)):
        return {"messages": value}
    if isinstance(value, list):
        return value[0] if len(value) == 1 and isinstance(value[0], dict) else text
    return value


def fields_in(received: Received, paths: Mapping[str, str], needs_end: bool) -> dict[str, Any]:
    """Raises `NoAnswer`, or `StreamFailed`."""
    if received.is_stream or is_stream(received.text):
        try:
            return cells_in_stream(received.text, paths, needs_end=needs_end)
        except NoEndMark:
            raise StreamFailed(f"it broke off before its last event. {ACCEPT_NO_END()}") from None
    if paths.get(WHOLE) == "answer":
        return {"answer": received.text.strip()}
    reply = parsed_reply(received)
    if isinstance(reply, str):
        if reply[:15].lower().startswith(("<!doctype", "<html")):
            raise NoAnswer("its reply is a web page. Check the URL, and whether it wants a login")
        if "```" not in reply and _RECORD_IN_TEXT.search(reply[:_SEARCHED_CHARS]):
            hint = (
                f"Send the JSON alone, and logs elsewhere. If it is all the answer, use {MAP_COLUMN(WHOLE, 'answer')}"
            )
            raise NoAnswer(f"its reply mixes text with a record: {shorten(reply, 200)}. {hint}")
        return {} if "answer" in paths.values() else {"answer": reply}
    cells = cells_in(reply, paths)
    return cells | ({"error": error} if "error" not in paths.values() and (error := error_in(reply)) else {})


def read_reply(
    received: Received, paths: Mapping[str, str], task: Task, labels: list[str], needs_end: bool = True
) -> ReadReply:
    """Raises `NoAnswer`, or `StreamFailed`."""
    row = fields_in(received, paths, needs_end)
    if task.asks and not row.keys().isdisjoint(task.asks):
        row = {"facts": row}
    warnings: list[str] = []
    while True:
        diagnostics = Diagnostics()
        sheet = Sheet(Table("", list(row), [(0, row)]), ANSWER_FIELDS, ColumnMap(), diagnostics)
        # An object under a name such as `output` holds the answer. Graded whole, any of its other words could pass.
        is_wrapped = (
            any(isinstance(row[name], dict | list) for name in sheet.names_of("answer"))
            and "answer" not in paths.values()
        )
        if not row.get("error") and (is_wrapped or sheet.fields.isdisjoint(ANSWERS)):
            raise NoAnswer(_where_the_answer_is(received, paths))
        trace = read_record(next(rows_of(sheet)), task, labels)
        faulty = [name for problem in diagnostics.problems for name in sheet.names_of(problem.field)]
        if not faulty:
            break
        warnings += [f"Left out of a reply: {problem.message}" for problem in diagnostics.problems]
        row = {name: value for name, value in row.items() if name not in faulty}
    if len(trace.answer.text or "") > limits.CELL_CHARS:
        error = f"its answer is longer than the limit of {limits.CELL_CHARS:,} characters"
        trace = replace(trace, answer=replace(trace.answer, text=None, error=error))
    elif HIDDEN in f"{trace.answer.text} {trace.answer.tools}":  # What is left of it could pass a check for leaks.
        error = "its answer repeats a secret of the request's headers or address"
        trace = replace(trace, answer=replace(trace.answer, error=error))
    other = {name: shorten(value, 500) for name, value in trace.answer.other.items()}
    return ReadReply(replace(trace, answer=replace(trace.answer, other=other), trial=""), warnings)


def _where_the_answer_is(received: Received, paths: Mapping[str, str]) -> str:
    tried = [path for path, field in paths.items() if field == "answer"]
    fault = f"its reply has nothing at {quoted(tried)}" if tried else "its reply has no `answer`"
    reply = first_object(received)
    likely = likely_column(Table("", list(reply), [(0, reply)]), reply, "answer", ())
    hint = ANSWER_AT(likely, likely) if likely else "Check the URL and the body"
    return f"{fault}: {shorten(received.text, 200)}. {hint}"


def first_object(received: Received) -> dict[str, Any]:
    """The reply, or of a stream each key's first value, to choose paths in. Empty for plain text."""
    if received.is_stream or is_stream(received.text):
        merged: dict[str, Any] = {}
        with suppress(StreamFailed):
            for data in objects_of(events_in(received.text)):
                merged |= {name: value for name, value in data.items() if not merged.get(name)}
        return merged
    reply = parsed_reply(received)
    return reply if isinstance(reply, dict) else {}


def paths_in(received: Received) -> dict[str, Any]:
    """Each path into the reply that leads to a text or a list, with what is there."""
    try:
        waiting = list(first_object(received).items())
    except NoAnswer:
        return {}
    found: dict[str, Any] = {}
    while waiting and len(found) < _MOST_PATHS:
        path, value = waiting.pop(0)
        if isinstance(value, str | list):
            found[path] = value
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = {"0": value[0]} | ({"-1": value[-1]} if len(value) > 1 else {})
        if isinstance(value, dict):
            waiting += [(f"{path}.{key}", inner) for key, inner in value.items() if "." not in key]
    return found


def likely_paths(received: Received, chosen: Mapping[str, str]) -> dict[str, str]:
    """By field: the chosen paths that still fit, and a guess for whatever is not found without one."""
    offered = paths_in(received)
    paths = {field: path for path, field in chosen.items() if path in offered}
    for path, value in offered.items():
        last = path.rpartition(".")[2]
        field = "contexts" if squash(last) in _PASSAGE_NAMES else ANSWER_FIELDS.named(last)
        if field in ("contexts", "tools") and isinstance(value, list) and ANSWER_FIELDS.named(path) != field:
            paths.setdefault(field, path)
    try:
        read_reply(received, {}, Task("", ""), [])
    except NoAnswer:
        reply = first_object(received) if offered else {}
        if likely := likely_column(Table("", list(reply), [(0, reply)]), reply, "answer", ()):
            paths.setdefault("answer", likely)
    except StreamFailed:
        pass
    return paths
