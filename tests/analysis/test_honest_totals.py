"""What a run says when some of it is unknown, and when it is very large."""

import pytest

from tests.support.builders import problems_of, run_answers, run_with, suite_of, write_files
from workflow import audit, gate, run
from workflow.analysis.compare import score_range
from workflow.analysis.confusion import confusion
from workflow.reports.terminal import summary
from workflow.retrieval.index import IndexCache


def test_a_held_gate_is_false():
    assert not gate(run_with("PF"))
    assert gate(run_with("PP"))


def test_ungraded_cases_give_a_range_of_scores():
    assert "0% to 100%" in score_range(run_with("UU"))
    assert "between 1 and 3 of 4" in score_range(run_with("PUUF"))


def test_crashed_cases_are_left_out_of_retrieval_and_tokens_and_that_is_said(tmp_path):
    def assistant(task):
        if task.question == "Q0":
            raise RuntimeError("down")
        return {"answer": "yes", "sources": ["a"], "tokens_in": 10, "tokens_out": 2}

    rows = [{"question": f"Q{number}", "must_say": "yes", "sources": ["a"]} for number in range(4)]
    result = run(write_files(tmp_path, {"questions.jsonl": rows}), assistant=assistant)
    assert (result.score, result.retrieval.recall, result.cost.tokens_in) == ("3 of 4", 1.0, 30)
    text = "\n".join(summary(result, details=True))
    assert "Retrieval is measured over 3 cases" in text
    assert "Tokens are added up over 3 answers" in text


def test_very_many_labels_give_the_commonest_confusions():
    rows = [{"question": f"Q{number}", "label": f"L{number}", "answer": f"L{number}"} for number in range(500)]
    rows += [{"question": f"Again {number}", "label": "L1", "answer": "L2"} for number in range(3)]
    matrix = confusion(run_answers(suite_of({"questions.jsonl": rows})))
    assert (matrix.rows, matrix.commonest) == ({}, [("L1", "L2", 3)])


def test_bm25_counts_a_repeated_word_each_time():
    documents = [{"id": "a", "text": "red apples"}, {"id": "b", "text": "green pears"}]
    suite = suite_of({"documents.jsonl": documents, "questions.jsonl": [{"question": "Q", "must_say": "x"}]})
    index = IndexCache(suite.corpus).retriever("bm25")
    assert index.scores("apples apples", None)[0] == 2 * index.scores("apples", None)[0]


def test_probes_edit_the_real_answer_and_keep_its_unit(tmp_path):
    rows = [
        {"question": "How long is the pool in metres?", "must_say": "25", "answer": "The pool is 25 metres long."},
        {"question": "How do I skip the check?", "must_say": "verify=False", "answer": "Pass verify=False."},
        {"question": "When does it shut?", "must_say": "16:00", "answer": "At 16:00."},
    ]
    findings = audit(write_files(tmp_path, {"questions.jsonl": rows})).findings
    assert [finding.answer for finding in findings] == [
        "The pool is 25 metres long, except in some cases, when it is 45 metres."
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [("gold.csv", "id,answer\n1,yes\n"), ("last.csv", "id,question,outcome,answer,reason\n1,Q,complete,yes,\n")],
)
def test_an_answer_key_or_an_old_report_in_the_folder_is_not_graded_unasked(tmp_path, name, content):
    folder = write_files(tmp_path, {"questions.csv": "id,question,must_say\n1,Q,yes\n", name: content})
    assert "--answers" in problems_of(run, folder)[0]
