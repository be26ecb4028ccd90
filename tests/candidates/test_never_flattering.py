"""What is expected never becomes the answer, and an answer belongs to the question that it was given for."""

import csv
import io

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.builders import problems_of, run_answers, suite_of, write_files
from workflow import run
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.validation.errors import InputError

LABELS = ["billing", "bug", "access"]
EXPECTED = "label true_label expected_label gold_label gold expected target reference ground_truth ideal_answer answer"
SAID = "prediction predicted predicted_label pred y_pred model_answer bot_said actual_output answer response output"
SAID += " gpt4_answer llama_3_output baseline_pred chatbot_reply student_answer GPT-4o claude our_bot reply_v2"
EXPECTED += " model_answer sample_answer"
SPELLINGS = (str, str.upper, lambda name: name.replace("_", " ").title())


def written(rows, as_json):
    if as_json:
        return rows
    writer = csv.DictWriter(out := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


@st.composite
def tables(draw):
    expected = draw(st.sampled_from(EXPECTED.split()))
    said = draw(st.sampled_from([name for name in SAID.split() if name != expected]))
    spell = draw(st.sampled_from(SPELLINGS))
    pairs = draw(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(LABELS)), min_size=1, max_size=4))
    order = draw(st.permutations(["question", spell(expected), spell(said)]))
    rows = [{"question": f"Q{n}", spell(expected): right, spell(said): own} for n, (right, own) in enumerate(pairs)]
    return [{name: row[name] for name in order} for row in rows], spell(expected), spell(said)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    tables(),
    st.sampled_from(["", "label", "reference"]),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["", None, "zzz"]),
    st.data(),
)
def test_emptying_or_corrupting_answers_never_raises_a_score(table, check, as_json, has_labels, damage, data):
    rows, expected, said = table
    # An answer's text beside its predicted label is a layout of ours, in which a reference is compared with the text.
    is_text_and_label = ANSWER_FIELDS.named(expected) == "answer" and said.lower().endswith(
        ("label", "y_pred", "y pred")
    )
    assume(not (check == "reference" and is_text_and_label))
    config = {"labels": LABELS} if has_labels else {}

    def score(own):
        try:
            if check:
                suite = suite_of(
                    {"q.jsonl": [{"question": row["question"], check: row[expected]} for row in rows]}, **config
                )
                return run_answers(suite, written(own, as_json), "a.csv").totals.passed
            suite = suite_of({"q.csv": written(own, as_json)}, **config)
            return run_answers(suite).totals.passed if suite.answers else None
        except InputError:
            return None

    hit = data.draw(st.sets(st.sampled_from(range(len(rows))), min_size=1))
    damaged = [row | {said: damage} if n in hit else row for n, row in enumerate(rows)]
    before, after = score(rows), score(damaged)
    assert before is None or after is None or after <= before
    assert (before or 0) <= sum(row[expected] == row[said] for row in rows)
    assert (after or 0) <= sum(row[expected] == row[said] for row in damaged)


def test_a_label_beside_a_prediction_is_the_expected_one():
    suite = suite_of({"q.csv": "id,question,label\n1,A,bug\n2,B,bug\n"})
    assert run_answers(suite, "id,label,prediction\n1,bug,bug\n2,bug,\n", "a.csv").totals.passed == 1


def test_a_label_does_not_stand_in_for_answers_that_are_still_to_be_chosen():
    suite = suite_of({"q.csv": "id,question,label\n1,A,bug\n"})
    answers = "id,label,GPT answer,Claude answer\n1,bug,access,access\n"
    assert "--map 'GPT answer=answer'" in problems_of(run_answers, suite, answers, "a.csv")[0]


@pytest.mark.parametrize("ideal", ["Answer", "Model answer"])
@pytest.mark.parametrize("said", ["Chatbot reply", "Student answer", "GPT-4o", "Response", "What Qwen2 wrote"])
@pytest.mark.parametrize("reply", ["Lyon", ""])
def test_an_answer_that_may_be_the_ideal_one_is_not_graded(ideal, said, reply):
    (in_table,) = problems_of(suite_of, {"q.csv": f"Question,Must contain,{ideal},{said}\nQ,Paris,Paris,{reply}\n"})
    suite = suite_of({"q.csv": "id,question,must_say\n1,Q,Paris\n"})
    (apart,) = problems_of(run_answers, suite, f"id,{ideal},{said}\n1,Paris,{reply}\n", "a.csv")
    for problem in (in_table, apart):
        assert f"--map '{said}=answer'" in problem
        assert f"--map '{ideal}=answer'" in problem


@pytest.mark.parametrize(
    "detail", ["response_time,1.2", "output_size,12", "response_id,r1", "llm,gpt-4o", "Wrong answer,Lyon", "agent,Bo"]
)
def test_a_detail_is_no_rival_of_the_answer(detail):
    name, cell = detail.split(",")
    assert run_answers(suite_of({"q.csv": f"question,must_say,answer,{name}\nQ,Paris,Paris,{cell}\n"})).totals.passed


def test_a_label_is_not_graded_beside_a_column_named_after_a_model():
    suite = suite_of({"q.csv": "id,question,label\n1,A,bug\n"})
    assert "--map 'GPT-4o=answer'" in problems_of(run_answers, suite, "id,label,GPT-4o\n1,bug,access\n", "a.csv")[0]


def test_a_grade_is_not_a_check():
    suite = suite_of({"q.csv": "question,gold_answer,model_answer,label\nA,Ada,Ada,Right\nB,Ada,Bo,Wrong\n"})
    assert [case.outcome for case in run_answers(suite).cases] == ["complete", "failed"]


@pytest.mark.parametrize(
    ("answers", "message"),
    [("1,Monday?,no\n2,Sunday?,yes", "the question is that of “2”"), ("1,On Monday?,no\n2,Monday?,yes", "is unknown")],
)
def test_row_numbers_never_pair_different_questions(answers, message):
    suite = suite_of({"q.csv": "question,must_say\nSunday?,no\nMonday?,yes\n"})
    assert message in " ".join(problems_of(run_answers, suite, f"id,question,answer\n{answers}\n", "a.csv"))


def test_with_explicit_ids_a_reworded_question_gets_a_warning(cli, tmp_path):
    (tmp_path / "q.csv").write_text("id,question,must_say\n1,Sunday?,no\n")
    (tmp_path / "a.csv").write_text("id,question,answer\n1,On Sunday?,no\n")
    result = cli("run", "q.csv", "--answers", "a.csv")
    assert "1 of 1" in result.out
    assert "line 2: the question is not worded" in result.out + result.err


@pytest.mark.parametrize("answers", ["id,Answer,GPT-4o\n1,4,5\n2,6,7\n", "id,answer,predicted_label\n1,4,6\n2,6,4\n"])
def test_right_answers_beside_figures_or_labels_are_not_graded(tmp_path, answers):
    write_files(tmp_path, {"questions.csv": "id,question,reference\n1,2+2?,4\n2,3+3?,6\n", "answers.csv": answers})
    assert "could each be the assistant's answer" in problems_of(run, tmp_path)[0]
