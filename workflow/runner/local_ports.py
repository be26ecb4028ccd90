"""The ports on CPython. They block and never suspend, so that a run with nothing to wait for needs no event loop."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from workflow.candidates.ports import Ports
from workflow.evaluation.own_checks import FileReader, no_files
from workflow.runtime.progress import Progress, Reporter, Steps, finish

if TYPE_CHECKING:
    from workflow.models.local.embedding import Embedder, VectorStore
    from workflow.models.local.model import Entailer
    from workflow.runtime.transport import ReplyStore, Transport

Result = TypeVar("Result")
# How long an interrupted run waits for the calls under way.
GRACE_SECONDS = 10


class LocalPorts(Ports):
    """`cache` is the folder for cached replies. Without `on_progress` and `on_notice`, the work is silent.

    `model_folder` already holds the local model's files, which are otherwise downloaded.
    """

    def __init__(
        self,
        files: FileReader = no_files,
        cache: Path | None = None,
        on_progress: Reporter | None = None,
        on_notice: Callable[[str], None] | None = None,
        model_folder: Path | None = None,
    ) -> None:
        self._files, self._cache, self._on_progress, self._on_notice = files, cache, on_progress, on_notice
        self._model_folder, self._has_told_limits = model_folder, False

    async def drive(self, steps: Steps[Result]) -> Result:
        return finish(steps, self._on_progress)

    async def wait(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        from asyncio import CancelledError

        from workflow.runtime.concurrency import wait_for

        async def work() -> Result:
            try:
                return await coroutine
            except CancelledError:  # The first Ctrl-C.
                for line in await self.finish_calls(GRACE_SECONDS):
                    self.announce(line)
                raise

        return wait_for(work())

    def report(self, progress: Progress) -> None:
        if self._on_progress:
            self._on_progress(progress)

    def announce(self, text: str) -> None:
        if self._on_notice:
            self._on_notice(text)

    def read_file(self, name: str) -> bytes:
        return self._files(name)

    def transport(self) -> "Transport":
        from workflow.runtime.local_transport import HttpTransport

        return HttpTransport()

    def reply_store(self) -> "ReplyStore | None":
        from workflow.runtime.local_transport import FolderStore

        return FolderStore(self._cache) if self._cache else None

    async def entailer(self) -> "Entailer":
        from workflow.models.local import download, native

        native.require_libraries()
        return native.load((await self.drive(download.obtain(self._model_folder, self.announce))).resolve())

    async def embedder(self) -> "Embedder":
        from workflow.models.local import download, native, native_embedder
        from workflow.models.local.embedding import EMBEDDING, LIMITS

        native.require_libraries(EMBEDDING)
        if not self._has_told_limits:
            self.announce(f"Searching by meaning, with {EMBEDDING.name}. {LIMITS}")
            self._has_told_limits = True
        return native_embedder.load((await self.drive(download.obtain(None, self.announce, EMBEDDING))).resolve())

    def vector_store(self) -> "VectorStore | None":
        from workflow.models.local.native_embedder import VectorFile
        from workflow.runtime.local_transport import FolderStore

        with suppress(OSError):
            return VectorFile(FolderStore(self._cache).made() / "vectors.sqlite") if self._cache else None
        return None


def complete(work: Coroutine[Any, Any, Result]) -> Result:
    """The result of work that awaits nothing but `LocalPorts`."""
    try:
        work.send(None)
    except StopIteration as end:
        result: Result = end.value
        return result
    raise RuntimeError("Work that waits has to go through `ports.wait`.")
