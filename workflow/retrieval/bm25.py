"""BM25 over Snowball stems."""

import math
from collections import Counter

from workflow.retrieval.inverted_index import InvertedIndex
from workflow.runtime.progress import Steps
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.search_words import search_words
from workflow.text.stemming import stemmer
from workflow.trace.task import Corpus


class BM25(InvertedIndex):
    """BM25 as Lucene computes it: idf × tf / (tf + k1 × (1 − b + b × length / mean length))."""

    unit = 1_000_000
    K1, B = 1.2, 0.75

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._stem = stemmer(corpus.language)
        self._stop_words = FUNCTION_WORDS.get(corpus.language, frozenset())
        self._saturation: list[float] = []

    def prepare(self) -> Steps[None]:
        yield from super().prepare()
        mean = sum(self._lengths) / max(1, len(self._lengths)) or 1
        self._saturation = [self.K1 * (1 - self.B + self.B * length / mean) for length in self._lengths]

    def words(self, text: str) -> list[str]:
        stop_words = self._stop_words
        return [word for word in search_words(text) if word not in stop_words]

    def term(self, word: str) -> str:
        return self._stem(word)

    def repeats(self, question: str) -> Counter[str]:
        """A word that the question repeats counts each time."""
        return Counter(map(self.term, self.words(question)))

    def idf(self, documents_with_term: int) -> float:
        """How rare a term is."""
        return math.log(1 + (len(self._lengths) - documents_with_term + 0.5) / (documents_with_term + 0.5))

    def weigh(self, positions: list[int]) -> dict[int, int]:
        frequencies, saturation = Counter(positions), self._saturation
        idf = round(self.idf(len(frequencies)) * self.unit)
        return {position: int(idf * tf / (tf + saturation[position])) + 1 for position, tf in frequencies.items()}
