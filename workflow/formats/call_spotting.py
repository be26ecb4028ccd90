"""Finds tool calls wherever a message, a reply or an event keeps them.

A call that is missed cannot be forbidden, so this goes by the kind of name that a key or a type has, and not by a list
of services.
"""

import re
from collections import Counter
from typing import Any

from workflow.assistant.calls import NAMELESS
from workflow.formats.calls import ARGUMENT_KEYS, arguments_in
from workflow.formats.cells import json_or_text
from workflow.formats.chat import role_of, text_of
from workflow.formats.fields import squash
from workflow.formats.paths import opened

# An object as in a `tools` cell, with the `id` that its result will name.
SpottedCall = dict[str, Any]

_CALLS_KEY = re.compile(r"(invalid)?(tool|function)s?(call|called|use|used|invocation)s?|(used|called)tools")
_CALL_TYPE = re.compile(r"\w*(tool|function|mcp)(call|use|invocation|start|callstart|inputavailable)|dynamictool")
# The service runs these itself, and their type is their name.
_BUILT_IN_TYPE = re.compile(r"(\w+_search|computer|code_interpreter|\w*shell|image_generation|apply_patch)_call")
# Vercel's AI SDK puts the tool's name in the type.
_NAMED_TYPE = re.compile(r"tool-(?!(?:call|result|return|invocation|error)$|(?:input|output|approval)-)(.+)")
_NAME_KEYS = ("name", "toolName", "toolCallName", "tool_name", "tool", "function")
_ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id")
# What was asked, or what a tool gave back.
_NOT_THE_ASSISTANT_S = frozenset(("history", "chathistory", "input", "inputs", "request", "toolchoice", "toolresult"))
_DEEPEST = 12


def calls_within(value: Any, depth: int = 0) -> list[SpottedCall]:
    """In order. Of a list of messages, only those after the last question count."""
    if isinstance(value, list) and depth < _DEEPEST:
        asked = [position for position, own in enumerate(value) if role_of(own) == "user" and text_of(own)]
        return [call for item in value[asked[-1] + 1 if asked else 0 :] for call in calls_within(item, depth + 1)]
    if not isinstance(value, dict) or depth >= _DEEPEST:
        return []
    listed: list[SpottedCall] = []
    for key, inner in value.items():
        if _CALLS_KEY.fullmatch(squash(str(key))):
            listed = merged(listed, _listed_calls(inner))
    if not listed and _is_call(value):
        return [_read(value)]
    for key, inner in value.items():
        name = squash(str(key))
        if name not in _NOT_THE_ASSISTANT_S and not _CALLS_KEY.fullmatch(name):
            listed = merged(listed, calls_within(inner, depth + 1))
    return listed


def merged(known: list[Any], others: list[Any]) -> list[Any]:
    """Records often list the same calls in several places. This adds only those that `known` lacks."""
    counts = Counter(map(name_of, known))
    calls = list(known)
    for call in others:
        counts[name_of(call)] -= 1
        if counts[name_of(call)] >= 0:
            continue
        if NAMELESS in calls and name_of(call) != NAMELESS:  # One that was only counted now has its name.
            calls[calls.index(NAMELESS)] = call
        elif call != NAMELESS or len(calls) < len(others):
            calls.append(call)
    return calls


def name_of(call: Any) -> str:
    """The tool's name, in an object of any usual form or in a bare text."""
    if not isinstance(call, dict):
        return str(call)
    kind = str(call.get("type"))
    inner = next((call[key] for key in ("function", "custom") if isinstance(call.get(key), dict)), call)
    name = next((inner[key] for key in _NAME_KEYS if isinstance(inner.get(key), str) and inner[key]), None)
    typed = _NAMED_TYPE.fullmatch(kind) or _BUILT_IN_TYPE.fullmatch(kind)
    return name or (typed[1] if typed else NAMELESS)


def id_of(part: dict[str, Any]) -> Any:
    """What ties a call to its result."""
    return next((part[key] for key in _ID_KEYS if isinstance(part.get(key), str | int)), None)


def lists_offered_tools(cell: Any) -> bool:
    """Beside a conversation, `tools` is as a rule what the assistant was offered, and not what it called."""
    first = cell[0] if isinstance(cell, list) and cell else None
    own = first.get("function", first) if isinstance(first, dict) else {}
    if not isinstance(own, dict):
        return False
    schema = own.get("input_schema", own.get("parameters"))
    is_schema = isinstance(schema, dict) and (not schema or "properties" in schema or schema.get("type") == "object")
    return cell in (None, "", []) or is_schema or ("description" in own and not arguments_in(first))


def _is_call(part: dict[str, Any]) -> bool:
    kind = str(part.get("type") or part.get("part_kind"))
    names_a_tool = any(isinstance(part.get(key), str) and part[key] for key in ("tool", "tool_name", "toolName"))
    if names_a_tool and not part.keys().isdisjoint(ARGUMENT_KEYS):
        return True
    if isinstance(part.get("name"), str) and isinstance(part.get("arguments"), str | dict):
        return True
    return bool(_CALL_TYPE.fullmatch(squash(kind)) or _BUILT_IN_TYPE.fullmatch(kind) or _NAMED_TYPE.fullmatch(kind))


def _listed_calls(value: Any) -> list[SpottedCall]:
    items = opened(value)
    if isinstance(items, dict):
        return [_read(items)] if items else []
    if not isinstance(items, list):  # A count, or a setting such as "auto".
        return []
    return [_read(item if isinstance(item, dict) else {"name": item}) for item in items if item]


def _read(part: dict[str, Any]) -> SpottedCall:
    inner = part["custom"] if isinstance(part.get("custom"), dict) else part
    call = {"name": name_of(part), "arguments": arguments_in(inner), "id": id_of(part)}
    if (result := part.get("result", part.get("output", part.get("toolOutput")))) is not None:
        call["result"] = json_or_text(result)
    if error := part.get("error") or part.get("errorText") or part.get("tool_call_error"):
        call["error"] = json_or_text(error)
    return call
