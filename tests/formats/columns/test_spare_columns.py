"""A column name that a later release learnt does not refuse or change a file that an earlier one accepted."""

import pytest

from tests.support.builders import DATA, ROOT, write_files
from workflow import gate, load_run, run


@pytest.mark.parametrize("name", ["spare-grounded-column.csv", "spare-output-column.csv"])
def test_files_that_the_first_release_accepted(name):
    assert run(DATA / name).score == "2 of 2"


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("max_calls", ("3", "2")),
        ("grounded", ("mostly", "see the notes")),
        ("history", ("new in May", "reworded")),
        ("conversation", ("with Finance", "")),
        ("Response time s", ("fast", "about 2")),
        ("Question #", ("1", "1")),
    ],
)
def test_a_spare_column_leaves_the_score_alone(tmp_path, heading, cells):
    table = f"question,must_say,answer,{heading}\nDays?,14,14 days,{cells[0]}\nCost?,5,It is 5,{cells[1]}\n"
    assert run(write_files(tmp_path, {"q.csv": table}) / "q.csv").score == "2 of 2"


def test_a_baseline_from_before_conversations_still_catches_a_broken_case():
    folder = ROOT / "tests/samples/format-1/spare-conversation"
    now = run(folder / "q.csv", answers=folder / "bad.csv")
    result = gate(now, baseline=load_run(folder / "old.json"), max_broken=0, min_pass_rate=0.5)
    assert (result.passed, result.verdict) == (False, "HOLD: regressions")
