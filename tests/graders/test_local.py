"""Verdicts from the real local model."""

import pytest

import workflow
from benchmarks.meaning_data import HELPDESK, labels_of, near_misses, rows_of, run_rows
from tests.support.builders import DATA, problems_of
from workflow import gate
from workflow.analysis.diagnosis.causes import cause_of

pytestmark = pytest.mark.slow

REFERENCE = "Books can be returned within 14 days of purchase. The refund goes back to the original payment card."
RIGHT = "You have two weeks after buying a book to return it. We send the refund to the card that you paid with."
ROW = {"question": "What is the returns policy?", "reference": REFERENCE, "contexts": [REFERENCE], "answer": RIGHT}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("kept")


def outcomes(run):
    return [case.outcome for case in run.cases]


def test_the_local_grader_passes_a_paraphrase_and_fails_what_is_wrong(cache):
    answers = [RIGHT, RIGHT.replace("two weeks", "30 days"), "Visitors may park behind the warehouse.", "I don't know."]
    run = run_rows([ROW | {"id": n, "answer": text} for n, text in enumerate(answers)], meaning="local", cache=cache)
    assert outcomes(run) == ["complete", "failed", "failed", "failed"]
    assert run.meaning.grader == "local"
    assert "@" in run.meaning.model
    assert any("errs" in remark for remark in gate(run).remarks)


def test_it_keeps_to_its_error_rates_and_its_budget_on_one_domain(cache):
    labels = labels_of(HELPDESK / "model-labels.jsonl")
    run = run_rows(rows_of(HELPDESK / "questions.jsonl")[:72], meaning="local", cache=cache)
    wrong = [case for case in run.cases if not labels[case.id]["correct"]]
    assert run.totals.ungraded <= 14
    assert sum(case.passed for case in wrong) <= 2
    assert sum(case.outcome == "failed" and labels[case.id]["correct"] for case in run.cases) <= 3
    assert all(cause_of(run, case).stage == labels[case.id]["blame"] for case in wrong if not case.passed)
    assert run.meaning.passes <= 6 * 72


@pytest.mark.parametrize("length", ["long", "short"])
def test_near_misses_seldom_pass(cache, length):
    wrong = [row for row in near_misses(length) if row["id"].endswith("-0")]
    assert len(wrong) == 28
    assert run_rows(wrong, meaning="local", cache=cache).totals.passed <= 4


def test_a_sentence_that_denies_the_reference_fails(cache):
    run = workflow.run(DATA / "contradictions.csv", meaning="local", cache=cache)
    assert (run.totals.passed, run.totals.failed >= 7, run.totals.provisional) == (0, True, run.totals.failed)


def test_what_a_long_answer_omits_is_left_to_a_judge(cache):
    reference = f"{REFERENCE} Sale items are final. Gift wrapping is never refunded."
    rows = [ROW | {"reference": reference, "answer": "You have two weeks after buying a book to return it."}]
    [case] = run_rows(rows, meaning="local", cache=cache).cases
    assert case.outcome == "ungraded"


def test_more_passages_cost_no_more_passes(cache):
    more = [REFERENCE, *(f"Shelf {number} holds atlases and refund forms." for number in range(200))]
    assert run_rows([ROW | {"contexts": more}], meaning="local", cache=cache).meaning.passes <= 6


def test_grading_again_needs_no_model(cache, tmp_path):
    first = run_rows([ROW], meaning="local", cache=cache)
    assert run_rows([ROW], meaning="local", cache=cache, model_folder=tmp_path).digest == first.digest
    assert problems_of(run_rows, [ROW], meaning="local", cache=None, model_folder=tmp_path)


def test_another_language_is_not_decided():
    row = {
        "question": "Wie lange kann ich ein Buch zurückgeben?",
        "reference": "Bücher können in den ersten vierzehn Tagen zurück, wenn der Bon da ist und sie neu sind.",
        "answer": "Sie haben zwei Wochen Zeit, und das Buch muss noch neu sein.",
    }
    run = run_rows([row], meaning="local", cache=None)
    assert outcomes(run) == ["ungraded"]
    assert "English" in run.warnings[0]


def test_a_log_with_no_reference_is_graded_on_its_passages(cache):
    answers = [REFERENCE, f"{REFERENCE} Every customer also gets a free umbrella.", "I don't know.", None]
    log = [{"question": f"Q{n}", "contexts": [REFERENCE], "answer": text} for n, text in enumerate(answers)]
    assert "--grounded" in problems_of(run_rows, log)[0]
    assert outcomes(run_rows(log, grounded=True)) == ["ungraded", "ungraded", "ungraded", "failed"]
    assert outcomes(run_rows(log, grounded=True, meaning="local", cache=cache)) == [
        "complete",
        "failed",
        "handled",
        "failed",
    ]
