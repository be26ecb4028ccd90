"""From what a grader found in an answer's points and claims, to the verdicts on `reference` and `grounded`."""

from collections.abc import Mapping

from msgspec.structs import replace

from workflow.checks.judged import GROUNDED, NO_PASSAGES
from workflow.evaluation.verdict import Verdict, status_of
from workflow.matching.claims.by_words import Reading
from workflow.matching.claims.records import Claim, Meaning, ReferencePoint
from workflow.matching.decision import Decision
from workflow.presentation.phrases import count, shorten
from workflow.runs.run import Attempt

_QUOTED = 160


def on_points(meaning: Meaning, passed: bool | None) -> Decision:
    """The decision on `reference`, with the point that explains it."""
    points = meaning.points
    if passed:
        stated = sum(point.status == "stated" for point in points)
        return Decision(True, f"It states {stated} of the reference's {count(len(points), 'point')}.")
    against = next((claim for claim in meaning.claims if claim.status in ("contradicted", "unsupported")), None)
    if passed is None and against and all(point.status == "stated" for point in points):
        return Decision(None, f"It may state the reference, but its passages do not support {_quote(against)}.")
    if passed is None:
        doubtful = next((point for point in points if point.status != "stated"), points[0])
        return Decision(
            None, f"The grader is unsure whether it states {_quote(doubtful)}, so it takes a judge or a person."
        )
    if wrong := [point for point in points if point.status == "contradicted"]:
        return Decision(False, f"It contradicts {_quote(wrong[0])}. {wrong[0].reason}".strip())
    missing = [point for point in points if point.status == "missing"] or points
    more = f", and {count(len(missing) - 1, 'more point')}" if len(missing) > 1 else ""
    return Decision(False, f"It omits {_quote(missing[0])}{more}.")


def on_claims(meaning: Meaning, reading: Reading) -> Decision:
    """The decision on `grounded`."""
    if reading.passages is None:
        return Decision(None, NO_PASSAGES)
    if not meaning.claims:
        return Decision(True, "It claims nothing, so nothing in it is ungrounded.")
    for status, verb in (("contradicted", "contradict"), ("unsupported", "do not support")):
        for claim in meaning.claims:
            if claim.status == status:
                return Decision(False, f"The passages {verb} {_quote(claim)}. {claim.reason}".strip())
    for claim in meaning.claims:
        if claim.status == "unsure":
            return Decision(None, f"The grader is unsure whether the passages support {_quote(claim)}.")
    return Decision(True, f"The passages support its {count(len(meaning.claims), 'claim')}.")


def _quote(sentence: ReferencePoint | Claim) -> str:
    return f"“{shorten(sentence.text.rstrip('.'), _QUOTED)}”"


def settled(attempt: Attempt, meaning: Meaning, decisions: Mapping[str, Decision]) -> Attempt:
    """The attempt with a grader's meaning, and its decisions on the open checks that they name."""
    checks = []
    for verdict in attempt.checks:
        decision = decisions.get(verdict.check)
        checks.append(_decided(verdict, decision, meaning) if decision and verdict.is_open else verdict)
    return Attempt(attempt.trace, checks, meaning)


def _decided(verdict: Verdict, decision: Decision, meaning: Meaning) -> Verdict:
    status = status_of(decision.passed)
    return replace(
        verdict,
        status=status,
        reason=decision.reason,
        grader=meaning.grader,
        # A refusal is rightly grounded, but it answers nothing, so its case is "handled" and not "complete".
        unresolved=verdict.check == GROUNDED.column and not meaning.claims,
        marks=verdict.marks if status == verdict.status else [],
        provisional=status != "ungraded",
    )


def is_decided_by_words(verdict: Verdict, reading: Reading) -> bool:
    """An exact disagreement is never outvoted, and a refusal states no answer, unless the reference is one too."""
    if verdict.grader or verdict.status == "ungraded":
        return False
    return not reading.answer.sentences or (verdict.status == "fail" and bool(verdict.marks))
