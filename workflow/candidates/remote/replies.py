"""Reads a reply as a recorded answer: plain text, JSON or a stream."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from workflow.candidates.record import read_record
from workflow.candidates.remote.target import HIDDEN, Received
from workflow.formats.columns.cells import json_or_text, rows_of
from workflow.formats.columns.fields import ANSWER_FIELDS, squash
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.columns.suggestions import likely_column
from workflow.formats.messages.calls import calls_within, lists_offered_tools, merged, written_calls
from workflow.formats.messages.chat import is_chat, role_of
from workflow.formats.messages.streams import StreamFailed, events_in, is_stream, joined, why_cut_off
from workflow.formats.messages.transcripts import with_messages_read
from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.paths import at, opened
from workflow.formats.tables.table import Table
from workflow.presentation.hints import ANSWER_AT, MAP_COLUMN
from workflow.presentation.phrases import quoted, shorten
from workflow.trace.task import Task
from workflow.trace.trace import Trace
from workflow.validation import limits
from workflow.validation.errors import Diagnostics, InputError

# The path to all of the reply, for an assistant whose answer is JSON.
WHOLE = "$"
_ANSWERS = frozenset(("answer", "label", "predicted_label", "facts"))
_PLAIN_KEYS = ("text", "message", "content", "result", "completion")
_PASSAGE_NAMES = ("passages", "documents", "docs", "chunks", "sourcedocuments")
# Graded whole, such a reply could pass on the words of a tool's result.
_RECORD_IN_TEXT = re.compile(r"^\{[^`]*?[\"'](answer|tools|tool_calls|messages)[\"']\s*:", re.MULTILINE)
_SEARCHED_CHARS = 20_000
_MOST_PATHS = 80
_ABOUT_THE_REPLY = ("usage", "metadata", "meta")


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
    if is_chat(value):
        return {"messages": value}
    if isinstance(value, list):
        return value[0] if len(value) == 1 and isinstance(value[0], dict) else text
    return value


def fields_in(received: Received, paths: Mapping[str, str]) -> dict[str, Any]:
    """Raises `NoAnswer`, or `StreamFailed`."""
    if received.is_stream or is_stream(received.text):
        return joined(received.text, paths)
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
    known = _in_our_names(reply)
    taken = set(paths.values()) | ({"answer"} if "predicted_label" in paths.values() else set())
    row = {name: value for name, value in known.items() if ANSWER_FIELDS.named(name) not in taken}
    roots = {path.partition(".")[0] for path in paths}
    row = {name: value for name, value in row.items() if name not in roots}
    for path, field in paths.items():
        parent, _, last = path.rpartition(".")
        holder = at(reply, parent) if parent else reply
        if at(reply, path) is not None or (isinstance(holder, dict) and last in holder):
            row[field] = at(reply, path)
    row = _with_every_call(with_messages_read(row), reply, is_mapped="tools" in paths.values())
    return row | ({"error": why} if (why := why_cut_off(reply)) else {})


def _with_every_call(row: dict[str, Any], reply: dict[str, Any], *, is_mapped: bool) -> dict[str, Any]:
    """A call counts wherever the reply shows it, unless the user has said where the calls are."""
    spotted = [] if is_mapped else calls_within(reply)
    columns = [name for name in row if ANSWER_FIELDS.named(name) == "tools" and row[name] is not None]
    if not spotted and len(columns) < 2:
        return row
    listed: list[Any] = []
    for name in columns:
        listed = merged(listed, [] if spotted and lists_offered_tools(row[name]) else written_calls(row[name]))
    return {name: value for name, value in row.items() if name not in columns} | {"tools": merged(listed, spotted)}


def _in_our_names(reply: dict[str, Any]) -> dict[str, Any]:
    row = {name: value for name, value in reply.items() if name != "usage"}
    if isinstance(usage := reply.get("usage"), dict):
        row = {name: value for name, value in usage.items() if ANSWER_FIELDS.listed_as(name)} | row
    if reply.get("object") == "response" and isinstance(reply.get("output"), list):
        counts = {name: value for name, value in row.items() if name in ("model", "error") or name.endswith("_tokens")}
        return with_messages_read(counts | {"messages": reply["output"]})
    message = at(reply, "choices.0.message") or at(reply, "candidates.0.content") or reply.get("message") or reply
    if role_of(message) == "assistant":
        counts = {name: value for name, value in row.items() if ANSWER_FIELDS.listed_as(name) not in (None, "answer")}
        return with_messages_read(counts | {"messages": [message]})
    row = with_messages_read(row)
    is_flat = not any(isinstance(value, dict) for name, value in row.items() if name not in _ABOUT_THE_REPLY)
    plain = [name for name in _PLAIN_KEYS if isinstance(row.get(name), str)]
    if is_flat and len(plain) == 1 and _ANSWERS.isdisjoint(map(ANSWER_FIELDS.named, row)):
        row["answer"] = row.pop(plain[0])
    return row


def read_reply(received: Received, paths: Mapping[str, str], task: Task, labels: list[str]) -> ReadReply:
    """Raises `NoAnswer`, or `StreamFailed`."""
    row = fields_in(received, paths)
    if task.asks and not row.keys().isdisjoint(task.asks):
        row = {"facts": row}
    if isinstance(row.get("error"), dict | list):
        row["error"] = json_or_text(row["error"])
    warnings: list[str] = []
    while True:
        diagnostics = Diagnostics()
        sheet = Sheet(Table("", list(row), [(0, row)]), ANSWER_FIELDS, ColumnMap(), diagnostics)
        # An object under a name such as `output` holds the answer. Graded whole, any of its other words could pass.
        is_wrapped = (
            any(isinstance(row[name], dict | list) for name in sheet.names_of("answer"))
            and "answer" not in paths.values()
        )
        if not row.get("error") and (is_wrapped or sheet.fields.isdisjoint(_ANSWERS)):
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
        for _, data in events_in(received.text):
            merged = (data if isinstance(data, dict) else {}) | {name: value for name, value in merged.items() if value}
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
