"""A random sample of a run's cases, and the pass rate that a person's decisions on it imply."""

import math
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256

from msgspec.structs import replace

from workflow.evaluation.verdict import PASSING, outcome_of
from workflow.runs.digest import sealed
from workflow.runs.review import can_overrule
from workflow.runs.run import CaseResult, Estimate, Run
from workflow.runs.statistics import Z_95


def drawn(run: Run, size: int, seed: int = 0) -> list[CaseResult]:
    """The order depends on the seed and the questions alone, so a larger sample begins with the smaller one."""

    def lot(case: CaseResult) -> bytes:
        return sha256(f"{seed}\n{case.id}\n{case.question}".encode()).digest()

    return sorted(filter(_is_open_to_review, run.cases), key=lot)[:size]


def _is_open_to_review(case: CaseResult) -> bool:
    return any(map(can_overrule, case.checks))


def is_decided(case: CaseResult) -> bool:
    """Whether a person has decided it."""
    return any(verdict.decided_by for attempt in case.attempts for verdict in attempt.checks)


def with_estimate(run: Run, sample: Sequence[CaseResult]) -> Run:
    """The run with its estimate, given a random sample of its cases that a person has decided."""
    sampled = {case.id for case in sample}
    strata: dict[str, list[bool | None]] = defaultdict(list)
    for case in run.cases:
        if _is_open_to_review(case):
            strata[_graders_verdict(case)].append(case.passed if case.id in sampled else None)
        else:  # A crash or an outage has not passed, whoever looks at it.
            strata["certain"].append(False)
    return sealed(replace(run, estimate=estimate(list(strata.values()), len(sample))))


def _graders_verdict(case: CaseResult) -> str:
    outcomes = set()
    for attempt in case.attempts:
        outcomes.add(outcome_of([replace(own, status=own.overruled or own.status) for own in attempt.checks]))
    if outcomes.issubset(PASSING):
        return "passed"
    return "failed" if "failed" in outcomes else "ungraded"


def estimate(strata: Sequence[Sequence[bool | None]], reviewed: int) -> Estimate:
    """Each stratum has what the person found on each of its cases, or None for one that was not drawn.

    Only those are uncertain. How many of them pass is beta-binomial, with Jeffreys' prior on the stratum's rate.
    """
    cases = known = unknown = 0
    likeliest = mean = variance = 0.0
    for stratum in strata:
        passed, left = stratum.count(True), stratum.count(None)
        seen = len(stratum) - left
        rate = (passed + 0.5) / (seen + 1)
        cases, known, unknown = cases + len(stratum), known + passed, unknown + left
        likeliest += left * (passed / seen if seen else rate)
        mean += left * rate
        variance += left * rate * (1 - rate) * (seen + 1 + left) / (seen + 2)
    # Half a case more, since a count is not continuous.
    half = Z_95 * math.sqrt(variance) + 0.5
    low, high = max(0.0, min(likeliest, mean - half)), min(unknown, max(likeliest, mean + half))
    rate, low, high = (round((known + more) / cases, 4) for more in (likeliest, low, high))
    return Estimate(rate, low, high, reviewed)
