"""A corpus with everything that is worth computing once: its indexes and each question's ranking."""

import heapq
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple, TypeAlias

from workflow.assistant.task import Corpus, Task, source_names
from workflow.pipeline.index import INDEXES, Index
from workflow.supervision.progress import Steps, finish

_RANKING_DEPTH = 100
_Question: TypeAlias = tuple[str, str, tuple[str, ...] | None]


class Ranking(NamedTuple):
    # The best documents that score above zero, as positions in the corpus.
    best: list[int]
    matching: int


class IndexCache:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.documents = corpus.documents
        # Each passage's best sentence for a question; `extract` fills it.
        self.sentences: dict[tuple[str, str], tuple[str, float]] = {}
        self._indexes: dict[str, Index] = {}
        self._rankings: dict[_Question, Ranking] = {}
        self._source_ranks: dict[tuple[_Question, str], int | None] = {}
        self._latest: tuple[_Question | None, dict[int, int]] = None, {}

    def prepare(self, retriever: str) -> Steps[None]:
        if retriever not in self._indexes:
            index = INDEXES[retriever](self.corpus)
            yield from index.build()
            self._indexes[retriever] = index

    def index(self, retriever: str) -> Index:
        if retriever not in self._indexes:
            finish(self.prepare(retriever))
        return self._indexes[retriever]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """The documents that each id or file name stands for."""
        positions: dict[str, list[int]] = defaultdict(list)
        for position, document in enumerate(self.documents):
            for name in source_names(document.id, document.file):
                positions[name].append(position)
        return dict(positions)

    def scope(self, task: Task) -> range | list[int]:
        if task.documents is None:
            return range(len(self.documents))
        return sorted({position for name in task.documents for position in self.positions.get(name, [])})

    def ranking(self, task: Task, retriever: str, depth: int) -> Ranking:
        question = _question(task, retriever)
        ranking = self._rankings.get(question)
        if ranking is None or len(ranking.best) < min(depth, ranking.matching):
            keys, size = self._sort_keys(task, retriever), len(self.documents)
            best = (
                heapq.nlargest(max(depth, _RANKING_DEPTH), keys.values())
                if len(keys) > 3000
                else sorted(keys.values(), reverse=True)
            )
            ranking = self._rankings[question] = Ranking(
                [-key % size for key in best[: max(depth, _RANKING_DEPTH)]], len(keys)
            )
        return ranking

    def rank_of(self, task: Task, retriever: str, source: str) -> int | None:
        """The rank of the source's best passage; None if it is out of scope or shares no word with the question."""
        key = _question(task, retriever), source
        if key not in self._source_ranks:
            own = set(self.positions.get(source, []))
            ranking = self.ranking(task, retriever, 0)
            rank = next((rank for rank, position in enumerate(ranking.best, 1) if position in own), None)
            if rank is None and len(ranking.best) < ranking.matching:
                keys = self._sort_keys(task, retriever)
                if best := max((keys.get(position, 0) for position in own), default=0):
                    rank = 1 + sum(map(best.__lt__, keys.values()))
            self._source_ranks[key] = rank
        return self._source_ranks[key]

    def _sort_keys(self, task: Task, retriever: str) -> dict[int, int]:
        """score × size − position for each matching document: one number that orders by score, then by line."""
        question = _question(task, retriever)
        if self._latest[0] != question:
            index, size = self.index(retriever), len(self.documents)
            weights = sorted(map(index.weights, index.query(task.question)), key=len)
            if task.documents is not None:
                scores = {position: sum(term.get(position, 0) for term in weights) for position in self.scope(task)}
            else:
                scores = dict(weights.pop()) if weights else {}
                score_of = scores.get
                for term in weights:
                    for position, weight in term.items():
                        scores[position] = score_of(position, 0) + weight
            self._latest = question, {position: score * size - position for position, score in scores.items() if score}
        return self._latest[1]


def _question(task: Task, retriever: str) -> _Question:
    return retriever, task.question, None if task.documents is None else tuple(task.documents)
