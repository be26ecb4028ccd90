"""The one reader of a tool call: its name, arguments and outcome, wherever a file, reply, stream or trace keeps it.

A call that is missed cannot be forbidden, so this goes by the kind of name that a key or a type has, and not by a list
of services.
"""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from workflow.formats.columns.cell_syntax import printed_list
from workflow.formats.columns.cells import as_text
from workflow.formats.columns.fields import squash
from workflow.formats.messages.call_syntax import NamedArguments, read_call_syntax, storable
from workflow.formats.messages.chat import role_of, text_of
from workflow.formats.messages.outcomes import RESULT_KEYS, outcome_in
from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.paths import opened
from workflow.trace.calls import NAMELESS, ToolCall
from workflow.validation.errors import InputError

# An object as in a `tools` cell, with the `id` that its result will name.
SpottedCall = dict[str, Any]

_CALLS_KEY = re.compile(r"(invalid)?(tool|function)s?(call|called|use|used|invocation)s?|(used|called)tools")
_CALL_TYPE = re.compile(r"\w*(tool|function|mcp)(call|use|invocation|start|callstart|inputavailable)|dynamictool")
# The service runs these itself, and their type is their name.
_BUILT_IN_TYPE = re.compile(r"(\w+_search|computer|code_interpreter|\w*shell|image_generation|apply_patch)_call")
# Vercel's AI SDK puts the tool's name in the type.
_NAMED_TYPE = re.compile(r"tool-(?!(?:call|result|return|invocation|error)$|(?:input|output|approval)-)(.+)")
_NAME_KEYS = ("name", "toolName", "toolCallName", "tool_name", "tool", "function", "action")
_ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id")
# What was asked, or what a tool gave back.
NOT_THE_ASSISTANT_S = frozenset(("history", "chathistory", "input", "inputs", "request", "toolchoice", "toolresult"))
_DEEPEST = 12
_ARGUMENT_KEYS = (
    *("arguments", "args", "kwargs", "parameters", "input", "input_parameters", "inputParameters"),
    *("tool_input", "toolInput", "tool_args", "tool_kwargs", "raw_input", "params", "action_input", "inputs"),
)
# Some records say only how many calls there were.
_COUNT, _MOST_COUNTED = re.compile(r"\s*\d{1,9}(\.0)?\s*"), 1000
_BETWEEN_NAMES = re.compile(r"\([^()]*\)|[,;|\n→]|[-=]*>")


def calls_within(value: Any, depth: int = 0) -> list[SpottedCall]:
    """In order. Of a list of messages, only those after the last question count."""
    if isinstance(value, list) and depth < _DEEPEST:
        asked = [position for position, message in enumerate(value) if role_of(message) == "user" and text_of(message)]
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
        if name not in NOT_THE_ASSISTANT_S and not _CALLS_KEY.fullmatch(name):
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


def combined(recorded: list[SpottedCall], listed: list[Any]) -> list[Any]:
    """The calls of a conversation, with what a list of the same calls adds. A failure in either counts."""
    namesakes: dict[str, list[SpottedCall]] = defaultdict(list)
    calls = [dict(call) for call in recorded]
    for call in reversed(calls):
        namesakes[call["name"]].append(call)
    for item in listed:
        if namesakes[name_of(item)] and isinstance(item, dict):
            call, outcome = namesakes[name_of(item)].pop(), outcome_in(item)
            call["arguments"] = call["arguments"] or arguments_in(item)
            if "error" not in call and ("error" in outcome or "result" not in call):
                call.update(outcome)
    return merged(calls, listed)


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
    tool = first.get("function", first) if isinstance(first, dict) else {}
    if not isinstance(tool, dict):
        return False
    schema = tool.get("input_schema", tool.get("parameters"))
    is_schema = isinstance(schema, dict) and (not schema or "properties" in schema or schema.get("type") == "object")
    return cell in (None, "", []) or is_schema or ("description" in tool and not arguments_in(first))


