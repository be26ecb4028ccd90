import csv
import datetime
import io
import json
from decimal import Decimal

import pytest

from tests.support.builders import problems_of, run_answers, suite_of, workbook

ROWS = [["id", "question", "must_say"], ["1", "Café hours, please?", "9:30"], ["2", 'The 27" one; how much?', "€4.50"]]


def text(rows=ROWS, separator=",", **options):
    csv.writer(out := io.StringIO(), delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return out.getvalue()


OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
VARIANTS = {
    "semicolons": text(separator=";"),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "separator hint": "sep=;\n" + text(separator=";"),
    "bom and crlf": text().replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac line ends": text().replace("\n", "\r"),
    "utf-16": text(separator="\t").encode("utf-16"),
    "utf-16 unmarked": text().encode("utf-16-be"),
    "windows-1252": text().encode("cp1252"),
    "header case and spacing": text([[" ID ", "Question", "Must Say"], *ROWS[1:]]),
    "title rows": "Questions\nMade by us, in May\n\n" + text(),
    "empty rows and columns": text([["", *row, ""] for row in [ROWS[0], ["", "", ""], *ROWS[1:]]]) + "\n\n",
    "repeated header": text([*ROWS[:2], ROWS[0], ROWS[2]]),
    "spaces around quotes": text(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "code fence": f"```csv\n{text()}```\n",
    "json array": json.dumps(OBJECTS, indent=2),
    "json lines": OBJECTS,
    "wrapped json": json.dumps({"version": 1, "rows": OBJECTS}),
    "json columns": json.dumps({name: [row[name] for row in OBJECTS] for name in ROWS[0]}),
    "workbook": workbook(
        {
            "Notes": [["Read me"], ["first"]],
            "Cases": [["Title"], [], ROWS[0], [1, ROWS[1][1], datetime.time(9, 30)], ROWS[2]],
        }
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name):
    assert suite_of({"questions.csv": VARIANTS[name]}).cases == suite_of({"questions.csv": text()}).cases


def test_a_workbook_cell_reads_as_it_is_shown():
    rows = [["id", "question", "must_say"], [7, "Discount?", 0.1], [8, "When?", datetime.date(2026, 1, 2)]]
    suite = suite_of({"questions.xlsx": workbook({"S": rows}, {"C2": "0%", "A2": "000"})})
    assert [case.task.id for case in suite.cases] == ["007", "8"]
    assert [case.expected.must_say for case in suite.cases] == [[["10%"]], [["2026-01-02"]]]


def test_pasted_cells_may_open_with_a_quote():
    suite = suite_of({"questions.tsv": 'question\tmust_say\n"Hi" he said?\tyes\n'})
    assert suite.cases[0].task.question == '"Hi" he said?'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,must_say\nHow, then?,yes\n", "line 2: this row has more cells"),
        ('question,must_say\nA,b\n"Open,c\nD,e\n', "line 3: a quote in this row is not closed"),
        ("question,must_say,must_say\nA,b,c\n", "two columns are named"),
        ("question,must_sya\nA,b\n", "Did you mean `must_say`?"),
        ("question,reference,ground_truth\nA,b,c\n", "both mean `reference`"),
        ("prompt text,must_say\nA,b\n", "no `question` column"),
        ("question,must_say\n", "there is no case"),
        (
            '{"question": "A", "must_say": "b", "must_say": "c"}\n{"question": "B"}',
            "line 1: the key “must_say” is repeated",
        ),
        ('{"question": "A", "must_say" : "b", "must_say": "c"}', "the key “must_say” is repeated"),
        ('[\n{"question": "A", "must_say": "b"},\n{"question": }]', "line 3: this is not valid JSON"),
        ('[{"question": "A", "must_say": "b"}', "may be cut off"),
        ('{"question": "\\ud800", "must_say": "b"}', "half of a character"),
        (b"\x01\x02\xff\x03\x04", "it is no text"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "Save it as .xlsx"),
        (workbook({"A": ROWS, "B": ROWS}), "the sheets “A”, “B” all fit"),
        (workbook({"A": [ROWS[0], [1, "Q", "=1+1"]]}), "line 2: the formula in column C has no stored result"),
        (workbook({"A": [ROWS[0], [1, "Q", "#REF!"]]}), "cell C2 holds the error"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_what_is_wrong_or_ambiguous_is_named(content, message):
    assert any(message in problem for problem in problems_of(suite_of, {"questions.csv": content}))


def test_columns_can_be_mapped_in_either_order_or_ignored():
    content = "Asked,Gold,must_sya\nWhere?,Lisbon,x\n"
    suite = suite_of({"questions.csv": content}, {"Asked": "question", "reference": "gold", "must_sya": "ignore"})
    assert (suite.cases[0].expected.reference, suite.cases[0].expected.other) == (["Lisbon"], {"must_sya": "x"})


def costs(*cells, separator=";", column="cost_cents"):
    suite = suite_of({"questions.jsonl": [{"id": n, "question": f"Q{n}", "must_say": "a"} for n in range(len(cells))]})
    rows = [["id", "answer", column], *([n, "a", cell] for n, cell in enumerate(cells))]
    return [
        getattr(case.trace.usage, column) for case in run_answers(suite, text(rows, separator), "answers.csv").cases
    ]


def test_decimal_commas_and_thousands():
    assert costs("1,5", "1.250", "€ 2", "") == [Decimal("1.5"), 1250, 2, None]
    assert costs("2.120e+03", "２１", column="tokens_in") == [2120, 21]
    assert costs("1.250", separator=",") == [Decimal("1.25")]
    assert costs("2,120", "1.880", "1 955", "2000.0", column="tokens_in") == [2120, 1880, 1955, 2000]


def test_a_number_with_two_readings_is_refused():
    assert "line 2: `cost_cents` (“1,250”) could be 1250 or 1.250" in problems_of(costs, "1,250")[0]


def test_dates_are_read_unless_they_could_be_two_days():
    def expires(written):
        files = {
            "documents.jsonl": [{"id": "d", "text": "t", "expires": written}],
            "questions.csv": "question,must_say\nQ,a",
        }
        return suite_of(files, as_of="2026-01-01").corpus.documents[0].expires

    for day in ("2026-06-30", "30/06/2026", "6/30/2026", "30.6.2026", "30 June 2026", "46203"):
        assert expires(day) == datetime.date(2026, 6, 30)
    assert "could be 2026-02-01 or 2026-01-02" in problems_of(expires, "01/02/2026")[0]


def test_everyday_columns_are_not_taken_for_structured_fields():
    suite = suite_of({"q.csv": "question,must_say,answer,relevance,other,error,blocked\nQ,a,a,5,x,None,no\n"})
    case = run_answers(suite).cases[0]
    assert case.outcome == "complete"
    assert case.expected.other == {"relevance": "5", "other": "x"}
    assert case.trace.answer.blocked == []
