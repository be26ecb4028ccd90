"""The tool calls in a stream, which may come in pieces, or whole, or several times over."""

from typing import Any

from workflow.formats.call_spotting import SpottedCall, calls_within, name_of
from workflow.formats.cells import json_or_text
from workflow.formats.paths import at


class StreamedCalls:
    """Fed one event after another."""

    def __init__(self) -> None:
        self._calls: dict[object, SpottedCall] = {}
        # The call whose pieces come under each index. A later round of calls uses the same indexes again.
        self._open: dict[str, SpottedCall] = {}

    def all(self) -> list[SpottedCall]:
        """In the order in which they began."""
        return list(self._calls.values())

    def note(self, kind: str, data: dict[str, Any]) -> None:
        """`kind` is the event's own name, which some servers use in place of a type."""
        if isinstance(delta := at(data, "choices.0.delta"), dict):
            legacy = [{"function": delta["function_call"]}] if delta.get("function_call") else []
            parts = delta.get("tool_calls") or legacy
            for part in parts if isinstance(parts, list) else [parts]:
                self._note_piece(part)
        elif isinstance(piece := at(data, "delta.partial_json"), str) and str(data.get("index")) in self._open:
            call = self._open[str(data.get("index"))]
            call["arguments"] = f"{call['arguments'] or ''}{piece}"
        else:
            kind = data.get("type") or data.get("event") or kind
            is_call = kind == "tool" and "tool_call_id" not in data
            for call in calls_within(data | {"type": "tool_call" if is_call else kind}):
                self._note_whole(call, data.get("index"))

    def _note_piece(self, part: Any) -> None:
        index, given_id = str(at(part, "index")), at(part, "id")
        name, call = at(part, "function.name") or "", self._open.get(index)
        if call is None or (given_id and given_id != call["id"]) or (name and call["arguments"]):
            call = self._open[index] = self._calls[object()] = {"name": "", "arguments": "", "id": given_id}
        if name != call["name"]:
            call["name"] += str(name)
        piece = json_or_text(given) if isinstance(given := at(part, "function.arguments"), dict) else given or ""
        call["arguments"] = f"{call['arguments'] or ''}{piece}"

    def _note_whole(self, call: SpottedCall, index: object) -> None:
        key = (call["id"], name_of(call)) if call["id"] else object()
        known = self._calls.setdefault(key, call)
        known.update({name: value for name, value in call.items() if value})
        if index is not None and not known["arguments"]:
            self._open[str(index)] = known
