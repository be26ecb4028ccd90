"""Fits the local grader's weights, and reports on each domain with weights that were fitted without it.

Run `python -m benchmarks.meaning_fit [CACHE]`, and copy the last line into `workflow/matching/claims/by_entailment.py`.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy
from scipy.optimize import minimize

from benchmarks.meaning_data import HELPDESK, labels_of, near_misses, rows_of, run_rows
from workflow.graders.local import CachedInferences
from workflow.graders.words import grading_input
from workflow.matching.claims import by_entailment
from workflow.matching.claims.by_words import Reading, read
from workflow.runner.local_ports import LocalPorts, complete

_PENALTY = 0.15


class Example(NamedTuple):
    """An answer with a long reference, and whether it is right."""

    domain: str
    is_right: bool
    reading: Reading
    inferred: by_entailment.Inferred


def examples(cache: Path | None) -> list[Example]:
    """The three domains of `helpdesk`, and the near misses as a fourth."""
    labels = labels_of(HELPDESK / "model-labels.jsonl") | labels_of(HELPDESK / "near-misses.jsonl")
    model, found = CachedInferences(LocalPorts(cache=cache)), []
    for rows in (rows_of(HELPDESK / "questions.jsonl"), near_misses("long")):
        run = run_rows(rows)
        for case in run.cases:
            material, label = grading_input(run, case, case.attempts[0]), labels[case.id]
            if material and material.references:
                reading = read(material)
                inferred = complete(by_entailment.infer(reading, model, needs_claims=False))
                domain = case.id.split("-")[0] if "kind" in label else "near misses"
                found.append(Example(domain, label["correct"], reading, inferred))
    return found


def fit(training: list[Example]) -> dict[str, float]:
    """Only whole answers have labels, so an answer's chance is the product of its points'."""
    training = [own for own in training if all(by_entailment.chances(own.reading, own.inferred))]
    table, owners = [], []
    for number, (_, _, reading, inferred) in enumerate(training):
        for point, seen in zip(reading.points, inferred.points, strict=True):
            table.append(list(by_entailment.features(point, seen, len(reading.points)).values()))
            owners.append(number)
    values, is_right = numpy.array(table, float), numpy.array([own.is_right for own in training])

    def loss(weights: numpy.ndarray) -> float:
        log_chance = numpy.bincount(owners, -numpy.logaddexp(0, -values @ weights))
        likelihood = numpy.where(is_right, log_chance, numpy.log(1 - numpy.exp(log_chance) + 1e-6))
        return float(_PENALTY * (weights[1:] ** 2).sum() - likelihood.sum())

    best = minimize(loss, numpy.zeros(values.shape[1])).x
    return {name: round(float(weight), 2) for name, weight in zip(by_entailment.WEIGHTS, best, strict=True)}


def main() -> None:
    """Prints, for each domain, how many right and wrong answers are passed, failed and left ungraded."""
    everything = examples(Path(sys.argv[1]) if sys.argv[1:] else None)
    for domain in dict.fromkeys(own.domain for own in everything):
        by_entailment.WEIGHTS.update(fit([own for own in everything if own.domain != domain]))
        counts = {is_right: {True: 0, False: 0, None: 0} for is_right in (True, False)}
        for own_domain, is_right, reading, inferred in everything:
            if own_domain == domain:
                meaning = by_entailment.meaning_with(reading, inferred)
                counts[is_right][by_entailment.is_stated(reading, inferred, meaning)] += 1
        print(f"{domain}: right {list(counts[True].values())}, wrong {list(counts[False].values())}")
    print(fit(everything))


if __name__ == "__main__":
    main()
