"""Gets the documents ready to be searched under some settings: cut to size, and embedded if need be."""

from collections.abc import Iterable
from hashlib import sha256

from workflow.candidates.ports import Ports
from workflow.models.local.embedding import DIMENSIONS, EMBEDDING
from workflow.pipeline.settings import Settings
from workflow.retrieval import BY_MEANING
from workflow.retrieval.index import IndexCache
from workflow.runtime.progress import Progress
from workflow.trace.task import Task
from workflow.validation.errors import refuse

# Vectors are stored and progress is shown after so many texts.
_BATCH = 64


def check_chunking(settings: Settings) -> None:
    """Refuses an overlap that cannot apply."""
    size, overlap = settings.chunk_size, settings.chunk_overlap
    if overlap and size is None:
        raise refuse("", "A chunk overlap needs a chunk size. Give one, or set the overlap to 0.")
    if size is not None and 2 * overlap > size:
        raise refuse("", f"Chunks of {size:,} characters cannot overlap by {overlap:,}. Use {size // 2:,} or less.")


def chunked_for(settings: Settings, indexes: IndexCache) -> IndexCache:
    """The documents as these settings cut them."""
    check_chunking(settings)
    return indexes.chunked(settings.chunk_size, settings.chunk_overlap)


async def searchable(settings: Settings, indexes: IndexCache, tasks: Iterable[Task], ports: Ports) -> IndexCache:
    """This downloads the search model, if the retriever needs vectors that are not kept."""
    indexes = chunked_for(settings, indexes)
    if settings.retriever in BY_MEANING:
        await embed(indexes, tasks, ports)
    return indexes


async def embed(indexes: IndexCache, tasks: Iterable[Task], ports: Ports) -> None:
    """Gives every passage and question its vector. A text is embedded once, even if the work is stopped."""
    texts = {_key_of(text): text for text in indexes.unembedded(tasks)}
    store = ports.vector_store() if texts else None
    for key, vector in (await store.get(list(texts)) if store else {}).items():
        if len(vector) == DIMENSIONS:
            indexes.vectors[texts.pop(key)] = vector
    if not texts:
        return
    embedder, keys = await ports.embedder(), list(texts)
    for start in range(0, len(keys), _BATCH):
        ports.report(Progress("Embedding passages", start, len(keys)))
        batch = keys[start : start + _BATCH]
        vectors = dict(zip(batch, await embedder.embed([texts[key] for key in batch]), strict=True))
        indexes.vectors.update((texts[key], vector) for key, vector in vectors.items())
        if store:
            await store.put(vectors)


def _key_of(text: str) -> str:
    return sha256(f"{EMBEDDING.revision} {text}".encode(errors="replace")).hexdigest()[:32]
