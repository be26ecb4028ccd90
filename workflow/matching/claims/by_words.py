"""What words alone show: which sentences go together, how much they share, and any exact disagreement."""

from collections.abc import Sequence
from math import fsum
from operator import mul
from typing import NamedTuple

from msgspec.structs import replace

from workflow.matching.claims import exact
from workflow.matching.claims.exact import alteration
from workflow.matching.claims.overlap import Pool, Sentence, stems_in
from workflow.matching.claims.records import Claim, ClaimStatus, Meaning, PointStatus, ReferencePoint
from workflow.matching.claims.splitting import claims_of, is_bare, plain, points_of

SAME_SENTENCE = 0.6
_CLOSEST, _FEW_SENTENCES = 3, 4
# Shares of a sentence's content words. They were chosen on the data in docs/benchmarks.md.
_STATED, _MISSING, _REACHABLE = 0.6, 0.25, 0.4
_SUPPORTED, _UNSUPPORTED, _SAME_SUBJECT = 0.7, 0.35, 0.35


class GradingInput(NamedTuple):
    """What is compared. `passages` has the name and the text of each, and is None where they were not recorded."""

    question: str
    answer: str
    references: Sequence[str]
    passages: Sequence[tuple[str, str]] | None
    language: str


class Match(NamedTuple):
    """A point held against the answer, or a claim held against the passages."""

    text: str
    # How many content words it has beyond the question's, and the share of those that the other text has.
    weight: int
    share: float
    closest: list[Sentence]
    # The share of all its content words in the closest sentence, and in the closest few together.
    nearest: float
    near: float
    specifics: exact.Specifics

    @property
    def evidence(self) -> str | None:
        return self.closest[0].text if self.closest else None


class Reading(NamedTuple):
    """An answer as words see it. Every grader starts from this."""

    material: GradingInput
    reference: str
    answer: Pool
    passages: Pool | None
    points: list[Match]
    # The same points, held against the passages.
    sought: list[Match]
    claims: list[Match]


def read(material: GradingInput) -> Reading:
    """Of several references, the one that the answer comes closest to is used."""
    language, asked = material.language, stems_in(material.question, material.language)
    claims = claims_of(material.answer, material.question)
    answer = Pool([Sentence(claim, stems_in(claim, language)) for claim in claims])
    reference = max(material.references, key=lambda text: answer.share_of(stems_in(text, language) - asked), default="")
    wanted = points_of(reference) if reference else []
    points = [_match(point, answer, reference, material) for point in wanted]
    if points and (reason := exact.in_whole(reference, material.answer)):
        points[0] = points[0]._replace(specifics=points[0].specifics._replace(disagreement=reason))
    if material.passages is None:
        return Reading(material, reference, answer, None, points, [], [])
    passages = Pool.of_texts(material.passages, language)
    sought = [_match(point, passages, reference, material) for point in wanted]
    claims = [text for text in claims if not is_bare(text)] or claims
    return Reading(
        material,
        reference,
        answer,
        passages,
        points,
        sought,
        [_match(text, passages, text, material) for text in claims],
    )


def _match(text: str, pool: Pool, allowed: str, material: GradingInput) -> Match:
    stems = stems_in(text, material.language)
    # Any answer may repeat the question's words, so they show nothing.
    new_stems = stems - stems_in(material.question, material.language) or stems
    closest = pool.closest(stems, _CLOSEST)
    shared = [stems & sentence.stems for sentence in closest] or [frozenset()]
    size = max(1, len(stems))
    nearest = len(shared[0]) / size
    specifics = exact.compare(plain(text), pool, closest[:1], allowed, material.question)
    # Another figure about something else contradicts nothing, and a long text has many such.
    if nearest < _SAME_SUBJECT and (len(shared[0]) < 2 or len(pool.sentences) > _FEW_SENTENCES):
        specifics = specifics._replace(disagreement="")
    if nearest >= SAME_SENTENCE and specifics.found and not specifics.disagreement:
        # The right figure in some other sentence does not excuse a wrong one in this.
        alone = exact.compare(plain(text), Pool(closest[:1]), closest[:1], allowed, material.question)
        specifics = specifics._replace(disagreement=alone.disagreement)
    if nearest >= SAME_SENTENCE and material.language == "english" and not specifics.disagreement:
        specifics = _with_alteration(specifics, text, closest[0].text, material.question)
    if closest and material.language == "english" and exact.differs_in_negation(text, closest):
        specifics = specifics._replace(is_reversed=True)
    near = len(frozenset().union(*shared)) / size
    return Match(text, len(new_stems), pool.share_of(new_stems), closest, nearest, near, specifics)


