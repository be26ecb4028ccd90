"""Tool calls as records hold them: bare names, objects in the forms of the usual services, or spans."""

from typing import Any

from workflow.assistant.calls import ToolCall
from workflow.formats.calls import arguments_in
from workflow.formats.cells import Cells, as_text


def calls_of_cell(cells: Cells) -> list[ToolCall] | None:
    """The calls in a row's `tools`. None where it has no such field."""
    items = cells.items("tools")
    if items is None:
        return None
    calls = []
    for item in items:
        names = cells.inner({"tools": [item]}).texts("tools")
        if names:
            calls.append(ToolCall(names[0], arguments_in(item)))
    return calls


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
