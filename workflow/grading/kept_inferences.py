"""The local model behind a store of its results, so that grading again is free."""

import json
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

import msgspec

from workflow.candidates.ports import Ports
from workflow.entailment.model import MODEL, REVISION, Entailer, Inference, Pair


class KeptInferences:
    """The model's results, kept by content. The model is loaded only when a pair is new."""

    def __init__(self, ports: Ports) -> None:
        self._ports, self._store = ports, ports.reply_store()
        self._model: Entailer | None = None

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        return [await self._infer(pair) for pair in pairs]

    async def _infer(self, pair: Pair) -> Inference:
        key = sha256(json.dumps([MODEL, REVISION, *pair]).encode()).hexdigest()
        if self._store and (kept := await self._store.get(key)):
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(kept, type=Inference)
        self._model = self._model or await self._ports.entailer()
        # Rounded, so that the command and the page nearly always go on from the same figures.
        found = Inference(*(round(chance, 3) for chance in (await self._model.infer([pair]))[0]))
        if self._store:
            with suppress(OSError):
                await self._store.put(key, json.dumps(found))
        return found
