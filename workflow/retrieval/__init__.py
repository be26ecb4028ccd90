"""The ways to score documents for a question. A new one is a file here and a line in `RETRIEVERS`."""

from collections import ChainMap
from collections.abc import Callable, Collection, Mapping
from typing import Any

from workflow.retrieval.bm25 import BM25
from workflow.retrieval.dense import Dense
from workflow.retrieval.hybrid import Hybrid
from workflow.retrieval.overlap import Overlap
from workflow.retrieval.protocol import Retriever
from workflow.trace.task import Corpus

RETRIEVERS: dict[str, Callable[[Corpus], Retriever]] = {
    "overlap": Overlap,
    "bm25": BM25,
}
# These need the search model, so nothing tries them unless they are chosen.
BY_MEANING: dict[str, Callable[[Corpus, Mapping[str, bytes]], Retriever]] = {
    "dense": Dense,
    "hybrid": Hybrid,
}
RETRIEVER_NAMES: Collection[str] = ChainMap[str, Any](BY_MEANING, RETRIEVERS)
