"""Which model is used, and what every way of running it provides."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
DOWNLOAD_MB = 292


class Pair(NamedTuple):
    """Does the premise imply the hypothesis?"""

    premise: str
    hypothesis: str


class Inference(NamedTuple):
    """Two probabilities. What is left of 1 is "neither"."""

    entails: float
    contradicts: float


class Entailer(Protocol):
    """The loaded model."""

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        """One inference for each pair, which does not depend on the other pairs."""
