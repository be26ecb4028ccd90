"""Tool calls as records hold them: bare names, objects in the forms of the usual services, or spans."""

import json
from contextlib import suppress
from typing import Any

from workflow.assistant.calls import ToolCall
from workflow.formats.cells import Cells, as_text, json_or_text
from workflow.formats.json_rows import parse_json
from workflow.validation.errors import InputError

_ARGUMENT_KEYS = ("arguments", "args", "input", "input_parameters", "inputParameters", "parameters")


def calls_of_cell(cells: Cells) -> list[ToolCall] | None:
    """The calls in a row's `tools`. None where it has no such field."""
    items = cells.items("tools")
    if items is None:
        return None
    calls = []
    for item in items:
        names = cells.inner({"tools": [item]}).texts("tools")
        if names:
            calls.append(ToolCall(names[0], _arguments_of(item)))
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


def _arguments_of(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {}
    call = item["function"] if isinstance(item.get("function"), dict) else item
    given: Any = next((call[key] for key in _ARGUMENT_KEYS if call.get(key)), {})
    if isinstance(given, str):
        with suppress(InputError):
            given = parse_json("", given)
    if not isinstance(given, dict):
        given = {"input": given}
    # As a stored run will read them back, so that its digest holds.
    arguments: dict[str, Any] = json.loads(json_or_text(given), parse_constant=str)
    return arguments
