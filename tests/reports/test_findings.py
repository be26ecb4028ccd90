"""The cause and the advice are true of the case."""

from tests.support.builders import write_files
from workflow import compare, gate, run
from workflow.reports.findings import findings_of, next_step
from workflow.reports.terminal import summary


def run_of(folder, *rows, **files):
    return run(write_files(folder, {"questions.jsonl": list(rows), **files}))


def test_an_answer_that_repeats_its_passage_is_not_the_model_s_fault(tmp_path):
    said = "Gift wrap costs £2.50."
    result = run_of(tmp_path, {"question": "What is gift wrap?", "reference": "£2", "answer": said, "contexts": [said]})
    assert findings_of(result)["1"][:2] == ("retrieve", "never retrieved")


def test_the_right_call_to_a_tool_that_fails_is_no_wrong_call(tmp_path):
    call = {"name": "cancel", "arguments": {"order": 1}, "error": "503"}
    row = {"question": "Cancel it", "expected_calls": "cancel(order=1)", "answer": "Sorry.", "tools": [call]}
    assert findings_of(run_of(tmp_path, row))["1"].label == "tool failed"


def test_a_text_is_told_from_the_number_that_it_spells(tmp_path):
    call = {"name": "refund", "arguments": {"order": "16"}}
    row = {"question": "Refund it", "expected_calls": "refund(order=16)", "answer": "Done.", "tools": [call]}
    assert 'order is "16", not 16' in findings_of(run_of(tmp_path, row))["1"].why


def test_a_further_call_that_nothing_checks_is_named_beside_the_score_and_the_gate(tmp_path):
    result = run_of(
        tmp_path, {"question": "Where?", "expected_calls": "track()", "answer": "Here.", "tools": ["track", "refund"]}
    )
    told = "nothing checks them: refund (in 1)"
    assert (told in "\n".join(summary(result)), told in " ".join(gate(result).remarks)) == (True, True)


def test_advice_on_one_of_several_causes_names_it():
    result = run("agent")
    assert next_step(result, findings_of(result)).advice.startswith("Start with “action not allowed”.")


def test_a_fix_that_came_from_editing_the_case_is_not_credited_in_silence(tmp_path):
    runs = [run_of(tmp_path / term, {"question": "Cost?", "must_say": term, "answer": "3"}) for term in "23"]
    assert any("What is expected of 1 was edited" in warning for warning in compare(*runs).warnings)
