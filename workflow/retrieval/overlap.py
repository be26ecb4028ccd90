"""The plainest retriever, which a person can check by hand."""

from workflow.retrieval.inverted_index import InvertedIndex
from workflow.text.folding import STOP_WORDS, words


class Overlap(InvertedIndex):
    """The number of distinct question words in a document."""

    def words(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(words(text)) if word not in STOP_WORDS]

    def weigh(self, positions: list[int]) -> dict[int, int]:
        return dict.fromkeys(positions, 1)
