"""Headings, YAML, Markdown, workbooks and Word files as people make them."""

import datetime
import io
from decimal import Decimal

import openpyxl
import pytest

from tests.support.builders import pdf, problems_of, run_answers, suite_of, workbook, write_files
from workflow import run
from workflow.formats.documents.reading import read_passages
from workflow.formats.files import make_zip
from workflow.suite.fields import QUESTION_FIELDS
from workflow.workspace.on_disk import open_suite

HEADINGS = {
    "reference": ["Ideal answer", "gold_answers", "referenceResponse", "Expected bot reply", "Answer (expected)"],
    "answer": ["Bot said", "Chatbot's answer", "LLM output", "Actual result", "Response from AI"],
    "question": ["User message", "Question text", "customerQuery"],
    "must_say": ["Must contain", "Answer should include", "Required keywords"],
    "must_not_say": ["Must not contain", "Shouldn't mention", "Forbidden words"],
    "id": ["Question #"],
    None: ["Answer correct", "Correct", "Reference contexts", "Response time", "Answer score", "Model notes"],
}


@pytest.mark.parametrize("field", HEADINGS)
def test_a_heading_is_read_by_its_words(field):
    assert {QUESTION_FIELDS.named(heading) for heading in HEADINGS[field]} == {field}


def test_a_weak_guess_or_a_harmless_near_miss_changes_nothing():
    suite = suite_of(
        {"q.csv": "Question #,Question,must_say,target,Labels,tokens_inn,latency,answer\n7,Q,a,b,c,1,2,a\n"}
    )
    case = run_answers(suite).cases[0]
    assert (case.id, case.outcome, case.trace.timing) == ("7", "complete", None)
    assert "Did you mean `tokens_in`?" in " ".join(suite.warnings)
    timed = suite_of({"q.csv": "question,must_say,answer,latency\nQ,a,a,2.75\n"}, {"latency": "latency_s"})
    assert run_answers(timed).cases[0].trace.timing.latency_ms == 2750


def test_dotted_paths_and_what_they_keep_from_the_assistant():
    row = {"turns": [{"text": "Who?"}, {"text": "Ada"}], "inputs": {"right": "Ada"}}
    suite = suite_of(
        {"q.jsonl": [row]}, {"turns.0.text": "question", "turns.-1.text": "answer", "inputs.right": "reference"}
    )
    assert (run_answers(suite).totals.passed, suite.cases[0].task.inputs) == (1, {})


def test_nan_inside_a_cell_is_null():
    suite = suite_of({"q.jsonl": [{"question": "Q", "must_say": "a", "scores": [float("nan")]}]})
    assert suite.cases[0].expected.other == {"scores": "[null]"}


def test_a_wrapped_row_keeps_its_line():
    text = '{"a": {"rows": [\n{"question": "Q", "must_say": "a"},\n{"question": "R"}]}}'
    assert "line 3" in problems_of(suite_of, {"q.json": text})[0]


def test_yaml_scalars_stay_as_typed():
    text = "- &base {question: Q, must_say: [no, 3.10, 09:30, 007, 2026-01-02]}\n- {<<: *base, question: R}\n"
    cases = suite_of({"questions.yaml": text}).cases
    assert cases[1].expected.must_say == [["no"], ["3.10"], ["09:30"], ["007"], ["2026-01-02"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30)), "aliases"),
        ("&a [*a]", "nested deeper"),
        ("- question: !include other.yaml", "the tag"),
        ("- question: Q\n  question: R", "line 2: the key “question” is repeated"),
        ("- question: Q\n must_say: a", "line 2: this is not valid YAML"),
    ],
    ids=range(5),
)
def test_bad_yaml_is_refused(text, message):
    assert message in problems_of(suite_of, {"questions.yaml": text})[0]


def test_markdown_tables_are_cases_except_in_a_readme(tmp_path):
    table = "| question | must_say |\n|---|:-:|\n| Q | `a \\| b` |\n"
    write_files(tmp_path, {"cases.md": f"# One\n\n{table}\nProse, with a comma.\n\n{table}", "README.md": table})
    for path in (tmp_path, tmp_path / "cases.md"):
        assert [case.expected.must_say for case in open_suite(path).cases] == [[["a", "b"]]] * 2


