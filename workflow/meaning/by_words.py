"""What words alone show: which sentences go together, how much they share, and any exact disagreement."""

from collections.abc import Sequence
from typing import NamedTuple

from workflow.meaning import exact
from workflow.meaning.matching import Pool, Sentence, stems_in
from workflow.meaning.records import Claim, ClaimStatus, Meaning, Point, PointStatus
from workflow.meaning.splitting import claims_of, plain, points_of

_CLOSEST = 3
# Shares of a sentence's telling words. docs/meaning.md says how they were chosen.
_STATED, _MISSING, _REACHABLE = 0.6, 0.25, 0.4
_SUPPORTED, _UNSUPPORTED, _SAME_SUBJECT = 0.7, 0.35, 0.5


class Material(NamedTuple):
    """What is compared. `passages` has the name and the text of each, and is None where they were not recorded."""

    question: str
    answer: str
    references: Sequence[str]
    passages: Sequence[tuple[str, str]] | None
    language: str


class Match(NamedTuple):
    """A point held against the answer, or a claim held against the passages."""

    text: str
    # How many telling words it has beyond the question's, and the share of those that the other text has.
    weight: int
    share: float
    closest: list[Sentence]
    # The share of all its telling words in the closest sentence, and in the closest few together.
    nearest: float
    near: float
    particulars: exact.Particulars

    @property
    def evidence(self) -> str | None:
        return self.closest[0].text if self.closest else None


class Reading(NamedTuple):
    """An answer as words see it. Every grader starts from this."""

    material: Material
    reference: str
    answer: Pool
    passages: Pool | None
    points: list[Match]
    # The same points, held against the passages.
    sought: list[Match]
    claims: list[Match]


def read(material: Material) -> Reading:
    """Of several references, the one that the answer comes closest to is used."""
    language, asked = material.language, stems_in(material.question, material.language)
    claims = claims_of(material.answer, material.question)
    answer = Pool([Sentence(claim, stems_in(claim, language)) for claim in claims])
    reference = max(material.references, key=lambda text: answer.share_of(stems_in(text, language) - asked), default="")
    wanted = points_of(reference) if reference else []
    points = [_match(point, answer, reference, material) for point in wanted]
    if points and (reason := exact.in_whole(reference, material.answer)):
        points[0] = points[0]._replace(particulars=points[0].particulars._replace(disagreement=reason))
    if material.passages is None:
        return Reading(material, reference, answer, None, points, [], [])
    passages = Pool.of_texts(material.passages, language)
    sought = [_match(point, passages, reference, material) for point in wanted]
    return Reading(
        material,
        reference,
        answer,
        passages,
        points,
        sought,
        [_match(text, passages, text, material) for text in claims],
    )


def _match(text: str, pool: Pool, allowed: str, material: Material) -> Match:
    stems = stems_in(text, material.language)
    # Any answer may repeat the question's words, so they show nothing.
    own = stems - stems_in(material.question, material.language) or stems
    closest = pool.closest(stems, _CLOSEST)
    shared = [stems & sentence.stems for sentence in closest] or [frozenset()]
    size = max(1, len(stems))
    particulars = exact.compare(plain(text), pool, closest[:1], allowed, material.question, material.language)
    near = len(frozenset().union(*shared)) / size
    return Match(text, len(own), pool.share_of(own), closest, len(shared[0]) / size, near, particulars)


def point_status(point: Match) -> PointStatus:
    """Words can see an omission and another value, but no other contradiction."""
    lacks_something = point.particulars.lacks_something
    if point.particulars.disagreement:
        return "contradicted"
    if point.share >= _STATED and not lacks_something:
        return "stated"
    if point.share < _MISSING or (lacks_something and point.share < _STATED):
        return "missing"
    return "unsure"


def claim_status(claim: Match) -> ClaimStatus:
    """As `point_status`, against the passages."""
    lacks_something = claim.particulars.lacks_something
    if claim.particulars.disagreement and claim.nearest >= _SAME_SUBJECT:
        return "contradicted"
    if claim.near >= _SUPPORTED and not lacks_something:
        return "supported"
    if (claim.share < _UNSUPPORTED and claim.weight > 3) or (lacks_something and claim.share < _SUPPORTED):
        return "unsupported"
    return "unsure"


def is_reachable(sought: Match) -> bool:
    """Whether the passages hold the point."""
    if sought.particulars.lacks_something:
        return sought.near >= _SUPPORTED
    return sought.near >= _REACHABLE or bool(sought.particulars.found)


def meaning_of(reading: Reading) -> Meaning:
    """The measures and the statuses, from words alone."""
    points = []
    for position, match in enumerate(reading.points):
        status = point_status(match)
        point = Point(match.text, status, match.evidence, reason=match.particulars.disagreement)
        if reading.sought:
            sought = reading.sought[position]
            passage = sought.evidence if is_reachable(sought) else None
            point = Point(point.text, status, point.evidence, is_reachable(sought), passage, point.reason)
        points.append(point)
    claims = []
    for match in reading.claims:
        reason = match.particulars.disagreement if claim_status(match) == "contradicted" else ""
        claims.append(Claim(match.text, claim_status(match), match.evidence, reason))
    return Meaning(
        covered=weighted(reading.points, [_share_stated(match) for match in reading.points]),
        supported=weighted(reading.claims, [share_supported(match) for match in reading.claims]),
        reachable=weighted(reading.sought, [match.share for match in reading.sought]),
        points=points,
        claims=claims,
    )


def _share_stated(point: Match) -> float:
    return 0.0 if point.particulars.disagreement else point.share


def share_supported(claim: Match) -> float:
    """Words that stand together in the passages count for more than words that are scattered over them."""
    return 0.0 if claim_status(claim) == "contradicted" else (claim.share + claim.near) / 2


def weighted(matches: Sequence[Match], shares: Sequence[float]) -> float | None:
    """The mean of the shares, in which a sentence weighs as much as it has telling words."""
    weights = [max(1, match.weight) for match in matches]
    if not weights:
        return None
    return round(sum(weight * share for weight, share in zip(weights, shares, strict=True)) / sum(weights), 3)
