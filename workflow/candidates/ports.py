"""What making a run needs from its host: the command and the API on CPython, or the page in a browser."""

from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from workflow.candidates.pace import Pace
from workflow.models.spending import Caps
from workflow.supervision.progress import Progress, Steps

if TYPE_CHECKING:
    from workflow.models.client import Client
    from workflow.models.connection import Connection
    from workflow.models.ports import ReplyStore, Transport

Result = TypeVar("Result")


class Ports(ABC):
    """One for each piece of work, since the caps on spending are kept here."""

    _caps: Caps | None = None

    @abstractmethod
    async def drive(self, steps: Steps[Result]) -> Result:
        """Runs work that computes."""

    @abstractmethod
    async def wait(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        """Runs work that waits for an assistant or a service."""

    @abstractmethod
    def report(self, progress: Progress) -> None:
        """Says how far the work is."""

    @abstractmethod
    def announce(self, text: str) -> None:
        """Says what is about to be spent."""

    @abstractmethod
    def read_file(self, name: str) -> bytes:
        """A file that came with the answers."""

    @abstractmethod
    def transport(self) -> "Transport":
        """The way to send a request."""

    @abstractmethod
    def reply_store(self) -> "ReplyStore | None":
        """Where replies are kept, if they are."""

    def client(self, connection: "Connection", pace: Pace) -> "Client":
        """A client for a model. The assistant and the judge share the caps."""
        from workflow.models.client import Client

        self._caps = self._caps or Caps(pace.max_calls, pace.max_tokens)
        return Client(connection, self.transport(), self.reply_store(), self._caps, pace.timeout, pace.concurrency)
