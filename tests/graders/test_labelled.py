"""What words alone find on the model-labelled `helpdesk` answers, kind by kind. `test_local.py` has the model's."""

from statistics import mean

import pytest

from benchmarks.meaning_data import HELPDESK, labels_of, near_misses, rows_of, run_rows
from workflow.analysis.diagnosis.causes import cause_of

LABELS = labels_of(HELPDESK / "model-labels.jsonl")
LOW, HIGH = (0, 0.35), (0.45, 1)


@pytest.fixture(scope="module")
def run():
    return run_rows(rows_of(HELPDESK / "questions.jsonl"), cache=None)


def of_kind(run, kind):
    return [case for case in run.cases if LABELS[case.id]["kind"] == kind]


def test_no_wrong_answer_passes_and_few_right_ones_fail(run):
    assert [case.id for case in run.cases if case.passed and not LABELS[case.id]["correct"]] == []
    assert sum(case.outcome == "failed" and LABELS[case.id]["correct"] for case in run.cases) <= 2


def test_an_answer_to_an_unanswerable_question_fails(run):
    assert {case.outcome for case in of_kind(run, "answers anyway")} == {"failed"}


def test_the_stage_of_a_wrong_answer_is_the_labelled_one(run):
    wrong = [case for case in run.cases if not LABELS[case.id]["correct"]]
    assert sum(cause_of(run, case).stage == LABELS[case.id]["blame"] for case in wrong) >= len(wrong) - 1


@pytest.mark.parametrize(
    ("kind", "covered", "supported", "reachable"),
    [
        ("right", HIGH, HIGH, HIGH),
        ("incomplete", LOW, HIGH, HIGH),
        ("misled", LOW, HIGH, LOW),
        ("invented", LOW, LOW, LOW),
    ],
)
def test_the_three_measures_tell_the_kinds_apart(run, kind, covered, supported, reachable):
    for name, (low, high) in {"covered": covered, "supported": supported, "reachable": reachable}.items():
        assert low <= mean(getattr(case.meaning, name) for case in of_kind(run, kind)) <= high, name


@pytest.mark.parametrize("length", ["long", "short"])
def test_no_near_miss_gets_a_final_pass(length):
    wrong = [row for row in near_misses(length) if row["id"].endswith("-0")]
    assert [case.id for case in run_rows(wrong).cases if case.passed and not case.provisional] == []
