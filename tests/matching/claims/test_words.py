"""Points, claims and measures from words alone, and the stage that follows from them."""

import pytest

from tests.support.builders import run_answers, suite_of
from workflow import explain, load_run
from workflow.matching.claims.splitting import claims_of, points_of
from workflow.reports.findings import causes_line, findings_of

REFERENCE = "Books can be returned within 14 days of purchase. The refund goes back to the original payment card."
RETURNS = "Books can be returned within 14 days of purchase. Refunds go back to the original payment card."
PARKING = "Visitors may park behind the warehouse on weekdays."


def run_on(answer, contexts, **checks):
    row = {"question": "What is the policy?", "answer": answer, **(checks or {"reference": REFERENCE})}
    return run_answers(suite_of({"questions.jsonl": [row if contexts is None else row | {"contexts": contexts}]}))


def test_courtesies_marks_and_thinking_are_no_claims():
    answer = (
        "<think>Maybe 30?</think>Hi there! Great question.\n\n1. Bring the receipt [1].\n2. Wait.\n\nHope this helps!"
    )
    assert claims_of(answer, "How?") == ["Bring the receipt [1].", "Wait."]
    assert claims_of("Sorry, I don't know. Please contact support.", "How?") == []


def test_a_block_of_code_is_one_claim_and_a_bare_no_is_no_point():
    assert claims_of("Run this:\n```sh\ncd a.\nls\n```", "How?") == ["Run this:", "cd a.\nls"]
    assert points_of("No. It is shut on Sundays. Come on Monday.") == ["No. It is shut on Sundays.", "Come on Monday."]


def test_words_never_pass_a_paragraph():
    case = run_on(RETURNS, [RETURNS]).cases[0]
    assert case.outcome == "ungraded"
    assert [point.status for point in case.meaning.points] == ["stated", "stated"]
    assert case.meaning.supported == 1


def test_another_value_is_a_contradiction_with_its_evidence():
    meaning = run_on(RETURNS.replace("14", "30"), [RETURNS]).cases[0].meaning
    assert (meaning.points[0].status, meaning.claims[0].status) == ("contradicted", "contradicted")
    assert "30 days" in meaning.points[0].evidence
    assert "14 days" in meaning.claims[0].evidence


def test_the_same_value_in_other_words_is_none():
    assert run_on(RETURNS.replace("14 days", "two weeks"), [RETURNS]).cases[0].meaning.points[0].status == "stated"


def test_an_invented_sentence_among_supported_ones_is_unsupported():
    meaning = run_on(f"{RETURNS} Every customer also gets a free umbrella.", [RETURNS]).cases[0].meaning
    assert [claim.status for claim in meaning.claims] == ["supported", "supported", "unsupported"]


def test_unknown_is_never_zero():
    meaning = run_on(RETURNS, None).cases[0].meaning
    assert (meaning.supported, meaning.reachable, meaning.points[0].reachable) == (None, None, None)
    assert run_on("I don't know.", [RETURNS]).cases[0].meaning.supported is None
    assert run_on(RETURNS, [RETURNS], must_say="14").cases[0].meaning.covered is None


@pytest.mark.parametrize(
    ("contexts", "checks", "stage"),
    [
        ([PARKING], {}, "retrieve"),
        ([RETURNS], {}, "answer"),
        (None, {}, None),
        ([PARKING], {"must_say": "14 days"}, "retrieve"),
        ([RETURNS], {"must_say": "14 days"}, "answer"),
        ([RETURNS], {"must_call": "lookup", "tools": []}, "tools"),
    ],
)
def test_the_stage_is_inferred_from_the_record(contexts, checks, stage):
    blame = explain(run_on("I don't know.", contexts, **checks)).cases[0].blame
    assert (blame.stage, blame.inferred) == (stage, True)
    assert ("unknown" if stage is None else "inferred") in blame.reason


def test_the_summary_counts_the_causes():
    run = run_on("I don't know.", [PARKING])
    assert causes_line(run, findings_of(run)) == "1 failure: 1 never retrieved"


def test_a_stored_run_keeps_its_meaning_and_can_be_explained(tmp_path):
    run, path = run_on(PARKING, [PARKING]), tmp_path / "run.json"
    path.write_text(run.to_json(), "utf-8")
    assert load_run(path) == run
    assert [(case.outcome, case.blame.stage) for case in explain(path).cases] == [("ungraded", "retrieve")]


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        (
            "Give children 5 mg per kg every 8 hours, always with food.",
            "Give children 5 mg every 8 hours, always with food.",
        ),
        ("Applicants must be at least 21 years old on the day.", "Applicants must be at most 21 years old on the day."),
        ("Bring both a payslip and a bank statement to the desk.", "Bring a payslip or a bank statement to the desk."),
        ("Send the request with the X-Admin-Token header to the server.", "Send the request to the server."),
        ("First clamp the line of the pump.", "~~First clamp the line of the pump.~~ Wait."),
    ],
)
def test_a_small_change_that_matters_is_never_stated(reference, answer):
    assert run_on(answer, [PARKING], reference=reference).cases[0].meaning.points[0].status != "stated"


def test_the_right_figure_elsewhere_does_not_support_a_wrong_one():
    passages = [RETURNS, "Gift cards last for 30 days."]
    assert run_on(RETURNS.replace("14", "30"), passages).cases[0].meaning.claims[0].status == "contradicted"


def test_passages_that_say_something_else_are_retrieval_s_fault():
    reference = "The asthma clinic is held every Tuesday morning in the east wing of the main hospital."
    stale = reference.replace("Tuesday", "Friday")
    assert explain(run_on(stale, [stale], reference=reference)).cases[0].blame.stage == "retrieve"


def test_a_tool_s_result_is_evidence():
    said = "Your balance is $412.50."
    run = run_on(said, None, grounded=True, tools=[{"name": "balance", "result": said}])
    assert [(claim.status, claim.evidence) for claim in run.cases[0].meaning.claims] == [("supported", said)]


def test_a_table_s_heading_and_a_lead_in_are_no_claims():
    answer = "Yes!\nHere are the fees:\n\n| Type | Fee |\n|---|---|\n| Wire | $15 |\n\nSources: [1] pricing.md"
    assert [claim.text for claim in run_on(answer, [PARKING]).cases[0].meaning.claims] == ["| Wire | $15 |"]
