"""The engine's ports in the page."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from app.core.context import Context
from app.core.state import Notice
from app.host import Host
from workflow.candidates.ports import Ports
from workflow.runtime.progress import Progress, Steps
from workflow.runtime.transport import ReplyStore
from workflow.validation.errors import refuse

if TYPE_CHECKING:
    from workflow.models.local.embedding import Embedder, VectorStore
    from workflow.models.local.model import Entailer
    from workflow.runtime.transport import ReplyStore, Transport

Result = TypeVar("Result")
REPLY, VECTOR = "reply/", "vector/"
CANCELLED = Notice("Cancelled. No score is given for part of a suite.")


class _Replies(ReplyStore):
    def __init__(self, host: Host) -> None:
        self._host = host

    async def get(self, key: str) -> str | None:
        with suppress(OSError):
            return (await self._host.read(REPLY + key)).get(REPLY + key, b"").decode("utf-8", "replace")
        return None

    async def put(self, key: str, reply: str) -> None:
        await self._host.write({REPLY + key: reply.encode()})

    async def remove(self, keys: Sequence[str]) -> None:
        await self._host.write({}, [REPLY + key for key in keys])


class _Judgments(ReplyStore):
    """Every run looks here for each of its open cases, so they are read from memory."""

    def __init__(self, app: Context) -> None:
        self._app = app

    async def get(self, key: str) -> str | None:
        return self._app.state.judgments.get(key, b"").decode("utf-8", "replace")

    async def put(self, key: str, reply: str) -> None:
        await self._app.records.save_judgments({key: reply.encode()})

    async def remove(self, keys: Sequence[str]) -> None:
        await self._app.records.save_judgments(dict.fromkeys(keys))


class _Vectors:
    def __init__(self, host: Host) -> None:
        self._host = host

    async def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        with suppress(OSError):
            stored = await self._host.read(VECTOR)
            return {key: stored[VECTOR + key] for key in keys if VECTOR + key in stored}
        return {}

    async def put(self, vectors: Mapping[str, bytes]) -> None:
        with suppress(OSError):
            await self._host.write({VECTOR + key: vector for key, vector in vectors.items()})


class PagePorts(Ports):
    """Work runs in slices, requests go through the browser, and replies are kept in its storage."""

    def __init__(self, app: Context) -> None:
        self._app, self._source = app, app.state.workspace.source

    async def drive(self, steps: Steps[Result]) -> Result:
        return await self._app.jobs.drive(steps)

    async def wait(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        try:
            return await coroutine
        except asyncio.CancelledError:
            self._app.jobs.wind_up(self._say_what_was_spent)
            raise

    async def _say_what_was_spent(self) -> None:
        state, spent = self._app.state, await self.finish_calls()
        if spent and state.notice == CANCELLED:
            state.notice = Notice(" ".join([CANCELLED.text, *spent]))

    def report(self, progress: Progress) -> None:
        self._app.jobs.report(progress)

    def announce(self, text: str) -> None:
        """The page has said it already, beside the button that started the work."""

    def read_file(self, name: str) -> bytes:
        return self._source.attachment(name)

    def transport(self) -> "Transport":
        return self._app.host.post

    def reply_store(self) -> "ReplyStore":
        return _Replies(self._app.host)

    def judgment_store(self) -> "ReplyStore":
        return _Judgments(self._app)

    async def entailer(self) -> "Entailer":
        return await self._app.host.entailer(self.report)

    async def embedder(self) -> "Embedder":
        """A link can choose the retriever, but only a button starts the download."""
        state = self._app.state
        state.lacks_search_model = not (state.allows_search_model or await self._app.host.has_search_model())
        if state.lacks_search_model:
            raise refuse("", "This retriever needs the search model. Download it first, under Retriever.")
        return await self._app.host.embedder(self.report)

    def vector_store(self) -> "VectorStore":
        return _Vectors(self._app.host)
