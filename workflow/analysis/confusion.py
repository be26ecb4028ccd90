"""The confusion matrix of a label suite."""

from collections import Counter
from typing import NamedTuple

from workflow.candidates.record import as_label
from workflow.checks.exact import LABEL
from workflow.runs.run import Run

NO_LABEL = "(none)"
OTHER = "(other)"


class Confusion(NamedTuple):
    """Counts of cases, with a row for each expected label and a column for each given one."""

    given: list[str]
    # For each expected label, the number of cases that got each given label.
    rows: dict[str, list[int]]


def confusion(run: Run) -> Confusion | None:
    """The run's matrix, or None if no case expects a label."""
    cases = [case for case in run.cases if LABEL.of(case.expected)]
    if not cases:
        return None
    labels = run.suite.policy.labels or list(dict.fromkeys(LABEL.of(case.expected) for case in cases))
    pairs = Counter((LABEL.of(case.expected), case.answers.get("label")) for case in cases)
    cells: Counter[tuple[str, str]] = Counter()
    for (expected, said), times in pairs.items():
        if said:
            cells[expected, as_label(said, labels) or OTHER] += times
        else:
            cells[expected, NO_LABEL] += times
    seen = {said for _, said in cells}
    given = labels + [extra for extra in (OTHER, NO_LABEL) if extra in seen]
    return Confusion(given, {expected: [cells[expected, said] for said in given] for expected in labels})