def _is_call(part: dict[str, Any]) -> bool:
    kind = str(part.get("type") or part.get("part_kind"))
    names_a_tool = any(isinstance(part.get(key), str) and part[key] for key in ("tool", "tool_name", "toolName"))
    if names_a_tool and not part.keys().isdisjoint(_ARGUMENT_KEYS):
        return True
    for name, arguments in (("name", "arguments"), ("name", "args"), ("action", "params"), ("action", "action_input")):
        if isinstance(part.get(name), str) and isinstance(part.get(arguments), str | dict):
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
    return {"name": name_of(part), "arguments": arguments_in(inner), "id": id_of(part), **outcome_in(part)}


def tool_calls(item: dict[str, Any] | list[Any]) -> list[ToolCall]:
    """The call that an item of `tools` stands for. A step of an agent may hold several, with the result beside them."""
    record = item if isinstance(item, dict) else {}
    if name_of(record) != NAMELESS:
        return [_tool_call(name_of(record), record)]
    return [_tool_call(name_of(inner), record | inner) for inner in calls_within(item) or [{}]]


def _tool_call(name: str, record: dict[str, Any]) -> ToolCall:
    outcome = outcome_in(record)
    if "error" in outcome:
        return ToolCall(
            name, arguments_in(record), "not_run" if "status" in outcome else "error", error=outcome["error"]
        )
    return ToolCall(name, arguments_in(record), "recorded" if outcome else "unknown", outcome.get("result"))


def call_of_span(span: dict[str, Any]) -> ToolCall:
    """A tool's span shows that it ran, even where it has no output."""
    name = str(span.get("tool"))
    if span.get("failed"):
        return ToolCall(name, arguments_in(span), "error", as_text(span.get("output")), "its span ended in an error")
    call = _tool_call(name, span)
    return replace(call, status="recorded") if call.status == "unknown" and not span.get("only_asked") else call


def call_in(item: Any) -> NamedArguments:
    """The name and arguments of an expected call. Raises ValueError if it names no tool, or would lose arguments."""
    if not isinstance(item, dict) or name_of(item) == NAMELESS:
        raise ValueError("a call has no `name`")
    known = (*_ARGUMENT_KEYS, *RESULT_KEYS, "function", "metadata")
    unread = [key for key, value in item.items() if key not in known and value and isinstance(opened(value), dict)]
    if unread and not arguments_in(item):
        raise ValueError(f"“{unread[0]}” may hold its arguments, which belong under `arguments`")
    return name_of(item).strip(), arguments_in(item)


def arguments_in(item: Any) -> dict[str, Any]:
    """The arguments in an object."""
    if not isinstance(item, dict):
        return {}
    call = item["function"] if isinstance(item.get("function"), dict) else item
    given: Any = next((call[key] for key in _ARGUMENT_KEYS if call.get(key)), {})
    if isinstance(given, str):
        with suppress(InputError):
            given = parse_json("", given)
    if isinstance(given, dict) and given.keys() == {"args", "kwargs"} and not given["args"]:  # As LlamaIndex has them.
        given = given["kwargs"]
    if not isinstance(given, dict):
        given = {"input": given}
    return {name: storable(value) for name, value in given.items()}


def written_calls(cell: Any) -> list[Any]:
    """The calls in a cell, each an object or a bare name. What cannot be read stays a call, without a name."""
    if isinstance(cell, bool) or (not isinstance(cell, list | dict) and _COUNT.fullmatch(str(cell))):
        return [NAMELESS] * min(int(float(cell)), _MOST_COUNTED)
    if isinstance(cell, str):
        text = cell.strip()
        cell = printed_list(f"[{text}]" if text.startswith("{") else text)
        if cell is None:
            return _typed_calls(text)
    calls = []
    for item in cell if isinstance(cell, list) else [cell]:
        calls += _typed_calls(item) if isinstance(item, str) and "(" in item else [item]
    return calls


def _typed_calls(text: str) -> list[Any]:
    if re.match(r"[\w.-]+\(", text) and "-" not in text.partition("(")[0]:
        with suppress(ValueError):
            return [{"name": name, "arguments": arguments} for name, arguments in read_call_syntax(text)]
    names = (part.strip(" []`\"'") for part in _BETWEEN_NAMES.split(text))
    return [NAMELESS if re.search(r"[{}()\"'=]", name) else name for name in names if name]
