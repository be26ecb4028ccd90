"""Tool calls as records hold them: bare names, objects in the forms of the usual services, or spans."""

from typing import Any

from msgspec.structs import replace

from workflow.assistant.calls import ToolCall
from workflow.formats.calls import arguments_in
from workflow.formats.cells import Cells, as_text, json_or_text

_RESULT_KEYS = ("result", "output", "response", "observation")


def calls_of_cell(cells: Cells) -> list[ToolCall] | None:
    """The calls in a row's `tools`. None where it has no such field."""
    items = cells.items("tools")
    if items is None:
        return None
    calls = []
    for item in items:
        names = cells.inner({"tools": [item]}).texts("tools")
        if names:
            calls.append(_with_outcome(ToolCall(names[0], arguments_in(item)), item))
    return calls


def _with_outcome(call: ToolCall, item: Any) -> ToolCall:
    if not isinstance(item, dict):
        return call
    if item.get("error"):
        return replace(call, status="error", error=json_or_text(item["error"]))
    result = next((item[key] for key in _RESULT_KEYS if item.get(key) is not None), None)
    return call if result is None else replace(call, status="recorded", result=json_or_text(result))


def calls_of_spans(spans: list[Any]) -> list[ToolCall]:
    """The calls that a trace's tool spans show."""
    calls = []
    for span in spans:
        if not isinstance(span, dict):
            continue
        name, arguments = str(span.get("tool")), {"input": as_text(span.get("input"))}
        result = as_text(span.get("output"))
        if span.get("failed"):
            calls.append(ToolCall(name, arguments, "error", result, "its span ended in an error"))
        else:
            calls.append(ToolCall(name, arguments, "recorded", result))
    return calls
