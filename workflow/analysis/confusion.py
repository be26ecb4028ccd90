"""The confusion matrix of a label suite."""

from collections import Counter
from typing import NamedTuple

from workflow.candidates.record import bare_label
from workflow.checks.exact import LABEL
from workflow.runs.run import Run
from workflow.text.folding import collapse

NO_LABEL = "(none)"
OTHER = "(other)"
_MOST_LABELS = 30
_LISTED = 20


class Confusion(NamedTuple):
    """The matrix of counts or, with more labels than can be read, the commonest confusions."""

    given: list[str]
    # For each expected label, the number of cases that got each given label. Empty where there are too many.
    rows: dict[str, list[int]]
    commonest: list[tuple[str, str, int]]


def confusion(run: Run) -> Confusion | None:
    """The run's matrix, or None if no case expects a label."""
    cases = [case for case in run.cases if LABEL.of(case.expected)]
    if not cases:
        return None
    labels = run.suite.policy.labels or list(dict.fromkeys(LABEL.of(case.expected) for case in cases))
    pairs = Counter((LABEL.of(case.expected), case.answers.get("label")) for case in cases)
    spellings = {collapse(label): label for label in reversed(labels)}
    cells: Counter[tuple[str, str]] = Counter()
    for (expected, said), times in pairs.items():
        if said:
            label = spellings.get(collapse(said)) or spellings.get(bare_label(said))
            cells[expected, label or OTHER] += times
        else:
            cells[expected, NO_LABEL] += times
    if len(labels) > _MOST_LABELS:
        wrong = [(expected, said, times) for (expected, said), times in cells.most_common() if expected != said]
        return Confusion([], {}, wrong[:_LISTED])
    seen = {said for _, said in cells}
    given = labels + [extra for extra in (OTHER, NO_LABEL) if extra in seen]
    return Confusion(given, {expected: [cells[expected, said] for said in given] for expected in labels}, [])
