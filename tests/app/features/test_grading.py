"""Meaning in the page's Python."""

from app.core import events
from app.features.review.state import key_on_screen, review_queue

PASSAGE = "Books can be returned within 14 days of purchase."


def test_a_ragas_file_shows_measures_and_stages_at_once(tab):
    row = {
        "user_input": "What is the policy?",
        "response": "Visitors may park <b>behind</b> the warehouse.",
        "retrieved_contexts": ["Visitors may park <b>behind</b> the warehouse."],
        "reference": f"{PASSAGE} The refund goes back to the original payment card.",
    }
    tab.drop({"ragas.jsonl": [row]}).go("judge=run")
    for words in (
        "gave 0% of the expected facts",
        "supported 100%",
        "May be wrong at Retrieve",
        "292 MB",
        "Use the local model",
    ):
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


def test_a_skipped_case_of_the_sample_is_named_and_offered_again(tab):
    tab.go("suite=helpdesk&view=review&show=sample")
    skipped = review_queue(tab.state).cases[0].id
    tab.do(events.MoveInQueue(1), *[events.DecideAnswer("pass")] * 19)
    assert tab.state.route.case == skipped
    assert f"Decide {skipped}" in tab.text
    assert "The estimate waits for 1 undecided case" in tab.reopened().go("view=workbench&show=&case=").text
    assert "The sample of 20 is done. 10 more" in tab.do(events.DecideAnswer("pass")).text


def test_a_fail_stands_after_the_reference_is_corrected_with_a_prompt_to_look_again(tab):
    tab.drop({"q.csv": "question,reference,answer\nHow long?,30 days,14 days\n"}).go("view=review")
    tab.do(events.DecideAnswer("fail")).go("view=workbench").open_form("case", 0).edit(reference="14 days")
    assert (tab.score, "That still stands. Review again" in tab.go("view=workbench&edit=").text) == ("0 of 1", True)
    tab.go("view=review&edit=").do(events.DecideAnswer("pass"))
    assert (tab.score, "Review again" in tab.go("view=workbench").text) == ("1 of 1", False)


def test_a_tag_waits_for_the_decision(tab):
    tab.drop({"q.csv": "question,reference,answer\nHow long?,30 days,14 days\n"}).go("view=review")
    key = key_on_screen(tab.state.run.cases[0])
    assert not tab.do(events.WriteReviewNote(tab.state.scope, key, "tag", "stale")).state.reviews
    assert tab.do(events.DecideAnswer("fail")).state.run.cases[0].checks[0].tag == "stale"


def test_a_point_s_words_without_its_negation_are_no_evidence(tab):
    said = "Gift cards expire after 12 months."
    row = {"question": "Do gift cards expire?", "reference": "Gift cards never expire", "answer": said}
    [point] = tab.drop({"q.jsonl": [row | {"contexts": [said]}]}).state.run.cases[0].meaning.points
    assert (point.status != "stated", point.reachable) == (True, None)


def test_a_contradiction_that_is_failed_by_hand_is_not_called_an_omission(tab):
    passage = "Members may bring one guest to the pool at weekends and on public holidays, free of any charge."
    row = {"question": "Guests?", "reference": passage, "contexts": [passage], "answer": "Visitors have to pay."}
    tab.drop({"q.jsonl": [row]}).go("view=review").do(events.DecideAnswer("fail"))
    assert "1 retrieved but answered wrongly" in tab.go("view=workbench").text
