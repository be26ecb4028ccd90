"""What a run keeps of each point and claim. docs/meaning.md describes the keys."""

from typing import Literal

from msgspec import Struct

PointStatus = Literal["stated", "contradicted", "missing", "unsure"]
ClaimStatus = Literal["supported", "contradicted", "unsupported", "unsure"]
WORDS, LOCAL, MODEL = "words", "local", "model"


class ReferencePoint(Struct, frozen=True):
    """One thing that the reference says."""

    text: str
    status: PointStatus
    # The sentence of the answer that decided it.
    evidence: str | None
    # Whether the passages hold it, and the sentence that does. None where that is not known.
    reachable: bool | None = None
    passage: str | None = None
    # An exact disagreement, where there is one.
    reason: str = ""


class Claim(Struct, frozen=True):
    """One thing that the answer says."""

    text: str
    status: ClaimStatus
    # The sentence of a passage or a tool's result that decided it.
    evidence: str | None
    reason: str = ""


class Meaning(Struct, frozen=True):
    """One answer beside its reference and its passages. A measure is None where its input is missing."""

    covered: float | None
    supported: float | None
    reachable: float | None
    points: list[ReferencePoint]
    claims: list[Claim]
    # Who decided the statuses. In a run that was cancelled part of the way, it differs from case to case.
    grader: str = WORDS


class RunMeaning(Struct, frozen=True):
    """Each measure's mean over the answers that have it."""

    covered: float | None
    supported: float | None
    reachable: float | None
    grader: str
    # The model that decided, with its revision where that is known.
    model: str = ""
    # Pairs of sentences put to the local model, whether or not their results had been kept.
    passes: int = 0
