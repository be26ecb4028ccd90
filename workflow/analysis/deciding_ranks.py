"""Most values of k give a case the same answer. This finds the ones that do not, so that a replay can serve many."""

from bisect import bisect_right

from workflow.assistant.task import Document
from workflow.pipeline.check import why_unusable
from workflow.pipeline.extract import best_quote, most_support
from workflow.pipeline.index_cache import IndexCache
from workflow.pipeline.settings import Settings
from workflow.suite.model import Case


class DecidingRanks:
    """For one case and one retriever: the ranks at which one more document can change the outcome."""

    def __init__(self, case: Case, indexes: IndexCache, settings: Settings) -> None:
        self._task, self._indexes, self._settings = case.task, indexes, settings
        self._keys = {*case.task.asks, *(product.price for product in case.task.products.values())}
        self._sources = {position for name in case.expected.sources for position in indexes.positions.get(name, [])}
        self._is_prose = not (case.task.asks or indexes.corpus.retrieval_only)
        # With each rank, the support of the best sentence up to there.
        self._ranks, self._supports = [0], [-1.0]
        self._looked_at = 0

    def plainest(self, k: int) -> tuple[int, float]:
        """The smallest k that does the same, and the support of the best sentence there. Negative if there is none."""
        if k > self._looked_at:
            self._look_as_far_as(k)
        last = bisect_right(self._ranks, k) - 1
        return max(1, self._ranks[last]), self._supports[last]

    def _look_as_far_as(self, depth: int) -> None:
        best = self._indexes.ranking(self._task, self._settings.retriever, depth).best
        for rank, position in enumerate(best[self._looked_at : depth], self._looked_at + 1):
            document = self._indexes.documents[position]
            support = self._support_with(position, document) if self._is_prose else self._supports[-1]
            has_bearing = document.instructs or position in self._sources or not self._keys.isdisjoint(document.facts)
            if has_bearing or support > self._supports[-1]:
                self._ranks.append(rank)
                self._supports.append(support)
        self._looked_at = depth

    def _support_with(self, position: int, document: Document) -> float:
        so_far, indexes, question = self._supports[-1], self._indexes, self._task.question
        if so_far >= 1 or most_support(question, position, indexes) <= so_far:
            return so_far
        if self._settings.support_check and why_unusable(document, indexes.corpus):
            return so_far
        text, support = best_quote(question, document, indexes)
        return max(so_far, support) if text else so_far
