"""A random sample, and the score that it corrects."""

import csv
import io
import random

import pytest

from tests.support.builders import run_with
from workflow import gate, load_run, report, review, sample
from workflow.runs.sampling import estimate

RUN = run_with("P" * 190 + "F" * 10)


def drawn(size=40):
    return list(csv.DictReader(io.StringIO(sample(RUN, size, seed=3).removeprefix("\ufeff"))))


def reviewed(rows, folder):
    with (folder / "sample.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return review(RUN, folder / "sample.csv")


def test_a_sample_hides_the_verdicts_and_depends_on_its_seed():
    assert list(drawn()[0]) == ["id", "question", "reference", "answer", "verdict", "note", "sample"]
    assert {row["verdict"] for row in drawn()} == {""}
    assert sample(RUN, 40, seed=3) == sample(RUN, 40, seed=3) != sample(RUN, 40, seed=4)


def test_a_sample_that_finds_the_grader_flattering_lowers_the_estimate_and_holds_the_gate(tmp_path):
    rows = [row | {"verdict": "fail" if number % 4 == 0 else "pass"} for number, row in enumerate(drawn(32))]
    run = reviewed(rows, tmp_path)
    assert run.estimate.reviewed == 32
    assert run.estimate.low < run.estimate.rate < run.estimate.high < 0.9 <= run.totals.passed / 200
    assert not gate(run)
    for minimum in (0.9, run.totals.passed / 200):
        assert "By the sample" in gate(run, min_pass_rate=minimum).reasons[0]
    assert gate(run, min_pass_rate=run.estimate.high).passed
    assert "A person would pass" in report(run, format="md")
    (tmp_path / "run.json").write_text(run.to_json(), "utf-8")
    assert load_run(tmp_path / "run.json").estimate == run.estimate


@pytest.mark.parametrize("kept", [slice(1, None), slice(0, None, 2)])
def test_picked_rows_give_no_estimate(tmp_path, kept):
    run = reviewed([row | {"verdict": "pass"} for row in drawn()][kept], tmp_path)
    assert run.estimate is None
    assert "bias" in run.warnings[-1]


def test_decisions_that_are_no_sample_give_no_estimate(tmp_path):
    assert reviewed([{"id": "0", "verdict": "pass"}], tmp_path).estimate is None


def test_stopping_early_keeps_the_sample_random(tmp_path):
    rows = [row | {"verdict": "pass" if number < 10 else ""} for number, row in enumerate(drawn())]
    assert reviewed(rows, tmp_path).estimate.reviewed == 10


def test_reviewing_everything_leaves_no_doubt():
    found = estimate([[True, True, False], [False]], 4)
    assert (found.low, found.rate, found.high) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize(("among_passed", "among_failed"), [(0.95, 0.3), (0.99, 0.02), (0.6, 0.5)])
def test_the_interval_holds_the_true_rate(among_passed, among_failed):
    chance = random.Random(1)
    strata = [[chance.random() < rate for _ in range(200)] for rate in (among_passed, among_failed)]
    truth, held = sum(map(sum, strata)) / 400, 0
    for _ in range(300):
        chosen = set(chance.sample(range(400), 50))
        seen = [[own if 200 * n + i in chosen else None for i, own in enumerate(rows)] for n, rows in enumerate(strata)]
        found = estimate(seen, 50)
        held += found.low <= truth <= found.high
    assert held >= 0.92 * 300
