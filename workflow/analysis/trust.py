"""What a grader's verdicts add up to, and how far they can be trusted."""

from collections import Counter, defaultdict
from typing import NamedTuple

from msgspec import Struct

from workflow.analysis.compare import show_p
from workflow.checks.judged import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.evaluation.verdict import Verdict
from workflow.graders.judge.pairs import Preference
from workflow.matching.claims.records import LOCAL, MODEL
from workflow.presentation.phrases import count, percent, some
from workflow.runs.intervals import chance_of
from workflow.runs.run import Run
from workflow.runs.statistics import SIGNIFICANCE, cohens_kappa

_ALIKE_SHARE = 0.9
_FEWEST_TO_TELL = 5
_FEW_REVIEWS = 30
# From docs/benchmarks.md, which has the method.
_LOCAL_ERRORS = (
    "The local grader errs: on model-labelled helpdesk answers it passed 5% of the wrong ones and failed 6% of the "
    "right ones. On code it failed 39% of the right ones."
)
_GROUNDED_ERRORS = "For grounded, it passed 12% of the ungrounded answers and failed 11% of the grounded."
_JUDGE_ERRORS = (
    "A judge errs too: a strong one disagrees with people on about one answer in six, and misses subtle faults."
)


class Agreement(NamedTuple):
    """How the judge's verdicts compare with a person's reviews of them."""

    reviewed: int
    kappa: float | None
    disagreements: list[tuple[str, Verdict]]


class Pairwise(Struct, frozen=True):
    """From the second run's side."""

    wins: int
    losses: int
    ties: int
    ungraded: int
    p_value: float
    conclusion: str
    cases: list[Preference]


def _judged(run: Run) -> list[tuple[str, Verdict]]:
    judged = []
    for case in run.cases:
        for attempt in case.attempts:
            judged += [(case.id, verdict) for verdict in attempt.checks if verdict.scores]
    return judged


def dimension_scores(run: Run) -> dict[str, list[int]]:
    """Every score that the judge gave, by dimension."""
    scores: dict[str, list[int]] = defaultdict(list)
    for _, verdict in _judged(run):
        for name, score in verdict.scores.items():
            scores[name].append(score)
    return dict(scores)


def agreement(run: Run) -> Agreement:
    """Compares the judge with the verdicts that a person reviewed."""
    both = [(name, verdict) for name, verdict in _judged(run) if verdict.decided_by]
    pairs = [(verdict.overruled == "pass", verdict.status == "pass") for _, verdict in both]
    disagreements = [(name, verdict) for name, verdict in both if verdict.overruled != verdict.status]
    return Agreement(len(both), cohens_kappa(pairs), disagreements)


def trust_notes(run: Run) -> list[str]:
    """Mean scores, a warning where they hardly vary, and the agreement with reviews."""
    scores = dimension_scores(run)
    if not scores:
        return []
    notes = [
        f"{name}: mean score {sum(given) / len(given):.2f} over {count(len(given), 'judged answer')}."
        for name, given in scores.items()
    ]
    for name, given in scores.items():
        score, times = Counter(given).most_common(1)[0]
        if len(given) >= _FEWEST_TO_TELL and times >= _ALIKE_SHARE * len(given):
            notes.append(
                f"Warning: the judge gave {score} for {name} to {percent(times / len(given))} of the answers. "
                "It may not tell good from bad."
            )
    notes.append(_agreement_note(agreement(run)))
    return notes


def _agreement_note(found: Agreement) -> str:
    if not found.reviewed:
        return "The judge has not been checked against a person. Review some of its verdicts to measure that."
    kappa = "undefined, as every verdict is the same" if found.kappa is None else f"{found.kappa:.2f}"
    agreed = found.reviewed - len(found.disagreements)
    note = f"The judge and the reviews agree on {agreed} of {found.reviewed}; kappa is {kappa}."
    if found.disagreements:
        note += f" They differ on {some([name for name, _ in found.disagreements])}."
    if found.reviewed < _FEW_REVIEWS:
        note += " So few reviews give only a rough figure."
    return note


def tally_pairs(preferences: list[Preference], first: Run) -> Pairwise:
    """Counts the judge's preferences, and tests whether the lead could be chance."""
    results = Counter(item.result for item in preferences)
    wins, losses = results["win"], results["loss"]
    cases = {case.id: case for case in first.cases}
    p_value = chance_of(
        *([cases[preference.id] for preference in preferences if preference.result == side] for side in ("win", "loss"))
    )
    tally = f"The second run wins {wins}, loses {losses} and ties {results['tie']}"
    if results["ungraded"]:
        tally += f", with {results['ungraded']} ungraded"
    chance = "is unlikely to be" if p_value < SIGNIFICANCE else "may be"
    conclusion = f"{tally}. That {chance} chance ({show_p(p_value)})."
    return Pairwise(wins, losses, results["tie"], results["ungraded"], p_value, conclusion, preferences)


def error_notes(run: Run) -> list[str]:
    """How far to trust the verdicts that the local model or a judge gave."""
    verdicts = [verdict for case in run.cases for verdict in case.checks if verdict.judge or verdict.grader]
    verdicts = [verdict for verdict in verdicts if verdict.status != "ungraded"]
    local = {verdict.check for verdict in verdicts if verdict.grader == LOCAL and not verdict.judge}
    notes = [_LOCAL_ERRORS] * (REFERENCE.column in local) + [_GROUNDED_ERRORS] * (GROUNDED.column in local)
    return notes + [_JUDGE_ERRORS] * any(verdict.judge or verdict.grader == MODEL for verdict in verdicts)


def estimate_line(run: Run) -> str:
    """The corrected score, if a sample was reviewed."""
    if not (found := run.estimate):
        return ""
    return (
        f"Estimate: a person would pass {percent(found.rate)} of these cases (95% interval {percent(found.low)} to "
        f"{percent(found.high)}), going by a random sample of {count(found.reviewed, 'review')}."
    )