def _with_alteration(specifics: exact.Specifics, text: str, other: str, question: str) -> exact.Specifics:
    found = text != other and alteration(plain(text), plain(other), question)
    if not found:
        return specifics
    if found.is_certain:
        return specifics._replace(disagreement=f"The evidence {found.reason}.")
    return specifics._replace(is_altered=True)


def point_status(point: Match) -> PointStatus:
    """Words can see an omission and another value, but no other contradiction."""
    lacks_something = point.specifics.lacks_something
    if point.specifics.disagreement:
        return "contradicted"
    if point.share >= _STATED and not (lacks_something or point.specifics.is_reversed):
        return "stated"
    if point.share < _MISSING or (lacks_something and point.share < _STATED):
        return "missing"
    return "unsure"


def claim_statuses(claims: Sequence[Match]) -> list[ClaimStatus]:
    """Few shared words show an invention only where the rest of the answer keeps close, or is as far off."""
    shares = [share_supported(claim) for claim in claims]
    is_far_off = (weighted(claims, shares) or 0) < _UNSUPPORTED
    statuses: list[ClaimStatus] = []
    weights = [max(1, claim.weight) for claim in claims]
    whole, held = sum(weights), fsum(map(mul, weights, shares))
    for claim, weight, share in zip(claims, weights, shares, strict=True):
        status = _claim_status(claim)
        if status == "unsupported" and not is_far_off and len(claims) > 1:
            rest = round((held - weight * share) / (whole - weight), 3)
            status = "unsure" if rest < _SUPPORTED else status
        statuses.append(status)
    return statuses


def _claim_status(claim: Match) -> ClaimStatus:
    specifics = claim.specifics
    if specifics.disagreement:
        return "contradicted"
    if claim.near >= _SUPPORTED and not (specifics.lacks_something or specifics.is_reversed):
        return "supported"
    shares_little = claim.share < _UNSUPPORTED and claim.weight > 2
    return "unsupported" if specifics.lacks_a_specific or shares_little else "unsure"


def share_reachable(sought: Match) -> float:
    """How much of a point the passages hold. Its values and names tell more than its other words."""
    # Where the question has nearly all of the point's words, the few that are left show little.
    share = sought.near if sought.weight < 3 else (sought.share + sought.near) / 2
    if sought.specifics.disagreement:  # The passages say something else.
        return share / 3
    if sought.specifics.lacks_a_specific:
        return share / 2
    return share + (1 - share) / 4 if sought.specifics.found else share


def meaning_of(reading: Reading) -> Meaning:
    """The measures and the statuses, from words alone."""
    points = []
    for position, match in enumerate(reading.points):
        status = point_status(match)
        point = ReferencePoint(match.text, status, match.evidence, reason=match.specifics.disagreement)
        if reading.sought:
            sought = reading.sought[position]
            is_held = share_reachable(sought) >= _REACHABLE
            # Its words are there without its negation, and words cannot tell whether that says the same.
            reachable = None if is_held and sought.specifics.is_reversed else is_held
            point = replace(point, reachable=reachable, passage=sought.evidence if is_held else None)
        points.append(point)
    claims = []
    for match, found in zip(reading.claims, claim_statuses(reading.claims), strict=True):
        claims.append(Claim(match.text, found, match.evidence, match.specifics.disagreement))
    return Meaning(
        covered=weighted(reading.points, [_share_stated(match) for match in reading.points]),
        supported=weighted(reading.claims, [share_supported(match) for match in reading.claims]),
        reachable=weighted(reading.sought, [share_reachable(match) for match in reading.sought]),
        points=points,
        claims=claims,
    )


def _share_stated(point: Match) -> float:
    return 0.0 if point.specifics.disagreement else point.share


def share_supported(claim: Match) -> float:
    """Words that stand together in the passages count for more than words that are scattered over them."""
    return 0.0 if claim.specifics.disagreement else (claim.share + claim.near) / 2


def weighted(matches: Sequence[Match], shares: Sequence[float]) -> float | None:
    """The mean of the shares, in which a sentence weighs as much as it has content words."""
    weights = [max(1, match.weight) for match in matches]
    if not weights:
        return None
    return round(sum(weight * share for weight, share in zip(weights, shares, strict=True)) / sum(weights), 3)
