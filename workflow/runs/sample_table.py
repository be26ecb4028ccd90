"""A sample as a table for a person to fill in, and the proof that a filled table is still that sample."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from workflow.assistant.passages import passages_in
from workflow.checks.grounded import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.checks.rubric import RUBRIC
from workflow.formats.delimited import write_csv
from workflow.presentation.phrases import some
from workflow.runs.run import CaseResult, Run
from workflow.runs.sampling import drawn, with_estimate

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
