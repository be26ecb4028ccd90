"""Meaning in the page's Python."""

from app.core import events
from app.features.review.state import review_queue

PASSAGE = "Books can be returned within 14 days of purchase."


def test_a_ragas_file_shows_measures_and_stages_at_once(tab):
    row = {
        "user_input": "What is the policy?",
        "response": "Visitors may park <b>behind</b> the warehouse.",
        "retrieved_contexts": ["Visitors may park <b>behind</b> the warehouse."],
        "reference": f"{PASSAGE} The refund goes back to the original payment card.",
    }
    tab.drop({"ragas.jsonl": [row]})
    for words in ("Covered 0%", "Supported 100%", "Retrieve: never retrieved", "292 MB", "Grade by meaning"):
        assert words in tab.text
    assert "<b>" not in "".join(tab.go("case=1").host.regions.values())
    assert tab.do(events.GradeByMeaning()).state.run.totals.failed == 1


def test_a_log_with_no_checks_is_held_against_its_passages(tab):
    tab.drop({"log.jsonl": [{"question": "How long?", "answer": PASSAGE, "contexts": [PASSAGE]}]})
    assert tab.state.run.totals.ungraded == 1
    assert tab.do(events.GradeByMeaning()).score == "1 of 1"


def test_a_sample_hides_the_verdicts_and_gives_an_estimate_once_it_is_done(tab):
    tab.go("suite=helpdesk&view=review&show=sample")
    assert "ungraded" not in tab.host.regions["main"].replace('value="ungraded"', "")
    for _ in range(20):
        assert tab.state.run.estimate is None
        tab.do(events.DecideAnswer("pass"))
    assert tab.state.run.estimate.reviewed == 20
    assert len(review_queue(tab.state).cases) == 30
    assert tab.reopened().state.run.estimate == tab.state.run.estimate
