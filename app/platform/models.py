"""The local models in the page. They run in a worker of their own, which `static/model.js` starts."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from workflow.models.local.embedding import EMBEDDING
from workflow.models.local.files import LocalModel
from workflow.models.local.model import ENTAILMENT, Inference, Pair, plain_text, tidy
from workflow.runtime.progress import Progress, Reporter
from workflow.validation.errors import refuse

_PROGRESS_SECONDS = 0.2


class _PageModel:
    """A model that is asked through the bridge. Cancelling a call stops the worker's download, or its work."""

    # Its key in the site's description, and what it is.
    which: str
    model: LocalModel

    def __init__(self, request: Callable[[str, object], Awaitable[Any]], report: Reporter) -> None:
        self._request, self._report = request, report

    async def load(self) -> None:
        """Downloads the model if it has to be, and loads it."""
        watching = asyncio.ensure_future(self._watch())
        try:
            await self._ask("load")
        finally:
            watching.cancel()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_PROGRESS_SECONDS)
            received = await self._request("model", {"ask": "received"})
            downloading = Progress(self.model.downloading, round(received / 1e6), self.model.megabytes)
            self._report(downloading if received else Progress(f"Loading the {self.model.label}", 0, 0))

    async def _ask(self, ask: str, **arguments: object) -> Any:
        try:
            return await self._request("model", {"ask": ask, "which": self.which, **arguments})
        except asyncio.CancelledError:
            await self._request("model", {"ask": "cancel"})
            raise
        except OSError as error:
            raise refuse("", str(error)) from None


class PageEntailer(_PageModel):
    """The `Entailer`."""

    which, model = "model", ENTAILMENT

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        return [Inference(*row) for row in await self._ask("infer", inputs=[tidy(pair) for pair in pairs])]


class PageEmbedder(_PageModel):
    """The `Embedder`."""

    which, model = "search_model", EMBEDDING

    async def embed(self, texts: Sequence[str]) -> list[bytes]:
        return list(map(bytes.fromhex, await self._ask("infer", inputs=[[plain_text(text)] for text in texts])))
