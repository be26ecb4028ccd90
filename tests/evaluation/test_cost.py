from decimal import Decimal

import pytest

from tests.support.builders import run_answers, run_with, run_workflow, suite_of
from workflow.workspace.on_disk import open_suite

RATES = {"labour_cents_per_second": 0.1, "assumed_inspect_s": 10, "assumed_repair_s": 30}


@pytest.mark.parametrize(
    ("outcomes", "model", "recorded", "wanted"),
    [
        ("PPP", RATES, {"cost_cents": 0.1, "human_s": 1}, (3, Decimal("0.6"), "recorded")),
        ("PFU", RATES, {"cost_cents": 0}, (60, 6, "assumed")),
        ("PF", RATES, {"human_s": 1}, (2, None, "recorded")),
        ("PF", {}, {"cost_cents": 1}, (None, None, "unknown")),
        ("PF", {}, {"cost_cents": 1, "human_s": 5}, (10, None, "recorded")),
        ("PF", {}, {"cost_cents": 1, "human_s": 0}, (0, 2, "recorded")),
        ("PF", {"labour_cents_per_second": 0}, {"cost_cents": 1}, (None, 2, "unknown")),
        ("PF", {"labour_cents_per_second": 1}, {"cost_cents": 1}, (None, None, "unknown")),
        ("PP", {"assumed_inspect_s": 2}, {}, (4, None, "assumed")),
        ("PF", {"assumed_inspect_s": 2}, {}, (None, None, "unknown")),
    ],
)
def test_cost_is_decimal_and_unknown_is_never_zero(outcomes, model, recorded, wanted):
    cost = run_with(outcomes, {"cost": model}, **recorded).cost
    assert (cost.human_s, cost.variable_cents, cost.effort) == wanted


def test_a_gap_in_recorded_effort_is_not_filled_by_assumption():
    suite = suite_of({"questions.csv": "id,question,must_say\na,Q,x\nb,R,x\n"}, cost=RATES)
    cost = run_answers(
        suite, "id,answer,human_s,cost_cents,tokens_in,tokens_out\na,x,5,1,2,3\nb,x,,1,4,\n", "a.csv"
    ).cost
    assert cost.human_s is None
    assert cost.variable_cents is None
    assert cost.machine_cents == 2
    assert cost.tokens_in == 6
    assert cost.tokens_out is None


def test_the_rates_of_assumed_time_are_editable():
    result = run_workflow(open_suite("campus"), tools=True, rates=(0.1, 2.0, 100.0))
    assert (result.case("robotics").counts.assumed_ms, result.totals.assumed_ms) == (104.3, 736.7)
