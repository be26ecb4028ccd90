"""What making a run needs from its host: the command and the API on CPython, or the page in a browser."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Coroutine
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from workflow.candidates.pace import Pace
from workflow.models.spending import Caps, Spending
from workflow.supervision.progress import Progress, Steps

if TYPE_CHECKING:
    from asyncio import Task

    from workflow.entailment.model import Entailer
    from workflow.models.client import Client
    from workflow.models.connection import Connection
    from workflow.models.ports import ReplyStore, Transport

Result = TypeVar("Result")


class Caller(Protocol):
    """Whatever sends calls that are paid for, or that act on the world, once they are under way."""

    spending: Spending

    @property
    def under_way(self) -> Collection["Task[Any]"]: ...


class Ports(ABC):
    """One for each piece of work, since the caps on spending are kept here."""

    _caps: Caps | None = None
    _clients: tuple[Caller, ...] = ()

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

    @abstractmethod
    async def entailer(self) -> "Entailer":
        """The local model, downloaded first if it has to be. Raises InputError, with the cure, if it cannot be had."""

    def client(self, connection: "Connection", pace: Pace) -> "Client":
        """A client for a model. The assistant and the judge share the caps."""
        from workflow.models.client import Client

        client = Client(
            connection, self.transport(), self.reply_store(), self.caps(pace), pace.timeout, pace.concurrency
        )
        self.watch(client)
        return client

    def caps(self, pace: Pace) -> Caps:
        self._caps = self._caps or Caps(pace.max_calls, pace.max_tokens)
        return self._caps

    def watch(self, caller: Caller) -> None:
        """So that its calls under way are waited for after a cancellation."""
        self._clients += (caller,)

    async def finish_calls(self, seconds: float | None = None) -> list[str]:
        """After a cancellation: waits for the calls under way, which are paid for, and says what was spent."""
        import asyncio

        if calls := [call for client in self._clients for call in client.under_way]:
            self.announce(f"Waiting to keep the replies under way ({len(calls)}). Press Ctrl-C again to leave at once.")
            await asyncio.wait(calls, timeout=seconds)
        spent = [client.spending.describe() for client in self._clients if client.spending.calls]
        if lost := sum(not call.done() for call in calls):
            spent.append(f"Calls that did not finish in time, and may have been billed: {lost}.")
        return spent
