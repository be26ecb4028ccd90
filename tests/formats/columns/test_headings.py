"""A heading never loses its check, and a message never misnames it."""

import io
import json

import openpyxl
import pytest

from tests.support.builders import problems_of, run_answers, suite_of, workbook, write_files


@pytest.mark.parametrize(
    "heading",
    [
        "Excluded terms",
        "Keywords to avoid",
        "Forbidden words",
        "Banned phrases",
        "Required keywords",
        "Terms to include",
    ],
)
def test_a_heading_of_terms_is_a_check(heading):
    term = "France" if heading.startswith(("Required", "Terms")) else "stupid"
    suite = suite_of({"q.csv": f"question,reference,{heading},answer\nQ,Paris,{term},Paris stupid\n"})
    assert run_answers(suite).totals.passed == 0
    twice = f"question,must_say,must_not_say,{heading}\nQ,Paris,Lyon,{term}\n"
    assert "both mean" in problems_of(suite_of, {"q.csv": twice})[0]


@pytest.mark.parametrize("heading", ["Banned words (legal)", "Things the bot must not say", "Required SEO keywords"])
def test_a_heading_that_is_nearly_a_check_is_refused(heading):
    assert "Did you mean `must_" in problems_of(suite_of, {"q.csv": f"question,reference,{heading}\nQ,a,b\n"})[0]


@pytest.mark.parametrize(
    ("sibling", "flags", "shown"),
    [
        ({"must_not_say": "stupid"}, [], "0 of 1"),
        ({"style": {"Forbidden words": ["stupid"]}}, [], "0 of 1"),
        ({"must_not_say": "stupid"}, ["--map", "expected.must_not_say=ignore"], "1 of 1"),
        ({"must_not_sya": "stupid"}, [], "--map 'expected.must_not_sya=must_not_say'"),
        ({"author": "Ada"}, [], "1 of 1"),
    ],
)
def test_a_check_beside_a_mapped_path_is_not_lost(sibling, flags, shown, cli, tmp_path):
    row = {"question": "Capital?", "expected": {"answer": "Paris"} | sibling, "answer": "Paris stupid"}
    write_files(tmp_path, {"q.json": json.dumps([row])})
    result = cli("run", "q.json", "--map", "expected.answer=reference", *flags)
    assert shown in result.out + result.err


@pytest.mark.parametrize("heading", ["Incorrect answer", "Wrong answer", "Bad answer", "Rejected answer", "Distractor"])
def test_a_wrong_answer_is_never_offered_as_the_reference(heading):
    assert suite_of({"q.csv": f"question,must_say,{heading}\nQ,Paris,Lyon\n"}).cases
    (problem,) = problems_of(suite_of, {"q.csv": f"question,{heading}\nQ,Lyon\n"})
    assert heading not in problem


def test_a_message_names_the_files_own_headings():
    suite = suite_of({"q.csv": "question,must_say\nQ,Paris\n"})
    (problem,) = problems_of(run_answers, suite, "input_question,output_answer\nQ,Paris\n", "a.csv")
    assert "Its columns are “input_question”, “output_answer”" in problem
    assert "--map 'output_answer=answer'" in problem


@pytest.mark.parametrize("kind", ["merged", "question below", "csv"])
def test_headings_in_two_rows_are_joined(kind):
    rows = [
        ["Question", "Expected", "", "Actual", ""],
        ["", "Answer", "Source", "Answer", "Source"],
        ["A", "Paris", "a.md", "Paris", "a.md"],
        ["B", "Paris", "a.md", "Lyon", "b.md"],
    ]
    if kind == "question below":
        rows[0][0], rows[1][0] = "", "Question"
    book = openpyxl.load_workbook(io.BytesIO(workbook({"S": rows})))
    for cells in ["B1:C1", "D1:E1", *(["A1:A2"] if kind == "merged" else [])]:
        book["S"].merge_cells(cells)
    book.save(data := io.BytesIO())
    suite = suite_of({"q.csv": "\n".join(map(",".join, rows))} if kind == "csv" else {"q.xlsx": data.getvalue()})
    assert suite.cases[1].expected.sources == ["a.md"]
    assert [case.outcome for case in run_answers(suite).cases] == ["complete", "failed"]
