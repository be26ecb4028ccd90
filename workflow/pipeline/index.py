"""Inverted indexes, one class for each retriever.

Scores are whole numbers of `unit`, so that sums, ties and digests are the same on every platform and Python version.
"""

import math
from collections import Counter, defaultdict, deque
from itertools import repeat

from workflow.assistant.task import Corpus
from workflow.supervision.progress import Progress, Steps
from workflow.text.folding import STOP_WORDS, words
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.search_words import search_words
from workflow.text.stemming import stemmer

_STEP = 200


class Index:
    unit = 1

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        # The position of a document, once for each time that it has the term.
        self._postings: dict[str, list[int]] = {}
        self._lengths: list[int] = []
        self._weights: dict[str, dict[int, int]] = {}

    def build(self) -> Steps[None]:
        documents = self._corpus.documents
        postings: dict[str, list[int]] = defaultdict(list)
        for position, document in enumerate(documents):
            found = self.words(f"{document.title}\n{document.text}")
            self._lengths.append(len(found))
            # `postings[word].append(position)` for each word, without a loop in Python.
            deque(map(list.append, map(postings.__getitem__, found), repeat(position)), maxlen=0)
            if position % _STEP == _STEP - 1:
                yield Progress("Indexing passages", position + 1, len(documents))
        for done, (word, positions) in enumerate(postings.items(), 1):
            if (merged := self._postings.setdefault(self.term(word), positions)) is not positions:
                merged += positions
            if done % _STEP == 0:
                yield Progress("Indexing words", done, len(postings))

    def query(self, question: str) -> dict[str, str]:
        """The question's distinct terms, each with the word that it came from."""
        terms: dict[str, str] = {}
        for word in self.words(question):
            terms.setdefault(self.term(word), word)
        return terms

    def weights(self, term: str) -> dict[int, int]:
        """What the term adds to the score of each document that has it. Computed when first asked for."""
        if term not in self._weights:
            self._weights[term] = self.weigh(self._postings.get(term, []))
        return self._weights[term]

    def words(self, text: str) -> list[str]:
        raise NotImplementedError

    def term(self, word: str) -> str:
        return word

    def weigh(self, positions: list[int]) -> dict[int, int]:
        raise NotImplementedError


class Overlap(Index):
    """The number of distinct question words in a document."""

    def words(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(words(text)) if word not in STOP_WORDS]

    def weigh(self, positions: list[int]) -> dict[int, int]:
        return dict.fromkeys(positions, 1)


class BM25(Index):
    """BM25 as Lucene computes it: idf × tf / (tf + k1 × (1 − b + b × length / mean length))."""

    unit = 1_000_000
    K1, B = 1.2, 0.75

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._stem = stemmer(corpus.language)
        self._stop_words = FUNCTION_WORDS.get(corpus.language, frozenset())
        self._saturation: list[float] = []

    def build(self) -> Steps[None]:
        yield from super().build()
        mean = sum(self._lengths) / max(1, len(self._lengths)) or 1
        self._saturation = [self.K1 * (1 - self.B + self.B * length / mean) for length in self._lengths]

    def words(self, text: str) -> list[str]:
        stop_words = self._stop_words
        return [word for word in search_words(text) if word not in stop_words]

    def term(self, word: str) -> str:
        return self._stem(word)

    def idf(self, documents_with_term: int) -> float:
        return math.log(1 + (len(self._lengths) - documents_with_term + 0.5) / (documents_with_term + 0.5))

    def weigh(self, positions: list[int]) -> dict[int, int]:
        frequencies, saturation = Counter(positions), self._saturation
        idf = round(self.idf(len(frequencies)) * self.unit)
        return {position: int(idf * tf / (tf + saturation[position])) + 1 for position, tf in frequencies.items()}


INDEXES: dict[str, type[Index]] = {"overlap": Overlap, "bm25": BM25}
