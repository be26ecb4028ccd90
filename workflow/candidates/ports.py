"""What making a run needs from its host: the command and the API on CPython, or the page in a browser."""

from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from workflow.candidates.call_options import CallOptions
from workflow.runtime.progress import Progress, Steps
from workflow.runtime.spending import Caps

if TYPE_CHECKING:
    from workflow.models.chat.client import Client
    from workflow.models.chat.connection import Connection
    from workflow.models.local.embedding import Embedder, VectorStore
    from workflow.models.local.model import Entailer
    from workflow.runtime.sending import Sender
    from workflow.runtime.transport import ReplyStore, Transport

Result = TypeVar("Result")


class Ports(ABC):
    """One for each piece of work, since the caps on spending are kept here."""

    _caps: Caps | None = None
    _senders: tuple["Sender", ...] = ()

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
        """The local model, downloaded first if it has to be. Raises InputError, with a hint, if it cannot be had."""

    @abstractmethod
    async def embedder(self) -> "Embedder":
        """The same for the search model."""

    @abstractmethod
    def vector_store(self) -> "VectorStore | None":
        """Where vectors are kept, if they are."""

    def judgment_store(self) -> "ReplyStore | None":
        """Where a judge's judgments are cached, if they are."""
        return self.reply_store()

    def sender(self, name: str, address: str, call_options: CallOptions) -> "Sender":
        """The assistant and the judge share the caps, and a cancellation waits for the calls of both."""
        from workflow.runtime.sending import Sender

        self._caps = self._caps or Caps(call_options.max_calls, call_options.max_tokens)
        self._senders += (Sender(name, address, self.reply_store(), self._caps, call_options.retries),)
        return self._senders[-1]

    def client(self, connection: "Connection", call_options: CallOptions) -> "Client":
        """A client for a chat model."""
        from workflow.models.chat.client import Client

        sender = self.sender(connection.model, connection.endpoint, call_options)
        connection.set_parameters(call_options.model_param)
        return Client(connection, self.transport(), sender, call_options.timeout, call_options.concurrency)

    async def finish_calls(self, seconds: float | None = None) -> list[str]:
        """After a cancellation: waits for the calls under way, which are paid for, and says what was spent."""
        import asyncio

        if calls := [call for sender in self._senders for call in sender.under_way]:
            self.announce(f"Waiting to keep the replies under way ({len(calls)}). Press Ctrl-C again to leave at once.")
            await asyncio.wait(calls, timeout=seconds)
        spent = [sender.spending.describe() for sender in self._senders if sender.spending.calls]
        if lost := sum(not call.done() for call in calls):
            spent.append(f"Calls that did not finish in time, and may have been billed: {lost}.")
        return spent
