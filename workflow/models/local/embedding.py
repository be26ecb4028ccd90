"""Which model searches by meaning, and what every way of running it provides."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from workflow.models.local.files import LocalModel, ModelFile

_NAME, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_FOLDER = f"{_NAME}/resolve/{_REVISION}"
TOKENIZER = ModelFile(
    "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0", _FOLDER
)
NETWORK = ModelFile(
    "model_quantized.onnx",
    22_972_370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    f"{_FOLDER}/onnx",
)
EMBEDDING = LocalModel(_NAME, _REVISION, (TOKENIZER, NETWORK), 256, "search model", "STAGECHECK_SEARCH_MODEL_DIR")
LIMITS = f"It reads English, and the first {EMBEDDING.most_tokens} tokens (about 1,000 characters) of a passage."
# A vector has unit length, and is kept as one byte for each dimension: round(value × SCALE) + ZERO.
DIMENSIONS, SCALE, ZERO = 384, 400, 128


class Embedder(Protocol):
    """The loaded model."""

    async def embed(self, texts: Sequence[str]) -> list[bytes]:
        """One vector for each text, which does not depend on the other texts."""


class VectorStore(Protocol):
    """Keeps vectors by the hash of their text. It only saves time, so one that is broken just has nothing."""

    async def get(self, keys: Sequence[str]) -> dict[str, bytes]: ...

    async def put(self, vectors: Mapping[str, bytes]) -> None: ...
