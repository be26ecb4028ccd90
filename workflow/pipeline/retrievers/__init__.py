"""The ways to score documents for a question. A new one is a file here and a line in `RETRIEVERS`."""

from collections.abc import Callable

from workflow.assistant.task import Corpus
from workflow.pipeline.retrievers.bm25 import BM25
from workflow.pipeline.retrievers.overlap import Overlap
from workflow.pipeline.retrievers.protocol import Retriever

RETRIEVERS: dict[str, Callable[[Corpus], Retriever]] = {
    "overlap": Overlap,
    "bm25": BM25,
}
