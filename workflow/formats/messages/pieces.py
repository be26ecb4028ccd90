"""Text and arguments that come bit by bit, on their way into a record."""

from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.messages.record import Record


class Pieces:
    """Collects one reply of a model. `flush` records it."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._text: list[str] = []
        # Each call's id, and the pieces of its name and of its arguments.
        self._calls: list[tuple[Any, list[str], list[str]]] = []
        self._by_key: dict[str, tuple[Any, list[str], list[str]]] = {}

    def text(self, piece: Any) -> None:
        if isinstance(piece, str):
            self._text.append(piece)

    def call(self, key: Any, call_id: Any = None, name: Any = None, arguments: Any = None) -> None:
        """`key` is the index or the id under which its pieces come. A later call may use the same index."""
        call = self._by_key.get(str(key))
        if call is None or (call_id and call_id != call[0]) or (name and not call_id and call[2]):
            call = self._by_key[str(key)] = call_id, [], []
            self._calls.append(call)
        if name and name != "".join(call[1]):
            call[1].append(str(name))
        if arguments:
            call[2].append(arguments if isinstance(arguments, str) else json_or_text(arguments))

    def flush(self) -> None:
        self._record.say("assistant", "".join(self._text))
        for call_id, name, arguments in self._calls:
            self._record.call(call_id, "".join(name), "".join(arguments))
        self._text, self._calls, self._by_key = [], [], {}


def extended(earlier: Any, value: Any) -> Any:
    """A list may come bit by bit, or again in full. Any other value takes the place of the earlier one."""
    if not (isinstance(earlier, list) and isinstance(value, list)) or value[: len(earlier)] == earlier:
        return list(value) if isinstance(value, list) else value
    earlier += value
    return earlier
