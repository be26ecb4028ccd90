"""How much a score shows. One function for each formula; the tests compare them with SciPy."""

import math
from collections.abc import Sequence

Z_95 = 1.959963984540054
_Z_POWER_80 = 0.8416212335729143
SIGNIFICANCE = 0.05
_ENOUGH_CLUSTERS = 30


def wilson_interval(passed: float, cases: float) -> tuple[float, float]:
    """The 95% score interval of Wilson (1927), which stays honest at 0% and 100%."""
    spread = Z_95**2
    centre = (passed + spread / 2) / (cases + spread)
    half = Z_95 * math.sqrt(passed * (cases - passed) / cases + spread / 4) / (cases + spread)
    low = 0.0 if passed == 0 else centre - half
    high = 1.0 if passed == cases else centre + half
    return low, high


def sign_test(wins: int, losses: int) -> float:
    """The two-sided exact p-value: the chance of so uneven a split if each change were a coin toss."""
    tosses = wins + losses
    ways = tail = 1
    for heads in range(min(wins, losses)):
        ways = ways * (tosses - heads) // (heads + 1)
        tail += ways
    return min(1.0, 2 * tail / (1 << tosses))


def cases_needed(difference: float, changed: float) -> int:
    """About how many cases show a true `difference` four times in five, when a share `changed` flips either way.

    The paired formula of Connor (1987), plus 1 / difference because the exact test is more cautious.
    """
    changed = max(changed, difference)
    root = Z_95 * math.sqrt(changed) + _Z_POWER_80 * math.sqrt(changed - difference**2)
    return math.ceil((root / difference) ** 2 + 1 / difference)


def cohens_kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Agreement beyond chance. None where chance alone would give full agreement."""
    if not pairs:
        return None
    first = sum(one for one, _ in pairs) / len(pairs)
    second = sum(other for _, other in pairs) / len(pairs)
    chance = first * second + (1 - first) * (1 - second)
    observed = sum(one == other for one, other in pairs) / len(pairs)
    if chance == 1:
        return None
    return (observed - chance) / (1 - chance)


def effective_cases(clusters: Sequence[tuple[int, int]]) -> float:
    """How many independent cases these clusters are worth, each given as (passed, cases).

    It is the number that gives the cluster-robust variance (Kish, 1965), widened as by Korn and Graubard (1998). With
    few clusters, or where all pass or all fail, nothing shows that a cluster is worth more than one case.
    """
    passed, cases = (sum(column) for column in zip(*clusters, strict=True))
    groups, rate = len(clusters), passed / cases
    fewest = cases**2 / sum(size**2 for _, size in clusters)
    spread = sum((hits - rate * size) ** 2 for hits, size in clusters)
    if groups == cases or groups < _ENOUGH_CLUSTERS or not 0 < rate < 1:
        return fewest
    variance = groups / (groups - 1) * spread / cases**2
    worth = min(cases, rate * (1 - rate) / variance) if variance else cases
    # Student's t for so few clusters, by the first term of its expansion.
    t_95 = Z_95 + (Z_95**3 + Z_95) / (4 * (groups - 1))
    return max(fewest, worth * (Z_95 / t_95) ** 2)
