"""How much of a sentence's wording another text has, and which of its sentences come closest."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from workflow.matching.claims.splitting import pieces_of, plain
from workflow.matching.words import EMPTY_WORDS
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.search_words import search_words
from workflow.text.stemming import stemmer


class Sentence(NamedTuple):
    """A quotation, with the stems of its content words."""

    text: str
    stems: frozenset[str]


@lru_cache(maxsize=16384)
def stems_in(text: str, language: str) -> frozenset[str]:
    """The stems of the text's content words, or of all its words if none is a content word."""
    stem = stemmer(language)
    empty = EMPTY_WORDS if language == "english" else FUNCTION_WORDS.get(language, frozenset())
    found = search_words(plain(text))
    return frozenset(map(stem, [word for word in found if word not in empty] or found))


@lru_cache(maxsize=8192)
def _sentences_in(text: str, language: str) -> list[Sentence]:
    return [Sentence(piece, stems_in(piece, language)) for piece in pieces_of(text)]


class Pool:
    """The sentences in which evidence is looked for: an answer's, or those of its passages."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.sentences = sentences
        self.stems = frozenset().union(*(sentence.stems for sentence in sentences))

    @classmethod
    def of_texts(cls, texts: Sequence[tuple[str, str]], language: str) -> "Pool":
        """Each text comes after the name of its source."""
        return cls([sentence for _, text in texts for sentence in _sentences_in(text, language)])

    def share_of(self, stems: frozenset[str]) -> float:
        """The share of these stems that it has anywhere."""
        return len(stems & self.stems) / len(stems) if stems else 0.0

    def closest(self, stems: frozenset[str], most: int) -> list[Sentence]:
        """Up to `most` sentences, the best first. Each later one is the one that adds the most stems."""
        chosen: list[Sentence] = []
        left = stems & self.stems
        related = [sentence for sentence in self.sentences if not left.isdisjoint(sentence.stems)]
        while left and len(chosen) < most:
            best = max(
                related,
                key=lambda sentence: (len(sentence.stems & left), len(sentence.stems & stems), -len(sentence.stems)),
            )
            chosen.append(best)
            left -= best.stems
        return chosen

    def in_order(self, sentences: Sequence[Sentence]) -> str:
        """These sentences as one plain text, in the order in which they stand."""
        return " ".join(plain(sentence.text) for sentence in sorted(sentences, key=self.sentences.index))
