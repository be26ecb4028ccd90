"""A corpus with everything that is worth computing once: its retrievers and each question's ranking."""

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from workflow.retrieval import BY_MEANING, RETRIEVERS
from workflow.retrieval.chunking import chunks_of
from workflow.retrieval.dense import text_to_embed
from workflow.retrieval.inverted_index import InvertedIndex
from workflow.retrieval.protocol import Retriever
from workflow.runtime.progress import Steps, finish
from workflow.text.quotes import letters_of
from workflow.trace.task import Corpus, Task, source_names

_RANKING_DEPTH, _MOST_QUOTED = 25, 50
# Pruning a search pays only where the corpus is this many times as large as the ranking.
_WORTH_PRUNING = 40
_CHUNKINGS_KEPT = 4


class _Search(NamedTuple):
    retriever: str
    question: str
    scope: tuple[str, ...] | None
    skipped: tuple[str, ...]


class Ranking(NamedTuple):
    """The best documents that score above zero, as positions in the corpus."""

    best: list[int]
    scores: list[int]
    # Whether no other document scores above zero.
    is_whole: bool


class IndexCache:
    """It outlives a run, so that changing k searches nothing again."""

    def __init__(self, corpus: Corpus, vectors: dict[str, bytes] | None = None) -> None:
        self.corpus = corpus
        # By the text of a passage or a question. Every chunking of the corpus shares them.
        self.vectors = {} if vectors is None else vectors
        self._chunked: dict[tuple[int, int], IndexCache] = {}
        self.documents = corpus.documents
        # `extract` fills these: how rare each question's terms are, the terms of each passage's sentences and of all of
        # it, and each passage's best sentence for a question.
        self.rarities: dict[str, dict[str, float]] = {}
        self.terms: dict[str, tuple[dict[str, set[str]], set[str]]] = {}
        self.quotes: dict[tuple[str, str], tuple[str, float]] = {}
        self._quoted: dict[str, list[int]] = {}
        self._retrievers: dict[str, Retriever] = {}
        self._rankings: dict[_Search, Ranking] = {}
        self._source_ranks: dict[tuple[_Search, str], int | None] = {}
        self._latest: tuple[_Search | None, Mapping[int, int]] = None, {}

    def chunked(self, size: int | None, overlap: int) -> "IndexCache":
        """The same documents, cut to this size. With no size they stay as they were read."""
        if size is None:
            return self
        chunked = self._chunked.pop((size, overlap), None)
        if chunked is None:
            chunked = IndexCache(replace(self.corpus, documents=chunks_of(self.documents, size, overlap)), self.vectors)
        self._chunked[size, overlap] = chunked
        if len(self._chunked) > _CHUNKINGS_KEPT:
            del self._chunked[next(iter(self._chunked))]
        return chunked

    def unembedded(self, tasks: Iterable[Task]) -> list[str]:
        """The texts that still need a vector before these tasks can be searched for by meaning."""
        is_indexed = not BY_MEANING.keys().isdisjoint(self._retrievers)
        texts = [*([] if is_indexed else map(text_to_embed, self.documents)), *(task.question for task in tasks)]
        return [text for text in dict.fromkeys(texts) if text not in self.vectors]

    def prepare(self, retriever: str) -> Steps[None]:
        if retriever not in self._retrievers:
            by_meaning = BY_MEANING.get(retriever)
            made = by_meaning(self.corpus, self.vectors) if by_meaning else RETRIEVERS[retriever](self.corpus)
            yield from made.prepare()
            self._retrievers[retriever] = made

    def retriever(self, name: str) -> Retriever:
        if name not in self._retrievers:
            finish(self.prepare(name))
        return self._retrievers[name]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """The documents that each id or file name stands for."""
        positions: dict[str, list[int]] = defaultdict(list)
        for position, document in enumerate(self.documents):
            for name in source_names(document.id, document.file).union(document.covers):
                positions[name].append(position)
        return dict(positions)

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        """All the documents' letters in a row, and where each document's begin."""
        texts = [letters_of(document.text) for document in self.documents]
        return "".join(texts), [0, *accumulate(map(len, texts))]

    def positions_of(self, source: str) -> list[int]:
        """The documents that an id or a file name stands for, or else the passages over which a quote runs."""
        if source in self.positions:
            return self.positions[source]
        if source not in self._quoted:
            (letters, starts), quote = self._letters, letters_of(source)
            found: list[int] = []
            start = letters.find(quote) if quote else -1
            while start >= 0 and len(found) < _MOST_QUOTED:
                end = start + len(quote)
                found += range(bisect_right(starts, start) - 1, bisect_left(starts, end))
                start = letters.find(quote, end)
            self._quoted[source] = list(dict.fromkeys(found))
        return self._quoted[source]

    def scope(self, task: Task) -> range | list[int]:
        """The documents that the task may read."""
        scope: range | list[int] = range(len(self.documents))
        if task.documents is not None:
            scope = sorted(self._named(task.documents))
        if skipped := self._named(task.skipped_documents):
            return [position for position in scope if position not in skipped]
        return scope

    def _named(self, names: list[str]) -> set[int]:
        return {position for name in names for position in self.positions.get(name, [])}

    def ranking(self, task: Task, retriever: str, depth: int) -> Ranking:
        """At least the best `depth` documents. Ties go to the earlier one."""
        search = _search(task, retriever)
        ranking = self._rankings.get(search)
        if ranking is None or (len(ranking.best) < depth and not ranking.is_whole):
            # Whoever asks for more than before will as a rule ask again.
            depth = max(depth, 8 * len(ranking.best) if ranking else _RANKING_DEPTH)
            searcher = self.retriever(retriever)
            is_open = task.documents is None and not task.skipped_documents
            if is_open and isinstance(searcher, InvertedIndex) and len(self.documents) > _WORTH_PRUNING * depth:
                scores: Mapping[int, int] = searcher.leading_scores(task.question, depth)
            else:
                scores = self._scores(task, retriever)
            ranking = self._rankings[search] = _ranked(scores, depth)
        return ranking

    def rank_of(self, task: Task, retriever: str, source: str) -> int | None:
        """The rank of the source's best passage; None if it is out of scope or shares no word with the question."""
        key = _search(task, retriever), source
        if key not in self._source_ranks:
            self._source_ranks[key] = self._find_rank(task, retriever, set(self.positions_of(source)))
        return self._source_ranks[key]

    def _find_rank(self, task: Task, retriever: str, passages: set[int]) -> int | None:
        ranking = self.ranking(task, retriever, 0)
        for rank, position in enumerate(ranking.best, 1):
            if position in passages:
                return rank
        if not passages or ranking.is_whole:
            return None
        scores = self._scores(task, retriever)
        best = max(sorted(passages), key=lambda position: scores.get(position, 0))
        best_score = scores.get(best, 0)
        if not best_score:
            return None
        return 1 + sum(
            score > best_score or (score == best_score and position < best) for position, score in scores.items()
        )

    def _scores(self, task: Task, retriever: str) -> Mapping[int, int]:
        search = _search(task, retriever)
        if self._latest[0] != search:
            scope = None if task.documents is None else self.scope(task)
            scores = self.retriever(retriever).scores(task.question, scope)
            if skipped := self._named(task.skipped_documents):
                scores = {position: score for position, score in scores.items() if position not in skipped}
            self._latest = search, scores
        return self._latest[1]


def _search(task: Task, retriever: str) -> _Search:
    scope = None if task.documents is None else tuple(task.documents)
    return _Search(retriever, task.question, scope, tuple(task.skipped_documents))


def _ranked(scores: Mapping[int, int], depth: int) -> Ranking:
    # Finding the cut among bare numbers first leaves few documents to sort.
    cut = heapq.nlargest(depth, scores.values())[-1] if len(scores) > 8 * depth else 0
    leaders = sorted(position for position, score in scores.items() if score >= cut and score > 0)
    best = sorted(leaders, key=scores.__getitem__, reverse=True)[:depth]
    return Ranking(best, [scores[position] for position in best], len(best) < depth)
