"""A reference of a few words, on which the word check is good and the local model only has a second opinion."""

from msgspec.structs import replace

from workflow.matching.answer_text import without_thinking
from workflow.matching.claims.by_entailment import CERTAIN, SURE, Inferred
from workflow.matching.claims.by_words import Reading
from workflow.matching.claims.records import Meaning, PointStatus
from workflow.matching.decision import Decision
from workflow.matching.references.compare import states

_UNLIKELY = 0.3


def decided(reading: Reading, inferred: Inferred, meaning: Meaning) -> tuple[Meaning, Decision | None]:
    """The meaning with its points' statuses, and the word check's decision where the model lets that stand."""
    material = reading.material
    answer = without_thinking(material.answer)
    decisions = [states(answer, text, material.question, material.language) for text in material.references]
    # Any accepted answer will do, and a doubt about one outweighs the absence of another.
    by_words = max(
        decisions, key=lambda decision: (decision.passed is True, decision.passed is None, bool(decision.marks))
    )
    status = _status(reading, inferred, by_words)
    meaning = replace(meaning, points=[replace(point, status=status) for point in meaning.points])
    return meaning, by_words if by_words.passed is is_stated(meaning) else None


def _status(reading: Reading, inferred: Inferred, by_words: Decision) -> PointStatus:
    seen = [point.whole for point in inferred.points if point.whole]
    entails = min((inference.entails for inference in seen), default=0.0)
    # The model has seen one reference, so it can rule out no other.
    denies = max((inference.contradicts for inference in seen if len(reading.material.references) == 1), default=0.0)
    if by_words.passed:
        return "unsure" if denies >= SURE else "stated"
    if (by_words.passed is False and by_words.marks) or any(point.specifics.disagreement for point in reading.points):
        return "contradicted"
    if denies >= CERTAIN and all(point.single.contradicts >= CERTAIN for point in inferred.points if point.single):
        return "contradicted"
    if any(point.specifics.lacks_something for point in reading.points):
        return "missing"
    if entails >= SURE:
        return "stated"
    return "missing" if by_words.passed is False and entails < _UNLIKELY else "unsure"


def is_stated(meaning: Meaning) -> bool | None:
    """None where the grader is unsure."""
    status = meaning.points[0].status
    return None if status == "unsure" else status == "stated"
