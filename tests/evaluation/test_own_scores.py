"""An own check sees the expectation, and may give a score."""

import numpy
import pytest

import stagecheck
from tests.support.builders import write_files


def returning(result, **others):
    return stagecheck.check("yes", checks=[lambda answer: result], **others)


@pytest.mark.parametrize(
    ("result", "alone", "beside_a_pass"),
    [
        (numpy.float64(2) > 1, "passed", "passed"),
        ((numpy.bool_(False), "why"), "failed", "failed"),
        ((True, 0.1), "passed", "passed"),
        ({"passed": False, "score": 0.9, "reason": "why"}, "failed", "failed"),
        ((0.2, False), "failed", "failed"),
        (0.9, "ungraded", "passed"),
        (numpy.float32(0.5), "ungraded", "passed"),
        (0, "ungraded", "ungraded"),
        (float("nan"), "ungraded", "ungraded"),
        (numpy.array([True, False]), "ungraded", "ungraded"),
        ("fine", "ungraded", "ungraded"),
        ((), "ungraded", "ungraded"),
    ],
)
def test_only_true_passes_a_case(result, alone, beside_a_pass):
    assert (returning(result).outcome, returning(result, must_say="yes").outcome) == (alone, beside_a_pass)


def test_the_check_sees_what_is_expected_and_the_assistant_does_not():
    seen = []
    row = {"question": "Q", "reference": "14 days", "must_say": "14 | fourteen", "json_equals": {"a": 1}, "gold": 7}
    stagecheck.run(
        [row], assistant=lambda task: seen.append(task) or "14", checks=[lambda answer: seen.append(answer.expected)]
    )
    task, expected = seen
    assert (expected.reference, expected.must_say, expected.json_equals) == ("14 days", ["14 | fourteen"], {"a": 1})
    assert (expected.gold, expected.label) == ("7", None) and "14" not in str(task)


def test_the_mean_is_shown_with_its_gaps_and_compared_on_the_same_cases(cli, tmp_path):
    table = "question,max_chars,answer\nA,9,{}\nB,9,{}\nC,9,{}\n"
    checks = "def check_length(answer):\n    return len(answer.text) / 10\n"
    write_files(
        tmp_path, {"a.csv": table.format("x", "xxx", "x" * 8), "b.csv": table.format("xx", "xxxx", ""), "c.py": checks}
    )
    assert "Mean score: check_length 0.4." in cli("run", "a.csv", "--checks", "c.py", "-o", "a.json").out
    assert (
        "check_length 0.3 (over 2; 1 case has no score)" in cli("run", "b.csv", "--checks", "c.py", "-o", "b.json").out
    )
    compared = cli("compare", "a.json", "b.json").out
    assert "from 0.2 to 0.3, over the 2 cases scored in both" in compared and "no score for 1 case" in compared
    assert "0.3 (1 unscored)" in cli("compare", "a.json", "b.json", "a.json").out
    assert [row["check_length score"] for row in stagecheck.load_run("b.json").to_rows()] == [0.2, 0.4, None]
