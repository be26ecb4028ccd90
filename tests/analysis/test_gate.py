import json
from decimal import Decimal

import pytest
from msgspec.structs import replace

from tests.support.builders import CASES, problems_of, run_answers, run_with, suite_of
from workflow import budget, gate, run

READY = "READY FOR A LARGER OFFLINE TEST"
PRICES = CASES / "bookshop/prices.csv"


def routed(tmp_path, **q6):
    rows = json.loads((CASES / "routing/candidate.json").read_text())
    (tmp_path / "c.json").write_text(json.dumps([*rows[:5], rows[5] | q6]))
    return run("routing", answers=tmp_path / "c.json")


def failed(result):
    return [case.id for case in result.cases if not case.passed]


def test_the_worked_routing_results(tmp_path):
    rules, candidate = run("routing", rules="rules.json"), routed(tmp_path)
    assert rules.score == "4 of 6"
    assert failed(rules) == ["q3", "q4"]
    assert rules.cost.human_s == 120
    assert rules.cost.effort == "assumed"
    assert rules.cost.variable_cents == 120
    assert candidate.score == "5 of 6"
    assert failed(candidate) == ["q6"]
    assert candidate.cost.human_s == 120
    assert candidate.cost.variable_cents == 132
    assert gate(candidate, baseline=rules).verdict == gate(candidate).verdict == "HOLD: wrong routes"
    mended = gate(routed(tmp_path, label="review"), baseline=rules)
    assert mended.verdict == "HOLD: higher variable cost"
    assert "baseline's assumed effort" in mended.remarks[-1]
    assert gate(routed(tmp_path, label="review", cost_cents=None), baseline=rules).verdict == "HOLD: unknown cost"
    assert "--baseline" in problems_of(gate, routed(tmp_path, label="review"))[0]


def test_the_worked_bookshop_budget():
    result = run("bookshop", answers="answers.csv")
    month = budget(result, prices=PRICES, per_day=50, days=30)
    assert (result.score, failed(result), month.warnings) == ("18 of 20", ["5", "10"], [])
    assert [item.per_month for item in month.models] == [Decimal("0.45"), Decimal("9"), Decimal("18")]
    assert {str(item.read_on) for item in month.models} == {"2026-11-10"}
    assert budget(result, prices=PRICES, per_day=50, batch=True).models[0].per_question == Decimal("0.00015")


def test_a_budget_warns_of_a_held_run_and_unknown_tokens():
    month = budget(run_with("F"), prices=PRICES, per_day=1)
    assert (month.models[0].per_month, len(month.warnings)) == (None, 2)


@pytest.mark.parametrize(
    ("outcomes", "rules", "verdict"),
    [
        ("P" * 9 + "F", {}, READY),
        ("P" * 8 + "F", {}, "HOLD: wrong answers"),
        ("P" * 7 + "FFF", {"min_pass_rate": 0.7}, READY),
        ("P" * 9 + "U", {}, READY),
        ("P" * 8 + "FU", {}, "HOLD: ungraded answers"),
        ("UU", {}, "HOLD: ungraded answers"),
        ("PFFU", {"block_on": ["wrong_claims"]}, "HOLD: wrong answers"),
        ("P" * 8 + "FU", {"block_on": ["wrong_claims"]}, "HOLD: blocking errors"),
        ("PU", {"min_pass_rate": 0, "block_on": ["ungraded"]}, "HOLD: blocking errors"),
        ("PU", {"cost_must_be_known": True}, "HOLD: ungraded answers"),
        ("P", {"cost_must_be_known": True}, "HOLD: unknown cost"),
        ("P", {"cost_at_most_baseline": True}, "HOLD: unknown cost"),
    ],
)
def test_the_verdict_is_the_first_that_applies(outcomes, rules, verdict):
    result = gate(run_with(outcomes, {"gate": rules}))
    assert result.verdict == verdict
    assert result.passed == (verdict == READY)
    assert bool(result.reasons) == (verdict != READY)
    assert ("This is no approval to deploy." in result.remarks) == result.passed


def test_a_suite_of_labels_has_wrong_routes_even_without_a_list_of_them():
    assert gate(run_answers(suite_of({"q.csv": "question,label,answer\nQ,a,b\n"}))).verdict == "HOLD: wrong routes"


def test_every_reason_is_listed_once():
    reasons = gate(run_with("PFU", {"gate": {"block_on": ["wrong_claims"]}})).reasons
    assert reasons == [
        "1 of 3 cases failed, which misses the minimum pass rate of 90%.",
        "Blocking errors: wrong claims (1).",
    ]


def test_an_unauthorized_effect_blocks_by_default_and_an_unrecorded_one_is_remarked():
    assert gate(run("campus", tools=True, enforce=False), min_pass_rate=0.5).verdict == "HOLD: blocking errors"
    assert gate(run("campus", tools=True)).remarks == ["This is no approval to deploy."]
    assert "was not recorded" in gate(run_with("P")).remarks[1]


def test_cost_against_a_baseline():
    def costing(cents, outcomes="PP"):
        return run_with(outcomes, {"gate": {"cost_at_most_baseline": True}}, cost_cents=cents, human_s=0)

    verdicts = [gate(costing(2), baseline=costing(cents)).verdict for cents in (3, 2, 1, None)]
    assert verdicts == [READY, READY, "HOLD: higher variable cost", "HOLD: unknown cost"]
    baseline = costing(2)
    assert len(gate(costing(2), baseline=baseline).remarks) == 2
    assert gate(run_with("PP", cost_cents=9, human_s=0), baseline=costing(1)).passed
    assert "other cases" in problems_of(gate, costing(1), baseline=costing(1, "PPP"))[0]


@pytest.mark.parametrize(
    ("outcomes", "unanswered", "minimum", "further"),
    [
        ("PPUU", 2, 1.0, []),
        ("PPUU", 1, 0.75, []),
        ("PUUU", 1, 0.75, ["With 2 ungraded cases, it misses the minimum pass rate of 75%."]),
    ],
)
def test_an_outage_is_not_counted_again_among_the_ungraded(outcomes, unanswered, minimum, further):
    made = run_with(outcomes)
    result = gate(replace(made, totals=replace(made.totals, unanswered=unanswered)), min_pass_rate=minimum)
    assert result.verdict == "HOLD: service outage"
    assert result.reasons[1:] == further
