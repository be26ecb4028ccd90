"""The turns of a conversation that came before a question."""

from contextlib import suppress
from typing import Any

import msgspec

HISTORY = "history"


def turns_in(history: str) -> list[Any]:
    """The turns, where they were written as a JSON list. Any other text is one turn."""
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(history, type=list)
    return [history] if history else []
