"""The ways to score documents for a question. A new one is a file here and a line in `RETRIEVERS`."""

from collections.abc import Callable

from workflow.retrieval.bm25 import BM25
from workflow.retrieval.overlap import Overlap
from workflow.retrieval.protocol import Retriever
from workflow.trace.task import Corpus

RETRIEVERS: dict[str, Callable[[Corpus], Retriever]] = {
    "overlap": Overlap,
    "bm25": BM25,
}
