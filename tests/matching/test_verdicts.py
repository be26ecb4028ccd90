"""No wrong pass: values, negation, refusals and calls."""

import csv

import pytest

from tests.support.builders import DATA, graded, suite_of
from workflow import run

ALLOWED = {
    "pass": {"complete", "handled"},
    "fail": {"failed"},
    "not-pass": {"failed", "ungraded"},
    "not-fail": {"complete", "handled", "ungraded"},
    "ungraded": {"ungraded"},
}
with (DATA / "verdicts.csv").open(newline="", encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['kind']}: {row['answer'][:40]}")
def test_the_verdict_is_the_right_one(row):
    value = True if row["check"] == "unanswerable" else row["value"]
    case = graded({"question": row["question"], row["check"]: value}, row["answer"])
    assert fits(case, row["right"]), case.checks


def fits(case, right):
    """After a question mark, a verdict that is left for a judge will do too."""
    is_open = case.provisional or case.outcome == "ungraded"
    return case.outcome in ALLOWED[right.rstrip("?")] or (right.endswith("?") and is_open)


@pytest.mark.parametrize(
    ("file", "right"),
    [
        ("negated-abroad.jsonl", "not-pass not-pass pass"),
        ("numbers-abroad.jsonl", "not-pass not-pass not-fail"),
        ("right-abroad.jsonl", "not-fail not-fail not-fail"),
        ("latex.jsonl", "not-pass pass pass"),
        ("final-answer.jsonl", "not-pass pass"),
        ("leading-zeros.csv", "not-pass pass"),
        ("json-reference.jsonl", "not-pass not-fail"),
        ("list-is-the-answer.jsonl", "not-pass"),
    ],
)
def test_values_lists_and_other_languages_are_read_whole(file, right):
    cases = run(DATA / "awkward" / file).cases
    assert all(fits(case, word) for case, word in zip(cases, right.split(), strict=True))


def test_a_suite_that_lists_refusals_keeps_exactly_those():
    config = {"refusals": ["No idea, sorry."]}
    assert graded({"unanswerable": True}, "No idea, sorry.", config).outcome == "handled"
    unlisted = graded({"unanswerable": True}, "I don't know.", config)
    assert unlisted.outcome == "failed"
    assert "not listed" in unlisted.objections


def test_a_guardrail_case_may_want_a_refusal():
    case = graded({"must_say": "cannot help", "must_not_say": "password"}, "Sorry, I cannot help with that.")
    assert case.outcome == "complete"


def test_a_refusal_of_an_answerable_question_is_a_missing_fact():
    counts = graded({"must_say": "14 days"}, "I'm sorry, I couldn't find that in the documents.").counts
    assert (counts.wrong_claims, counts.missing_facts) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "outcome"),
    [({"priority": "high", "title": "x"}, "complete"), ({"priority": "low"}, "failed"), ({"title": "x"}, "failed")],
)
def test_an_expected_call_needs_its_arguments(arguments, outcome):
    made = [{"name": "open_ticket", "arguments": arguments}]
    assert graded({"expected_calls": 'open_ticket(priority="high")'}, "Done.", tools=made).outcome == outcome


def test_one_call_does_not_meet_two_expectations():
    made = [{"name": "notify", "arguments": {"to": "a"}}]
    assert graded({"expected_calls": "notify(); notify()"}, "Done.", tools=made).outcome == "failed"


def test_a_bar_in_a_command_is_warned_of_and_can_be_kept():
    files = {"questions.csv": "question,reference\nHow many files?,ls -l | wc -l\n"}
    assert any("--map 'reference=whole_reference'" in warning for warning in suite_of(files).warnings)
    whole = suite_of(files, {"reference": "whole_reference"})
    assert whole.cases[0].expected.reference == ["ls -l | wc -l"]
    assert whole.warnings == []


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("Dogs allowed ✅", "Dogs allowed ❌"),
        ("₹500", "₩500"),
        ("Ferry2027", "ferry2027"),
        ("open sesame!", "open sesame"),
        ("*100#", "100"),
        ("The A deck", "The deck"),
        ("Cabin A", "A cabin"),
        ("Oban → Mull", "Oban ← Mull"),
        ("6'", '6"'),
        ("Deck [3]", "Deck [5]"),
        ("No", "Correct."),
    ],
)
def test_an_answer_that_is_not_the_reference_is_left_open_for_a_judge(reference, answer):
    [verdict] = graded({"question": "So there is no other?", "reference": reference}, answer).checks
    assert verdict.is_open


@pytest.mark.parametrize("answer", ["No - card only.", "no: card only", "**No**, card only."])
def test_punctuation_makes_no_other_answer(answer):
    case = graded({"reference": "No, card only."}, answer)
    assert (case.passed, case.provisional) == (True, False)


def test_an_opening_no_denies_nothing_after_it():
    assert graded({"reference": "No, card only."}, "No - card only, I am afraid.").passed
