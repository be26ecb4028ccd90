"""Points and claims decided by the local model, together with what words show.

The model is small. Alone it misses paraphrases and sees contradictions that are not there, so each point's chance of
being stated is a logistic regression on what both show. `benchmarks/meaning_fit.py` fits the weights.
"""

import math
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from workflow.matching.claims.by_words import SAME_SENTENCE, Match, Reading, meaning_of, share_supported, weighted
from workflow.matching.claims.records import LOCAL, ClaimStatus, Meaning, PointStatus
from workflow.matching.claims.splitting import plain
from workflow.models.local.model import Entailer, Inference, Pair

PASSES = 6
_PASSES_FOR_POINTS = 4
# A longer premise makes the model drift towards "neither".
_WHOLE_ANSWER_WORDS = 70
WEIGHTS = {
    "base": 3.52,
    "entailed": 1.38,
    "entailed by one": 0.01,
    "contradicted by one": -1.65,
    "few words": -0.88,
    "particulars found": 1.22,
    "lacks a value": -1.85,
    "lacks a name": -1.98,
    "alone": -1.25,
}
PASS_FROM, FAIL_UNDER = 0.76, 0.5
SURE, CERTAIN = 0.9, 0.95
_FEW_POINTS, _MANY_POINTS = 2, 4


class PointInferences(NamedTuple):
    """What the model made of a point: against the answer, and against its closest sentence alone."""

    whole: Inference | None = None
    single: Inference | None = None


class Inferred(NamedTuple):
    """What the model was asked about one answer."""

    points: list[PointInferences]
    claims: list[Inference | None]
    passes: int


async def infer(reading: Reading, model: Entailer, *, needs_claims: bool) -> Inferred:
    """Spends at most six passes, points first. Where a check hangs on the claims, they get six of their own."""
    open_points = [] if _is_settled(reading) else _worth_a_pass(reading.points, reading)
    for_points = _PASSES_FOR_POINTS if reading.claims else PASSES
    whole = {position: _against_answer(reading, position) for position in open_points[:for_points]}
    seen = dict(zip(whole.values(), await model.infer(list(whole.values())), strict=True))

    single: dict[int, Pair] = {}
    for position, pair in whole.items():
        closest = reading.points[position].closest or reading.answer.sentences
        if seen[pair].entails < SURE and len(whole) + len(single) < for_points:
            single[position] = Pair(plain(closest[0].text), pair.hypothesis)
    spent = len({*whole.values(), *single.values()})
    for_claims = PASSES if needs_claims else PASSES - spent
    claims = {position: _against_passages(reading, position) for position in _open_claims(reading)[:for_claims]}
    later = [pair for pair in dict.fromkeys([*single.values(), *claims.values()]) if pair not in seen]
    seen |= zip(later, await model.infer(later), strict=True)

    def result(pairs: dict[int, Pair], position: int) -> Inference | None:
        return seen[pairs[position]] if position in pairs else None

    return Inferred(
        [PointInferences(result(whole, position), result(single, position)) for position in range(len(reading.points))],
        [result(claims, position) for position in range(len(reading.claims))],
        len(seen),
    )


def _is_settled(reading: Reading) -> bool:
    return not reading.answer.sentences or any(point.specifics.disagreement for point in reading.points)


def _worth_a_pass(points: list[Match], reading: Reading) -> list[int]:
    """All but those that are the whole answer, word for word. The longest come first."""
    said = reading.answer.in_order(reading.answer.sentences)
    positions = [position for position, point in enumerate(points) if plain(point.text) != said]
    return sorted(positions, key=lambda position: -points[position].weight)


def is_quoted(match: Match) -> bool:
    """Whether the other text has this very sentence."""
    return any(plain(match.text) == plain(sentence.text) for sentence in match.closest)


def _open_claims(reading: Reading) -> list[int]:
    positions = []
    for position, claim in enumerate(reading.claims):
        if claim.closest and not is_quoted(claim) and not claim.specifics.disagreement:
            positions.append(position)
    return sorted(positions, key=lambda position: -reading.claims[position].weight)


def _against_answer(reading: Reading, position: int) -> Pair:
    answer, point = reading.answer, reading.points[position]
    premise = answer.in_order(answer.sentences)
    if len(premise.split()) > _WHOLE_ANSWER_WORDS:
        premise = answer.in_order(point.closest or answer.sentences[:1])
    return Pair(premise, plain(point.text))


def _against_passages(reading: Reading, position: int) -> Pair:
    claim = reading.claims[position]
    return Pair(reading.passages.in_order(claim.closest) if reading.passages else "", plain(claim.text))


def features(point: Match, seen: PointInferences, points: int) -> dict[str, float]:
    """What the regression sees of a point. Where the model was not asked, the share of words stands in for it."""
    whole = seen.whole or Inference(0.99 if is_quoted(point) else point.share**3, 0.0)
    single = seen.single or whole
    return {
        "base": 1.0,
        "entailed": _log_odds(whole.entails),
        "entailed by one": _log_odds(single.entails),
        # A contradiction is believable where the two sentences are about the same thing.
        "contradicted by one": single.contradicts * point.nearest,
        "few words": max(0.0, 1 - point.share / 0.35),
        "particulars found": min(point.specifics.found, 2) / 2,
        "lacks a value": point.specifics.lacks_value,
        "lacks a name": point.specifics.lacks_name,
        "alone": 1 / min(points, 3),
    }


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.002), 0.998)
    return math.log(bounded / (1 - bounded)) / 4


def chances(reading: Reading, inferred: Inferred, weights: dict[str, float] = WEIGHTS) -> list[float]:
    """For each point, the chance that the answer states it."""
    found = []
    for point, seen in zip(reading.points, inferred.points, strict=True):
        if point.specifics.disagreement or not reading.answer.sentences:
            found.append(0.0)
            continue
        values = features(point, seen, len(reading.points))
        found.append(1 / (1 + math.exp(-sum(weights[name] * value for name, value in values.items()))))
    return found


