"""A random sample of a run's cases, its table for a person to fill in, and the pass rate that their decisions imply."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from hashlib import sha256

from msgspec.structs import replace

from workflow.checks.judged import GROUNDED, RUBRIC
from workflow.checks.reference import REFERENCE
from workflow.evaluation.verdict import PASSING, outcome_of
from workflow.formats.tables.delimited import write_csv
from workflow.presentation.phrases import some
from workflow.runs.digest import sealed
from workflow.runs.review import can_overrule
from workflow.runs.run import CaseResult, Estimate, Run
from workflow.runs.statistics import Z_95
from workflow.trace.passages import passages_in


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
        outcomes.add(
            outcome_of([replace(verdict, status=verdict.overruled or verdict.status) for verdict in attempt.checks])
        )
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


# What a spreadsheet holds.
_LONGEST_CELL = 32_000
_DRAW = re.compile(r"(\d{1,9}) with seed (\d{1,18})")


def sample_table(run: Run, size: int, seed: int) -> str:
    """CSV that shows nothing of the grader's verdicts. Its `sample` column lets `review` draw the same cases again."""
    cases = drawn(run, size, seed)
    rows: list[list[object]] = [["id", "question", "reference", "answer", "verdict", "note", "sample"]]
    for case in cases:
        draw = f"{len(cases)} with seed {seed}"
        rows.append([case.id, case.question, what_is_wanted(case), answer_in_words(case), "", "", draw])
    if any(GROUNDED.of(case.expected) for case in cases):  # Nobody can decide that without them.
        rows[0].append("passages")
        for row, case in zip(rows[1:], cases, strict=True):
            passages = "\n\n".join(passage.text for passage in passages_in(case.trace, run.documents) or [])
            row.append(passages[:_LONGEST_CELL])
    return write_csv(rows)


def what_is_wanted(case: CaseResult) -> str:
    """The references, or else the case's other checks in a few words."""
    expected = case.expected
    wanted = [*REFERENCE.of(expected), RUBRIC.of(expected)]
    for check in expected.checks:
        if check not in (REFERENCE, RUBRIC):
            value = check.of(expected)
            wanted.append(check.label if value is True else f"{check.label}: {_in_words(value)}")
    wanted += [f"{key}={value or ''}" for key, value in expected.answers.items()]
    return "\n".join(filter(None, wanted))


def _in_words(value: object, separator: str = "; ") -> str:
    return separator.join(_in_words(item, " | ") for item in value) if isinstance(value, list) else str(value)


def answer_in_words(case: CaseResult) -> str:
    """Its text, its label or its facts."""
    answer = case.trace.answer
    return answer.text or answer.label or "; ".join(f"{fact.key}={fact.value or ''}" for fact in answer.facts)


def with_estimate_if_sampled(run: Run, draws: Collection[str], decided: Collection[str]) -> Run:
    """`draws` are the values of a table's `sample` column, and `decided` the ids of the cases that it decides."""
    if not draws:
        return run
    draw = _DRAW.fullmatch(min(draws)) if len(draws) == 1 else None
    if draw is None:
        return _without_estimate(run, "the `sample` column was changed. Draw a new sample")
    sample = drawn(run, int(draw[1]), int(draw[2]))
    done = [case for case in sample if case.id in decided]
    # Stopping early keeps a sample random. Skipping a case does not.
    if skipped := [case.id for case in sample[: len(done)] if case.id not in decided]:
        return _without_estimate(run, f"skipping cases would bias it. Decide {some(skipped)} too")
    return with_estimate(run, done) if done else _without_estimate(run, "no case of the sample is decided")


def _without_estimate(run: Run, why: str) -> Run:
    return replace(run, warnings=[*run.warnings, f"There is no new estimate: {why}."])
