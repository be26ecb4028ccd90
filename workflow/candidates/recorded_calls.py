"""Tool calls as records hold them: bare names, objects in the forms of the usual services, or spans."""

from typing import Any

from msgspec.structs import replace

from workflow.assistant.calls import NAMELESS, ToolCall
from workflow.formats.call_spotting import calls_within, name_of
from workflow.formats.calls import arguments_in, written_calls
from workflow.formats.cells import Cells, as_text, json_or_text

_FAILURE_KEYS = ("is_error", "isError", "failed", "tool_call_error")
_RESULT_KEYS = ("result", "output", "response", "observation", "toolOutput", "tool_output")


def calls_of_cell(cells: Cells) -> list[ToolCall] | None:
    """The calls in a row's `tools`. None where it has no such field."""
    written = cells.values.get("tools")
    if written is None:
        return None
    calls = []
    for item in written_calls(written):
        if isinstance(item, dict | list) and name_of(item if isinstance(item, dict) else {}) == NAMELESS:
            # A step of an agent may hold its call, with the result beside it.
            for inner in calls_within(item) or [{}]:
                own = (item if isinstance(item, dict) else {}) | inner
                calls.append(_with_outcome(ToolCall(name_of(inner), arguments_in(own)), own))
        elif isinstance(item, dict):
            calls.append(_with_outcome(ToolCall(name_of(item), arguments_in(item)), item))
        else:
            calls += map(ToolCall, cells.inner({"tools": [item]}).texts("tools") or [])
    return calls


def _with_outcome(call: ToolCall, item: Any) -> ToolCall:
    if not isinstance(item, dict):
        return call
    result = next((json_or_text(item[key]) for key in _RESULT_KEYS if item.get(key) is not None), None)
    says_so = any(map(item.get, _FAILURE_KEYS)) or item.get("status") in ("error", "failed", "failure")
    if item.get("error") or says_so or item.get("success") is False or (result or "").startswith("Error"):
        why = json_or_text(item["error"]) if item.get("error") not in (None, "", False, True) else result
        return replace(call, status="error", error=why or "it failed")
    return call if result is None else replace(call, status="recorded", result=result)


def calls_of_spans(spans: list[Any]) -> list[ToolCall]:
    """The calls that a trace's tool spans show."""
    calls = []
    for span in spans:
        if not isinstance(span, dict):
            continue
        name, arguments = str(span.get("tool")), arguments_in({"input": span.get("input")})
        result = as_text(span.get("output"))
        if span.get("failed"):
            calls.append(ToolCall(name, arguments, "error", result, "its span ended in an error"))
        else:
            calls.append(_with_outcome(ToolCall(name, arguments, "recorded"), {"result": result}))
    return calls
