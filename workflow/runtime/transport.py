"""What the client needs from its host: a way to send a request, and a place to keep replies."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, Protocol

from workflow.validation import limits


class Response(NamedTuple):
    """An HTTP response."""

    status: int
    # Names in lower case.
    headers: Mapping[str, str]
    text: str


class Unreachable(Exception):
    """No response came. The message says what to check."""


class Unanswered(Unreachable):
    """No response came, though the server may have had the request."""


class BrokenOff(Unanswered):
    """A response began, and ended before its stated length."""


class TooLarge(Exception):
    """A response went past the limit, and was not read further."""

    def __init__(self) -> None:
        super().__init__(f"its reply is larger than the limit of {limits.REPLY_BYTES // limits.MEGABYTE} MB")


class Transport(Protocol):
    """Sends one request."""

    async def __call__(self, url: str, headers: dict[str, str], body: str, timeout: float) -> Response:
        """Never follows a redirect, which would take the key to another address."""


class ReplyStore(Protocol):
    """Keeps replies by the hash of their request."""

    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, reply: str) -> None:
        """Raises OSError if the reply could not be kept."""

    async def remove(self, keys: Sequence[str]) -> None: ...

    def claim(self, key: str) -> AbstractContextManager[bool]:
        """Whether nobody else holds the key. It is given up when the block or the process ends."""
        return nullcontext(True)
