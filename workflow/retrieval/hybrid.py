"""Search by words and by meaning at once."""

from collections.abc import Mapping, Sequence

from workflow.retrieval.bm25 import BM25
from workflow.retrieval.dense import Dense
from workflow.runtime.progress import Steps
from workflow.trace.task import Corpus


class Hybrid:
    """The mean of the scores of BM25 and of `Dense`, each scaled to run from 0 to 1 for this question."""

    unit = 1_000_000

    def __init__(self, corpus: Corpus, vectors: Mapping[str, bytes]) -> None:
        self._by_words, self._by_meaning = BM25(corpus), Dense(corpus, vectors)

    def prepare(self) -> Steps[None]:
        yield from self._by_words.prepare()
        yield from self._by_meaning.prepare()

    def scores(self, question: str, scope: Sequence[int] | None) -> Mapping[int, int]:
        half, products = self.unit // 2, self._by_meaning.products(question)
        least = min(products, default=0)
        spread = max(products, default=0) - least or 1
        positions = range(len(products)) if scope is None else scope
        scores = {position: 1 + (products[position] - least) * half // spread for position in positions}
        by_words = self._by_words.scores(question, scope)
        best = max(by_words.values(), default=0) or 1
        for position, score in by_words.items():
            scores[position] += score * half // best
        return scores

    def shares(self, question: str) -> Mapping[str, Mapping[int, int]]:
        return {}
