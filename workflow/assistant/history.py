"""The turns of a conversation."""

from contextlib import suppress

import msgspec
from msgspec import Struct

HISTORY = "history"
# In a transcript, this role holds the place of the trace's next tool call.
CALL = "call"


class Said(Struct, frozen=True, omit_defaults=True):
    """One turn: of the user, the assistant or the system."""

    role: str
    content: str


def turns_in(history: str) -> list[Said]:
    """The turns in a column that was only kept: a JSON list of them, or else any text as one turn."""
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(history, type=list[Said])
    return [Said("user", history)] if history else []


def as_messages(turns: list[Said]) -> list[dict[str, str]]:
    """As plain data, for whoever is asked."""
    return [{"role": turn.role, "content": turn.content} for turn in turns]
