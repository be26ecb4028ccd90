"""The search model on CPython, and its vectors on disk. `static/entailment/embedder.js` does the same in the page."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from workflow.models.local.embedding import EMBEDDING, NETWORK, SCALE, TOKENIZER, ZERO
from workflow.models.local.model import plain_text
from workflow.models.local.native import load_tokenizer, session_options

_START, _SEPARATOR = 101, 102


class NativeEmbedder:
    """The `Embedder` for a folder whose files have been checked. It blocks, and never suspends.

    The int8 network scales its numbers by all that is in a batch. So each text goes through alone, on one core.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        self._tokenizer = load_tokenizer(folder / TOKENIZER.name)
        options = session_options()
        options.intra_op_num_threads = 1
        network = (folder / NETWORK.name).read_bytes()
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])

    async def embed(self, texts: Sequence[str]) -> list[bytes]:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return list(threads.map(self._embed, texts))

    def _embed(self, text: str) -> bytes:
        import numpy

        words = self._tokenizer.encode(plain_text(text), add_special_tokens=False).ids
        ids = numpy.array([[_START, *words[: EMBEDDING.most_tokens - 2], _SEPARATOR]], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        scaled = numpy.rint(mean / numpy.linalg.norm(mean) * SCALE) + ZERO
        return bytes(scaled.clip(0, 255).astype(numpy.uint8))


@lru_cache(maxsize=1)
def load(folder: Path) -> NativeEmbedder:
    """The model, loaded once for all the runs of a process."""
    return NativeEmbedder(folder)


class VectorFile:
    """The `VectorStore` in a SQLite file."""

    def __init__(self, path: Path) -> None:
        self._path = path

    async def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with suppress(sqlite3.Error), closing(self._connect()) as database:
            for key in keys:
                found.update(database.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,)))
        return found

    async def put(self, vectors: Mapping[str, bytes]) -> None:
        with suppress(sqlite3.Error), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path)
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        return database
