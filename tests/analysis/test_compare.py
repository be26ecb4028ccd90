import random

import pytest
from scipy import stats

from tests.support.builders import run_with
from workflow import compare, run
from workflow.analysis.compare import first_differing_stage, prompt_diff, score_range
from workflow.analysis.confusion import confusion
from workflow.analysis.diagnosis.stages import at_a_glance
from workflow.presentation.phrases import percent
from workflow.runs.statistics import cases_needed, cohens_kappa, sign_test, wilson_interval
from workflow.trace.trace import STAGES


@pytest.mark.parametrize("size", [1, 2, 9, 20, 301, 5000])
def test_intervals_and_p_values_agree_with_scipy(size):
    for part in {0, 1, size // 3, size // 2, size - 1, size}:
        theirs = stats.binomtest(part, size)
        assert wilson_interval(part, size) == pytest.approx(tuple(theirs.proportion_ci(method="wilson")), abs=1e-12)
        assert sign_test(part, size - part) == pytest.approx(theirs.pvalue, rel=1e-9)


@pytest.mark.parametrize(("difference", "changed"), [(0.22, 0.22), (0.1, 0.3), (0.05, 0.1)])
def test_the_cases_needed_do_find_the_difference_about_four_times_in_five(difference, changed):
    chance, size = random.Random(0), cases_needed(difference, changed)
    draws = (
        chance.choices("fb-", [(changed + difference) / 2, (changed - difference) / 2, 1 - changed], k=size)
        for _ in range(500)
    )
    assert 0.74 <= sum(sign_test(draw.count("f"), draw.count("b")) < 0.05 for draw in draws) / 500 <= 0.92


def test_kappa():
    pairs = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15
    assert cohens_kappa(pairs) == pytest.approx(0.4)
    assert cohens_kappa([(True, True)]) is None


def test_two_fixed_cases_may_be_chance():
    after = run("campus", tools=True)
    result = compare(run("campus"), after)
    assert result.fixed == ["robotics", "notebooks"]
    assert result.broken == []
    assert result.p_value == 0.5
    assert result.settings == {"tools": [False, True]}
    assert result.warnings == []
    assert "may be chance" in result.conclusion
    assert score_range(after).startswith("9 of 9 means 70% to 100%")
    assert "loss is unlikely to be chance" in compare(run_with("P" * 8), run_with("F" * 8)).conclusion


def test_comparisons_warn():
    assert "More than one setting" in compare(run("campus"), run("campus", k=1, tools=True)).warnings[0]
    uneven = compare(run_with("PF"), run_with("FPP"))
    assert uneven.fixed == ["1"]
    assert uneven.broken == ["0"]
    assert uneven.only_in_second == ["2"]
    assert "suites differ" in uneven.warnings[0]
    routing = compare(run("routing", rules="rules.json"), run("routing", answers="candidate.json"))
    assert "assumed effort" in routing.warnings[0]


@pytest.mark.parametrize(
    ("case", "change", "stage"),
    [
        ("robotics", {"k": 3}, "retrieve"),
        ("robotics", {"tools": True}, "tools"),
        ("office", {"support_check": False}, "check"),
        ("trip", {"enforce": False}, "act"),
        ("library", {"tools": True}, None),
    ],
)
def test_the_first_stage_that_differs(case, change, stage):
    assert first_differing_stage([run("campus").case(case), run("campus", **change).case(case)]) == stage


@pytest.mark.parametrize(
    ("case", "change", "stage"),
    [
        ("robotics", {}, "retrieve"),
        ("notebooks", {}, "tools"),
        ("study-room", {"support_check": False}, "check"),
        ("trip", {"enforce": False}, "act"),
        ("locker", {"tools": True}, None),
    ],
)
def test_the_grid_marks_where_a_case_went_wrong(case, change, stage):
    glances = zip(STAGES, at_a_glance(run("campus", **change).case(case)), strict=True)
    assert next((name for name, glance in glances if glance.level == "fault"), None) == stage


def test_the_confusion_matrix():
    assert confusion(run("routing", rules="rules.json")).rows == {
        "schedule": [1, 0, 1],
        "access": [0, 1, 1],
        "review": [0, 0, 2],
    }


def test_a_prompt_diff_and_rounding_that_does_not_flatter():
    assert prompt_diff("Be very brief.", "Be kind. brief.") == [
        ("same", "Be "),
        ("removed", "very "),
        ("added", "kind. "),
        ("same", "brief."),
    ]
    assert (percent(0.9996), percent(1), percent(0.001)) == ("99.9%", "100%", "under 1%")
