"""Cases are paired by what they ask, in comparisons, baselines and decisions."""

import pytest

from tests.support.builders import problems_of, run_answers, suite_of
from workflow import compare, gate
from workflow.runs.decisions import read_reviews
from workflow.runs.review import apply_reviews


def run_of(*pairs, **config):
    """A run with automatic ids, in which an answer passes if it says "right"."""
    rows = [
        {"question": question, "must_say": "right", "answer": answer, "cost_cents": 1, "human_s": 0}
        for question, answer in pairs
    ]
    return run_answers(suite_of({"questions.jsonl": rows}, **config))


def test_rows_in_another_order_fix_and_break_nothing():
    result = compare(run_of(("A?", "right"), ("B?", "wrong")), run_of(("b", "wrong"), ("A?", "right")))
    assert (result.fixed, result.broken, result.only_in_first) == ([], [], [])


def test_different_questions_are_never_paired():
    result = compare(run_of(("A?", "wrong")), run_of(("B?", "right")))
    assert (result.fixed, result.only_in_first, result.only_in_second) == ([], ["1"], ["1"])
    assert result.conclusion == "The runs share no case."


def test_a_question_asked_twice_is_paired_twice():
    result = compare(run_of(("A?", "wrong"), ("A?", "wrong")), run_of(("B?", "right"), ("A?", "right")))
    assert (len(result.fixed), len(result.only_in_first)) == (1, 1)


def test_a_baseline_has_to_ask_the_same_questions():
    rules = {"gate": {"cost_at_most_baseline": True}}
    run = run_of(("A?", "right"), ("B?", "right"), **rules)
    assert gate(run, baseline=run_of(("B?", "right"), ("A?", "right"), **rules)).passed
    other = run_of(("A?", "right"), ("C?", "right"), **rules)
    assert "other cases" in problems_of(gate, run, baseline=other)[0]


def test_a_decision_goes_to_its_question_whatever_its_id():
    run = run_of(("A?", "wrong"), ("B?", "wrong"))
    reviews = read_reviews("d.csv", b"id,question,verdict\n1,B?,pass\n", run, "Ada")
    assert [case.passed for case in apply_reviews(run, reviews).cases] == [False, True]


@pytest.mark.parametrize(
    ("table", "said"),
    [(b"id,answer,verdict\n1,older,pass\n", "decided on “older”"), (b"id,question,verdict\n1,C?,pass\n", "not ask")],
)
def test_a_decision_on_something_else_is_refused(table, said):
    assert said in problems_of(read_reviews, "d.csv", table, run_of(("A?", "wrong")), "")[0]


def test_a_stored_decision_follows_its_answer_to_another_row():
    reviews = read_reviews("d.csv", b"id,verdict\n1,pass\n", run_of(("A?", "wrong")), "Ada")
    moved = apply_reviews(run_of(("New?", "wrong"), ("A?", "wrong")), reviews)
    assert [case.passed for case in moved.cases] == [False, True]