def chance_of_all(per_point: list[float]) -> float:
    """A long reference is held to what three of its points would ask, since nobody repeats all of it."""
    return float(math.prod(per_point) ** min(1.0, 3 / len(per_point)))


def is_stated(reading: Reading, inferred: Inferred, meaning: Meaning) -> bool | None:
    """Whether the answer states the reference. None where the grader is unsure."""
    chance = chance_of_all(chances(reading, inferred))
    if chance < FAIL_UNDER:
        return False if _is_brief(reading) or _has_plain_contradiction(reading, inferred) else None
    has_fault = any(point.status in ("missing", "contradicted") for point in meaning.points)
    if len(reading.points) < _MANY_POINTS:
        has_fault = has_fault or any(point.specifics.lacks_something for point in reading.points)
    for claim, match in zip(meaning.claims, reading.claims, strict=True):
        invents_a_figure = claim.status == "unsupported" and match.specifics.lacks_something
        has_fault = has_fault or claim.status == "contradicted" or invents_a_figure
    has_fault = has_fault or any(point.specifics.is_altered for point in reading.points)
    return True if chance >= PASS_FROM and not has_fault else None


def _is_brief(reading: Reading) -> bool:
    """Only then is an omission a failure: the model has read the whole answer, and no point is a side point."""
    words = sum(len(sentence.text.split()) for sentence in reading.answer.sentences)
    return not words or (words <= _WHOLE_ANSWER_WORDS and len(reading.points) <= _FEW_POINTS)


def _has_plain_contradiction(reading: Reading, inferred: Inferred) -> bool:
    """One sentence against one on the same subject, which is what the model is good at."""
    for point, seen in zip(reading.points, inferred.points, strict=True):
        against = seen.single or seen.whole
        is_denied = point.specifics.disagreement or (against and against.contradicts >= CERTAIN)
        if is_denied and point.nearest >= SAME_SENTENCE:
            return True
    return False


def _point_status(point: Match, seen: PointInferences, chance: float) -> PointStatus:
    if point.specifics.disagreement:
        return "contradicted"
    if chance >= PASS_FROM and not point.specifics.lacks_something:
        return "stated"
    if chance >= FAIL_UNDER:
        return "unsure"
    return fault_in(point, seen)


def fault_in(point: Match, seen: PointInferences) -> PointStatus:
    """The model calls much that is merely absent a contradiction, so it is believed only on the same subject."""
    against = seen.single or seen.whole
    return "contradicted" if against and against.contradicts >= SURE and point.nearest >= 0.4 else "missing"


def _claim_status(claim: Match, by_words: ClaimStatus, seen: Inference | None) -> ClaimStatus:
    if seen is None:
        return by_words
    if seen.contradicts >= CERTAIN and claim.nearest >= SAME_SENTENCE:
        return "contradicted"
    if claim.specifics.lacks_something:
        return "unsure" if seen.entails >= SURE else by_words
    # Words gathered from several sentences may join what the passages keep apart.
    is_in_one_sentence = by_words == "supported" and claim.nearest >= 0.7
    if seen.entails >= 0.5 or (is_in_one_sentence and seen.contradicts < 0.5):
        return "supported"
    return "unsupported" if by_words == "unsupported" else "unsure"


def meaning_with(reading: Reading, inferred: Inferred) -> Meaning:
    """The statuses and the measures, with the model's part in them."""
    by_words, per_point = meaning_of(reading), chances(reading, inferred)
    statuses = [_point_status(*point) for point in zip(reading.points, inferred.points, per_point, strict=True)]
    if per_point and chance_of_all(per_point) < FAIL_UNDER and {"missing", "contradicted"}.isdisjoint(statuses):
        weakest = per_point.index(min(per_point))
        statuses[weakest] = fault_in(reading.points[weakest], inferred.points[weakest])
    points, covered = [], []
    for point, match, status, seen in zip(by_words.points, reading.points, statuses, inferred.points, strict=True):
        points.append(replace(point, status=status, evidence=point.evidence or _first_claim(reading, status)))
        covered.append(0.0 if status == "contradicted" else _lifted(match.share, seen.whole))
    claims, supported = [], []
    for claim, match, inference in zip(by_words.claims, reading.claims, inferred.claims, strict=True):
        claims.append(replace(claim, status=_claim_status(match, claim.status, inference)))
        is_contradicted = claims[-1].status == "contradicted"
        supported.append(0.0 if is_contradicted else _lifted(share_supported(match), inference))
    # An answer that contradicts a point by keeping to its passages shows that they do not hold the point.
    faithful = {claim.text for claim in claims if claim.status == "supported"}
    for position, point in enumerate(points):
        if point.status == "contradicted" and point.evidence in faithful and _is_same(point.evidence, point.passage):
            points[position] = replace(point, reachable=False, passage=None)
    measures = weighted(reading.points, covered), weighted(reading.claims, supported)
    return Meaning(*measures, by_words.reachable, points, claims, LOCAL)


def _is_same(said: str | None, read: str | None) -> bool:
    return (
        bool(said and read)
        and SequenceMatcher(None, plain(said or "").split(), plain(read or "").split()).ratio() > 0.9
    )


def _first_claim(reading: Reading, status: PointStatus) -> str | None:
    """A paraphrase may share no word with its point."""
    return reading.answer.sentences[0].text if status == "stated" and reading.answer.sentences else None


def _lifted(share: float, seen: Inference | None) -> float:
    """What words missed counts in part, as far as the model finds it entailed."""
    return share + (1 - share) * seen.entails / 2 if seen else share
