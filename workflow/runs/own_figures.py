"""Figures that only some runs have: the accuracy of each JSON field, and the mean of each own check's score."""

from collections import Counter
from collections.abc import Sequence
from math import fsum

from workflow.checks.structured import JSON_EQUALS, why_not_json
from workflow.formats.importers.promptfoo.assertions import EQUALS_JSON
from workflow.matching.answer_text import without_thinking
from workflow.matching.json_values import Path, differences, exact_value, fields_of, is_json, show_path
from workflow.runs.run import CaseResult, FieldAccuracy, MeanScore
from workflow.suite.expectation import Expectation
from workflow.trace.trace import Answer


def _wanted_json(expected: Expectation) -> str:
    for assertion in expected.assertions:
        if assertion.type == EQUALS_JSON and not assertion.negated and is_json(assertion.value):
            return JSON_EQUALS.of(expected) or assertion.value
    return JSON_EQUALS.of(expected)


def _wrong_paths(wanted: object, answer: Answer) -> list[Path]:
    text = without_thinking(answer.text or "")
    if answer.is_broken or why_not_json(text):
        return [()]
    return [path for path, _ in differences(wanted, exact_value(text))]


def field_accuracies(cases: Sequence[CaseResult]) -> list[FieldAccuracy]:
    """A field is right if it is so in every trial. An answer that is missing or is no JSON has none right."""
    asked: Counter[Path] = Counter()
    right: Counter[Path] = Counter()
    for case in cases:
        if not (text := _wanted_json(case.expected)):
            continue
        wanted = exact_value(text)
        wrong = [path for trace in case.traces for path in _wrong_paths(wanted, trace.answer)]
        for field in fields_of(wanted):
            asked[field] += 1
            right[field] += not any(path[: len(field)] == field[: len(path)] for path in wrong)
    return [FieldAccuracy(show_path(field), right[field], cases) for field, cases in asked.items()]


def scores_of(case: CaseResult) -> dict[str, float]:
    """By the check's name. With several trials it is their mean, if each has one."""
    found: dict[str, list[float]] = {}
    for attempt in case.attempts:
        for verdict in attempt.checks:
            if verdict.score is not None:
                found.setdefault(verdict.check, []).append(verdict.score)
    return {name: fsum(scores) / len(scores) for name, scores in found.items() if len(scores) > len(case.other_trials)}


def mean_scores(cases: Sequence[CaseResult]) -> list[MeanScore]:
    """A case that the check applies to, but that has no score, is counted in `left_out`."""
    if not any(verdict.score is not None for case in cases for verdict in case.checks):
        return []
    scores = list(map(scores_of, cases))
    means = []
    for name in dict.fromkeys(name for of_case in scores for name in of_case):
        known = [of_case[name] for of_case in scores if name in of_case]
        with_column = sum(name in case.expected.own_checks for case in cases)
        applies_to = with_column if with_column >= len(known) else len(cases)
        means.append(MeanScore(name, round(fsum(known) / len(known), 8), len(known), applies_to - len(known)))
    return means
