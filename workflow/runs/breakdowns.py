"""A run's cases by group, by the time that they took, and by the kind of failure that a person named."""

import math
from collections import Counter
from collections.abc import Sequence

from workflow.runs.intervals import likely_rates
from workflow.runs.run import CaseResult, Group, Latency
from workflow.suite.fields import groups_of

NO_GROUP = "(no group)"


def cases_by_group(cases: Sequence[CaseResult]) -> dict[str, list[CaseResult]]:
    """Empty if no case has a group. Otherwise each case is in one at least, and capitals do not make another."""
    if not any(case.expected.other and groups_of(case.expected) for case in cases):
        return {}
    spellings: dict[str, str] = {}
    grouped: dict[str, dict[str, CaseResult]] = {}
    for case in cases:
        for name in groups_of(case.expected) or [NO_GROUP]:
            grouped.setdefault(spellings.setdefault(name.casefold(), name), {})[case.id] = case
    return {name: list(members.values()) for name, members in grouped.items()}


def group_scores(cases: Sequence[CaseResult]) -> list[Group]:
    """In the order in which the suite first names them."""
    scores = []
    for name, members in cases_by_group(cases).items():
        low, high = likely_rates(members)
        scores.append(Group(name, len(members), sum(case.passed for case in members), (round(low, 4), round(high, 4))))
    return scores


def times_of(cases: Sequence[CaseResult]) -> list[float | None]:
    """Each answer's milliseconds, in every trial."""
    timings = [case.trace.timing for case in cases] + [
        attempt.trace.timing for case in cases for attempt in case.other_trials
    ]
    return [timing.latency_ms if timing else None for timing in timings]


def percentile(ordered: Sequence[float], percent: int) -> float:
    """By the nearest rank, so it is a time that some answer really took."""
    return ordered[math.ceil(percent * len(ordered) / 100) - 1]


def latency_of(cases: Sequence[CaseResult]) -> Latency | None:
    """None where no time was recorded."""
    times = times_of(cases)
    known = sorted(time for time in times if time is not None)
    return Latency(percentile(known, 50), percentile(known, 95), len(times) - len(known)) if known else None


def tags_of(case: CaseResult) -> list[str]:
    """The kinds of failure that a person has named in it."""
    return list(dict.fromkeys(verdict.tag for attempt in case.attempts for verdict in attempt.checks if verdict.tag))


def tag_counts(cases: Sequence[CaseResult]) -> dict[str, int]:
    """The cases with each tag, the commonest first. Capitals do not make another tag."""
    spellings: dict[str, str] = {}
    ids = {case.id for case in cases for verdict in case.checks if verdict.tag}
    tagged = (tag for case in cases if case.id in ids or case.other_trials for tag in tags_of(case))
    return dict(Counter(spellings.setdefault(tag.casefold(), tag) for tag in tagged).most_common())
