"""Search by meaning: the cosine between the vectors of the question and of each document."""

import sys
from array import array
from collections.abc import Mapping, Sequence

from workflow.models.local.embedding import DIMENSIONS, SCALE, ZERO
from workflow.runtime.progress import Progress, Steps
from workflow.trace.task import Corpus, Document

# Added to every product, so that none is negative and borrows from its neighbour.
_BIAS = 1 << 24


def text_to_embed(document: Document) -> str:
    """Its title says what a passage is about."""
    return f"{document.title}\n{document.text}".strip()


class Dense:
    """`vectors` has every document and question, by its text.

    Each dimension is one long integer, with 32 bits for each document. Multiplying it does that for all documents at
    once, exactly, and the page need not download NumPy.
    """

    unit = SCALE * SCALE

    def __init__(self, corpus: Corpus, vectors: Mapping[str, bytes]) -> None:
        self._documents, self._vectors = corpus.documents, vectors
        self._dimensions: list[int] = []
        self._ones = _packed(b"\x01" * len(corpus.documents))

    def prepare(self) -> Steps[None]:
        rows = b"".join(self._vectors[text_to_embed(document)] for document in self._documents)
        for dimension in range(DIMENSIONS):
            self._dimensions.append(_packed(rows[dimension::DIMENSIONS]))
            yield Progress("Indexing vectors", dimension + 1, DIMENSIONS)

    def products(self, question: str) -> Sequence[int]:
        """For each document, the cosine times `unit`, plus a constant."""
        weights = [byte - ZERO for byte in self._vectors[question]]
        total = (_BIAS - ZERO * sum(weights)) * self._ones
        for weight, dimension in zip(weights, self._dimensions, strict=True):
            total += weight * dimension
        return array("I", total.to_bytes(4 * len(self._documents), sys.byteorder))

    def scores(self, question: str, scope: Sequence[int] | None) -> Mapping[int, int]:
        products = self.products(question)
        positions = range(len(products)) if scope is None else scope
        return {position: max(1, products[position] - _BIAS) for position in positions}

    def shares(self, question: str) -> Mapping[str, Mapping[int, int]]:
        return {}


def _packed(values: bytes) -> int:
    return int.from_bytes(array("I", list(values)), sys.byteorder)
