"""The kind of retriever that looks up the question's terms and adds their weights."""

import heapq
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence

from workflow.runtime.progress import Progress, Steps
from workflow.trace.task import Corpus

_STEP = 200


class InvertedIndex(ABC):
    """A subclass says what the words of a text are, and what a term weighs in a document."""

    unit = 1

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        # The position of a document, once for each time that it has the term.
        self._postings: dict[str, list[int]] = {}
        self._lengths: list[int] = []
        self._weights: dict[str, dict[int, int]] = {}
        self._heaviest: dict[str, int] = {}

    @abstractmethod
    def words(self, text: str) -> list[str]:
        """The words that count."""

    @abstractmethod
    def weigh(self, positions: list[int]) -> dict[int, int]:
        """A term's weight in each document, from its postings."""

    def term(self, word: str) -> str:
        """The form under which a word is indexed."""
        return word

    def prepare(self) -> Steps[None]:
        documents = self._corpus.documents
        by_word: dict[str, list[int]] = defaultdict(list)
        for position, document in enumerate(documents):
            found = self.words(f"{document.title}\n{document.text}")
            self._lengths.append(len(found))
            for word in found:
                by_word[word].append(position)
            if (position + 1) % _STEP == 0:
                yield Progress("Indexing passages", position + 1, len(documents))
        # Words become terms only now, so that each is stemmed once.
        for done, (word, positions) in enumerate(by_word.items(), 1):
            term = self.term(word)
            if term in self._postings:
                self._postings[term] += positions
            else:
                self._postings[term] = positions
            if done % _STEP == 0:
                yield Progress("Indexing words", done, len(by_word))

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
            self._heaviest[term] = max(self._weights[term].values(), default=0)
        return self._weights[term]

    def repeats(self, question: str) -> Mapping[str, int]:
        """How many times each term of the question counts."""
        return dict.fromkeys(self.query(question), 1)

    def shares(self, question: str) -> dict[str, dict[int, int]]:
        repeats, shares = self.repeats(question), {}
        for term, word in self.query(question).items():
            weights, times = self.weights(term), repeats[term]
            shares[word] = weights if times == 1 else {position: times * weight for position, weight in weights.items()}
        return shares

    def leading_scores(self, question: str, depth: int) -> dict[int, int]:
        """The exact scores of the best `depth` documents, with all that tie with them, and perhaps of some more.

        This is MaxScore: the terms that can add most come first, and once the others together cannot lift a document
        among the best, they are only looked up for the documents that are still in the race.
        """
        terms = []
        for term, times in self.repeats(question).items():
            weights = self.weights(term)
            terms.append((times * self._heaviest[term], times, weights))
        terms.sort(key=lambda entry: -entry[0])
        within_reach = sum(most for most, _, _ in terms)
        scores: dict[int, int] = {}
        for most, times, weights in terms:
            cut = heapq.nlargest(depth, scores.values())[-1] if len(scores) >= depth else 0
            if within_reach < cut:
                least = cut - within_reach
                scores = {
                    document: score + times * weights.get(document, 0)
                    for document, score in scores.items()
                    if score >= least
                }
            else:
                for position, weight in weights.items():
                    scores[position] = scores.get(position, 0) + times * weight
            within_reach -= most
        return scores

    def scores(self, question: str, scope: Sequence[int] | None) -> dict[int, int]:
        shares = sorted(self.shares(question).values(), key=len)
        if scope is not None:
            return {position: sum(weights.get(position, 0) for weights in shares) for position in scope}
        # Copying the longest list is much quicker than adding it.
        scores = dict(shares.pop()) if shares else {}
        for weights in shares:
            for position, weight in weights.items():
                scores[position] = scores.get(position, 0) + weight
        return scores
