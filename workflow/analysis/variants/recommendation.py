"""Which variant is best, whether its lead is more than chance, and the cheapest that would do."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from msgspec import Struct

from workflow.runs.intervals import chance_among
from workflow.runs.statistics import SIGNIFICANCE


class Recommendation(Struct, frozen=True):
    """Variants are named by their position."""

    point: int
    is_clear: bool
    # Whose lead it is tested against: the first variant or, if that is the best, the next best.
    against: int
    # Corrected for the number of variants.
    p_value: float
    # Those that are not shown to be worse than the best, and the cheapest of them if costs are known.
    as_good: list[int]
    cheapest: int | None


class Results(NamedTuple):
    """For each variant, whether each case went well. None is unknown. Cases of one cluster are not independent."""

    rows: Sequence[Sequence[bool | None]]
    clusters: Sequence[Hashable]

    def chance(self, one: int, other: int) -> float:
        """The sign test, over the cases that are known for both: an outage shows nothing of a variant."""
        cases = list(zip(self.clusters, self.rows[one], self.rows[other], strict=True))
        wins = [cluster for cluster, first, second in cases if first and second is False]
        losses = [cluster for cluster, first, second in cases if second and first is False]
        return chance_among(wins, losses) if len(wins) > len(losses) else 1.0


def recommend(results: Results, costs: Sequence[float] | None) -> Recommendation:
    """Of equals, the best has the fewest unknown cases, then is the cheaper, and then the earlier.

    The best of many beats the first by luck more often than one rival would, so Bonferroni's correction applies. To be
    called as good, a variant gets no such allowance.
    """
    scores = [row.count(True) for row in results.rows]
    ranks = [(-scores[point], row.count(None), costs[point] if costs else 0) for point, row in enumerate(results.rows)]
    best, *others = sorted(range(len(scores)), key=ranks.__getitem__)
    against = others[0] if best == 0 else 0
    p_value = min(1.0, results.chance(best, against) * len(others))
    as_good = [point for point in others if _is_as_good(results, best, point)]
    cheapest = min([best, *as_good], key=costs.__getitem__) if costs else None
    return Recommendation(best, p_value < SIGNIFICANCE, against, p_value, sorted(as_good), cheapest)


def _is_as_good(results: Results, best: int, point: int) -> bool:
    """Here a case that is unknown counts against it, or a variant that never answers would be the cheapest."""
    rows = [[bool(result) for result in results.rows[one]] for one in (best, point)]
    return Results(rows, results.clusters).chance(0, 1) >= SIGNIFICANCE
