"""What the workflow needs from a retriever. Documents are named by their position in the corpus."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from workflow.runtime.progress import Steps


class Retriever(Protocol):
    """Scores are whole numbers, so that sums, ties and digests are the same on every platform."""

    # The score that is shown as 1.
    unit: int

    def prepare(self) -> Steps[None]:
        """Whatever is worth computing once for the corpus."""

    def scores(self, question: str, scope: Sequence[int] | None) -> Mapping[int, int]:
        """The score of each document in the scope (None: all). One that scores 0 may be left out, and is never read."""

    def shares(self, question: str) -> Mapping[str, Mapping[int, int]]:
        """For the trace: what each word of the question adds to each document's score. It may be empty."""
