"""What a hosted grader's reply is allowed to decide, and what is kept of it."""

import json

import pytest

from benchmarks.meaning_data import run_rows
from tests.graders.test_meaning import REFERENCE, ROW
from workflow import judge, pairwise, review
from workflow.matching.claims.splitting import claims_of, is_bare, points_of

FIRST, SECOND = (
    "You have two weeks after buying a book to return it.",
    "We send the refund to the card that you paid with.",
)
SUPPORTED = [{"status": "supported"}] * 2


def by_model(server, points, claims=SUPPORTED, row=ROW, **flags):
    server.script = json.dumps({"points": points, "claims": claims})
    return run_rows([row], meaning="model", endpoint=server.url, model="m", cache=None, **flags).cases[0]


@pytest.mark.parametrize(
    ("statuses", "outcome", "reason"),
    [
        ("stated stated", "complete", "It states 2 of the reference's 2 points."),
        ("stated unsure", "ungraded", "The grader is unsure whether it states “The refund"),
        ("stated missing", "failed", "It omits “The refund goes back to the original payment card”."),
        ("missing missing", "failed", "purchase”, and 1 more point."),
        ("missing contradicted", "failed", "It contradicts “The refund"),
        ("stated agreed", "ungraded", "has no known status"),
    ],
)
def test_the_points_decide_the_reference(server, statuses, outcome, reason):
    case = by_model(server, [{"status": own} for own in statuses.split()])
    assert (case.outcome, reason in case.checks[0].reason) == (outcome, True), case.checks[0].reason
    assert REFERENCE in json.dumps(server.requests).partition("passages")[2]


@pytest.mark.parametrize(
    ("quoted", "kept"), [("send the refund", SECOND), (f"So: {SECOND}", SECOND), ("made up", FIRST)]
)
def test_evidence_is_a_sentence_that_is_really_there(server, quoted, kept):
    case = by_model(server, [{"status": "stated", "evidence": quoted}, {"status": "stated"}])
    assert case.meaning.points[0].evidence == kept


def test_the_model_says_what_the_passages_hold(server):
    points = [{"status": "stated", "reachable": False}, {"status": "stated", "reachable": True}]
    claims = [{"status": "unsupported", "evidence": "original payment"}, {"status": "supported"}]
    case = by_model(server, points, claims, grounded=True)
    first, second = case.meaning.points
    assert (first.reachable, first.passage, second.reachable, bool(second.passage)) == (False, None, True, True)
    assert (case.outcome, case.meaning.claims[0].evidence) == ("failed", second.passage)


def test_a_log_s_claims_are_graded_with_no_reference(server):
    row = {name: value for name, value in ROW.items() if name != "reference"}
    assert by_model(server, [], row=row, grounded=True).outcome == "complete"


@pytest.mark.parametrize(("references", "outcome"), [(["14 days"], "failed"), (["14 days", "a month"], "complete")])
def test_a_model_that_saw_one_reference_cannot_fail_another(server, references, outcome):
    row = {"question": "How long?", "reference": references, "answer": "You get 14 days."}
    assert by_model(server, [{"status": "missing"}], [], row).outcome == outcome


def test_an_unusable_reply_leaves_what_words_decided(server):
    assert by_model(server, [], [], {"question": "How long?", "reference": "14 days", "answer": "14 days."}).passed


def test_a_person_s_decision_outlasts_a_grader(server, tmp_path):
    (tmp_path / "decisions.csv").write_text("id,verdict\n1,fail\n")
    server.script = json.dumps({"points": [{"status": "stated"}] * 2, "claims": SUPPORTED})
    reviewed = review(run_rows([ROW | {"id": 1}]), tmp_path / "decisions.csv")
    [verdict] = judge(reviewed, meaning="model", endpoint=server.url, model="m", cache=None).cases[0].checks
    assert (verdict.status, verdict.overruled) == ("fail", "pass")


@pytest.mark.parametrize(
    ("better", "reason"), [("tie", "Both will do."), ("first", "The preference changed with the order.")]
)
def test_a_pairwise_judge_is_shown_all_that_is_expected(server, better, reason):
    row = {"question": "Q", "rubric": "kindly", "reference": "tulips", "history": "User: Hello there"}
    first, second = (run_rows([row | {"answer": text}]) for text in ("Roses.", "Lilies."))
    server.script = json.dumps({"reasoning": "Both will do.", "better": better})
    [case] = pairwise(first, second, endpoint=server.url, model="m", cache=None).cases
    assert (case.result, case.reason) == ("tie", reason)
    assert all(word in str(server.requests[0]) for word in ("kindly", "tulips", "Hello there"))
    assert (
        pairwise(first, first, endpoint=server.url, model="m", cache=None).cases[0].reason
        == "The answers are the same."
    )


@pytest.mark.parametrize(
    ("reference", "points"),
    [
        ("No.", ["No."]),
        ("Not yet. Wait a week.", ["Not yet. Wait a week."]),
        ("Not just yet. Wait a week.", ["Not just yet.", "Wait a week."]),
    ],
)
def test_a_short_opening_joins_its_sentence(reference, points):
    assert points_of(reference) == points


@pytest.mark.parametrize(
    ("claim", "says_nothing"),
    [
        ("No.", True),
        ("**Run this**:", True),
        ("Do it just like this:", True),
        ("Do it all just like this:", False),
        ("Run 2:", False),
    ],
)
def test_a_bare_claim(claim, says_nothing):
    assert is_bare(claim) is says_nothing


@pytest.mark.parametrize(
    ("piece", "is_claim"),
    [
        ("Source: the handbook", False),
        ("# How to send books", False),
        ("# Books go back by post", True),
        ("Feel free to write to help@shop.example.", True),
        ("Feel free to ring 555.", True),
        ("Feel free to ring.", False),
        ("Sorry, I don't know about magazines.", False),
    ],
)
def test_what_counts_as_a_claim(piece, is_claim):
    rest = "Books can be returned within 14 days. Refunds take 5 days. Postage is $2."
    assert (piece in claims_of(f"{piece}\n{rest}", "Returns?")) is is_claim