def test_a_stray_quote_and_an_unused_suite_file_get_warnings(tmp_path):
    write_files(tmp_path, {"t.csv": 'question,must_say,answer\nA,a,"a\nB,b,13"\n', "suite.json": {"format": 1}})
    unused, quote = open_suite(tmp_path / "t.csv").warnings
    assert "suite.json beside t.csv is not used" in unused
    assert "line 2: a quote" in quote
    assert suite_of({"t.csv": 'question,must_say\n"Well, then\nwhy, though?",a\n'}).warnings == []


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1212.5, '"$"#,##0.00', "$1,212.50"),
        (1 / 3, "0%", "33%"),
        (10, '0"%"', "10%"),
        (0.125, "0.00", "0.13"),
        (-5, "0.0;[Red](0.0)", "(5.0)"),
        (-5, "[$€-407]0", "-€5"),
        (4.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$4.50"),
        (1.5, "# ?/?", "1 1/2"),
        (5551234, "000-0000", "555-1234"),
        (12345, "0.00E+00", "1.23E+04"),
        (datetime.date(2026, 3, 5), "dddd d mmmm yyyy", "Thursday 5 March 2026"),
        (datetime.date(2026, 3, 5), "mm-dd-yy", "2026-03-05"),
        (datetime.time(14, 5), "h:mm AM/PM", "2:05 PM"),
    ],
)
def test_a_cell_reads_as_shown(value, code, shown):
    data = workbook({"S": [["question", "equals"], ["Q", value]]}, {"B2": code})
    assert suite_of({"q.xlsx": data}).cases[0].expected.equals == shown


def test_merged_cells_group_headings_and_unused_errors():
    rows = [
        ["Input", "Expected", None, "Output"],
        ["question", "must_say", "must_not_say", "answer", "lookup", "cost_cents"],
        ["A", "14", "refund", "14", "#N/A", 0.004],
        ["B", "14", None, "14, refund"],
        ["C", "14", None, None],
    ]
    book = openpyxl.load_workbook(io.BytesIO(workbook({"S": rows}, {"F3": "0.00"})))
    for cells in ("B1:C1", "C3:C4", "B5:D5"):
        book["S"].merge_cells(cells)
    book.save(data := io.BytesIO())
    cases = run_answers(suite_of({"q.xlsx": data.getvalue()})).cases
    assert [case.outcome for case in cases] == ["complete", "failed", "failed"]
    assert cases[0].trace.usage.cost_cents == Decimal("0.004")


def test_a_sheet_is_obeyed_or_refused(tmp_path):
    sheets = {
        name: [["question", check, "answer"], [name, "a", "a"]]
        for name, check in (("A", "must_say"), ("B", "Must contain"), ("C", "x"))
    }
    path = write_files(
        tmp_path, {"q.xlsx": workbook(sheets), "one.xlsx": workbook({name: sheets[name] for name in "AC"})}
    )
    assert run(path / "q.xlsx", sheets=["b"]).cases[0].question == "B"
    for name in ("C", "Nope"):
        assert "--sheet" in problems_of(run, path / "one.xlsx", sheets=[name])[0]


def test_a_word_file_is_read_by_its_relationships_and_through_content_controls():
    row = "<tr><tc><p><r><t>{}</t></r></p></tc></tr>".format
    body = f"<document><body><tbl>{row('Days')}<sdt><sdtContent>{row(14)}</sdtContent></sdt></tbl></body></document>"
    links = '<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/></Relationships>'
    data = make_zip({"_rels/.rels": links.encode(), "word/document2.xml": body.encode()})
    assert [passage.text for passage in read_passages("a.docx", data)[0]] == ["Days: 14"]


def test_an_aes_pdf_that_cannot_be_read_names_the_cause_and_the_cure(monkeypatch):
    import pypdf

    def lacking(*_):
        raise pypdf.errors.DependencyError("cryptography is required")

    data = pdf([(10, "Encrypted")])
    monkeypatch.setattr(pypdf, "PdfReader", lacking)
    assert "AES" in problems_of(read_passages, "aes.pdf", data)[0]
