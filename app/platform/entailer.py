"""The local model in the page. It runs in a worker of its own, which `static/model.js` starts."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from workflow.models.local.model import DOWNLOAD_MB, DOWNLOADING, Inference, Pair, tidy
from workflow.runtime.progress import Progress, Reporter
from workflow.validation.errors import refuse

_PROGRESS_SECONDS = 0.2


class PageEntailer:
    """The `Entailer` that asks the bridge. Cancelling a call stops the worker's download, or its pairs."""

    def __init__(self, request: Callable[[str, object], Awaitable[Any]], report: Reporter) -> None:
        self._request, self._report = request, report

    async def load(self) -> None:
        """Downloads the model if it has to be, and loads it."""
        watching = asyncio.ensure_future(self._watch())
        try:
            await self._ask("load")
        finally:
            watching.cancel()

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        return [Inference(*row) for row in await self._ask("infer", pairs=[tidy(pair) for pair in pairs])]

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_PROGRESS_SECONDS)
            received = await self._request("model", {"ask": "received"})
            downloading = Progress(DOWNLOADING, round(received / 1e6), DOWNLOAD_MB)
            self._report(downloading if received else Progress("Loading the local model", 0, 0))

    async def _ask(self, ask: str, **arguments: object) -> Any:
        try:
            return await self._request("model", {"ask": ask, **arguments})
        except asyncio.CancelledError:
            await self._request("model", {"ask": "cancel"})
            raise
        except OSError as error:
            raise refuse("", str(error)) from None
