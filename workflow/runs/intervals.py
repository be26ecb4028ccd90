"""How far a pass rate, or a change in one, could be chance. The turns of one conversation count as one cluster."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from workflow.runs.run import CaseResult
from workflow.runs.statistics import effective_cases, sign_test, wilson_interval


def cluster_of(case: CaseResult) -> Hashable:
    """Its conversation, or else the case alone."""
    return case.conversation or (case.id,)


def likely_rates(cases: Sequence[CaseResult]) -> tuple[float, float]:
    """The 95% interval, from where every ungraded case fails to where every one passes."""
    return _interval(cases, lambda case: case.passed)[0], _interval(cases, lambda case: case.outcome != "failed")[1]


def _interval(cases: Sequence[CaseResult], passes: Callable[[CaseResult], bool]) -> tuple[float, float]:
    passed = sum(map(passes, cases))
    if not any(case.conversation for case in cases):
        return wilson_interval(passed, len(cases))
    clusters: dict[Hashable, list[bool]] = defaultdict(list)
    for case in cases:
        clusters[cluster_of(case)].append(passes(case))
    worth = effective_cases([(sum(results), len(results)) for results in clusters.values()])
    return wilson_interval(worth if passed == len(cases) else worth * passed / len(cases), worth)


def chance_of(wins: Iterable[CaseResult], losses: Iterable[CaseResult]) -> float:
    """The sign test, in which a conversation is one toss: a win if more of its turns won than lost."""
    return chance_among(map(cluster_of, wins), map(cluster_of, losses))


def chance_among(wins: Iterable[Hashable], losses: Iterable[Hashable]) -> float:
    """The same, for cases that are given by their clusters."""
    net = Counter(wins)
    net.subtract(losses)
    return sign_test(sum(lead > 0 for lead in net.values()), sum(lead < 0 for lead in net.values()))
