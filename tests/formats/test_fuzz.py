"""Whatever the bytes, a reader gives a result or an `InputError`. STAGECHECK_FUZZ_ROUNDS lengthens the search."""

import json
import os
import random

import pytest

from tests.formats.documents.test_documents import FILES
from tests.formats.importers.test_other_tools import batch
from tests.support.builders import CASES, as_bytes, pdf, run_answers, run_workflow, suite_of, workbook
from workflow import run
from workflow.analysis.budget import read_prices
from workflow.candidates.rules import keyword_rules
from workflow.formats.files import Folder, make_zip, unzip
from workflow.runs.storage import read_runs
from workflow.validation.errors import InputError

ROUNDS = int(os.environ.get("STAGECHECK_FUZZ_ROUNDS", "60"))
PIECES = [
    b'"',
    b",",
    b";",
    b"\t",
    b"\n",
    b"[",
    b"]",
    b"{",
    b"}",
    b"\\",
    b"\x00",
    b"\xff",
    b"|",
    b"#",
    b"<",
    b"<![",
    b"&#",
    b"*",
    b"-",
    b".",
    b"1e999",
    b"NaN",
    b"9" * 5000,
    b"\\ud800",
    "²٣½".encode(),
    b"```",
    b"</table>",
    b"<td>",
]
VALUES = [
    None,
    True,
    -1,
    1.5,
    1e308,
    float("nan"),
    10**40,
    "",
    " ",
    "x",
    "[",
    "{}",
    '{"a": [1]}',
    [],
    [[]],
    [None],
    [{}],
    {},
    {"a": None},
    {"a": {}},
    {"": 1},
]
CAMPUS = dict(Folder(CASES / "campus"))
ONE_CASE = {"questions.csv": "id,question,must_say\n1,When?,9\n"}
CHECKS = {
    "id": 1,
    "question": "When?",
    "must_say": ["9"],
    "reference": ["nine"],
    "unanswerable": False,
    "label": "a",
    "must_cite": ["a"],
    "json_fields": ["a"],
    "max_chars": 9,
    "matches": "9",
    "split": "dev",
    "check_x": 1,
    "relevance": {"a": 1},
    "other": {"a": "b"},
    "assertions": [{"type": "contains", "value": "9"}],
    "own_checks": {"check_y": "1"},
    "inputs": {"a": "b"},
}
RECORD = {
    "id": 1,
    "answer": "9",
    "label": "a",
    "sources": ["a"],
    "tools": [{"name": "t"}],
    "blocked": ["b"],
    "contexts": ["c"],
    "trial": 1,
    "tokens_in": 1,
    "cost_cents": 1.5,
    "latency_ms": 2,
    "spans": {"documents": [{"id": "d", "score": 1}], "calls": [{"tool": "t"}]},
}
SPANS = [
    batch(1, 2, input__value="When?", output__value="9", openinference__span__kind="CHAIN"),
    batch(1, 2, openinference__span__kind="RETRIEVER", retrieval__documents__0__document__score=1),
]


def round_trip(made):
    assert read_runs("run.json", made.to_json().encode())[0].run.digest == made.digest


def as_questions(name):
    return lambda data: round_trip(run_answers(suite_of({name: data}), [{"id": 1, "answer": "9"}]))


def as_answers(name):
    return lambda data: round_trip(run_answers(suite_of(ONE_CASE), data, name))


def in_campus(name):
    return lambda data: round_trip(run_workflow(suite_of(CAMPUS | {name: data}), tools=True))


def as_document(name):
    return lambda data: round_trip(run_workflow(suite_of(ONE_CASE | {f"documents/{name}": data})))


def as_judgments(data):
    files = {
        "corpus.jsonl": [{"_id": "d", "text": "a"}],
        "queries.jsonl": [{"_id": "q", "text": "a"}],
        "qrels/test.tsv": data,
    }
    round_trip(run_workflow(suite_of(files)))


TARGETS = {
    **{name: (data, in_campus(name)) for name, data in CAMPUS.items()},
    **{
        name: (data, as_document(name))
        for name, data in (FILES | {"a.pdf": pdf([(20, "When"), (11, "At 9.")])}).items()
    },
    "policy.json": (
        (CASES / "routing/suite.json").read_bytes(),
        lambda data: suite_of(ONE_CASE | {"suite.json": data}),
    ),
    "rubrics.json": (
        (CASES / "tickets/suite.json").read_bytes(),
        lambda data: suite_of(ONE_CASE | {"suite.json": data}),
    ),
    "questions.csv": (
        b'id,question,must_say,__expected,max_chars\n1,"When, then?",9 | nine,contains-any:9,"1,000"\n',
        as_questions("questions.csv"),
    ),
    "questions.jsonl": (as_bytes([CHECKS]), as_questions("questions.jsonl")),
    "questions.xlsx": (
        workbook({"S": [["id", "question", "must_say"], [1, "When?", 9]]}),
        as_questions("questions.xlsx"),
    ),
    "answers.csv": (b"id;answer;cost_cents;contexts\n1;At 9;1,5;['a' 'b']\n", as_answers("answers.csv")),
    "answers.jsonl": (as_bytes([RECORD]), as_answers("answers.jsonl")),
    "spans.json": (json.dumps(SPANS).encode(), as_answers("spans.json")),
    "qrels.tsv": (b"query-id\tcorpus-id\tscore\nq\td\t1\n", as_judgments),
    "rules.json": (
        (CASES / "routing/rules.json").read_bytes(),
        lambda data: keyword_rules("rules.json", data, ["access", "schedule", "review"]),
    ),
    "prices.csv": ((CASES / "bookshop/prices.csv").read_bytes(), lambda data: read_prices("prices.csv", data)),
    "suite.zip": (make_zip(CAMPUS), lambda data: unzip("suite.zip", data)),
    "run.json": (run("bookshop").to_json().encode(), lambda data: read_runs("run.json", data)),
}


def with_value_replaced(value, chance):
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.15:
        return chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_value_replaced(value[key], chance)
    return value


def mutated(name, data, chance):
    if name.endswith((".docx", ".xlsx")) and chance.random() < 0.7:
        parts = unzip(name, data)
        part = chance.choice([path for path in parts if path.endswith(("document.xml", "sheet1.xml", "workbook.xml"))])
        return make_zip(parts | {part: mutated(part, parts[part], chance)})
    if name.endswith((".json", ".jsonl")) and chance.random() < 0.6:
        if name.endswith(".json"):
            return json.dumps(with_value_replaced(json.loads(data), chance)).encode()
        rows = [json.loads(line) for line in data.splitlines()]
        row = chance.randrange(len(rows))
        return as_bytes([*rows[:row], with_value_replaced(rows[row], chance), *rows[row + 1 :]])
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        data = (
            data[:start]
            + chance.choice([*PIECES, b"", chance.randbytes(2)])
            + data[start + chance.choice([0, 0, 1, 5, 10**6]) :]
        )
    return data


def assert_read_or_refused(name, sample, read):
    read(sample)
    for seed in range(ROUNDS):
        data = mutated(name, sample, random.Random(seed))
        try:
            read(data)
        except InputError as error:
            assert error.problems
            assert all(problem.message for problem in error.problems)
        except Exception as error:
            error.add_note(f"seed {seed}: {data[:600]!r}")
            raise


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_file_is_read_or_refused(name):
    assert_read_or_refused(name, *TARGETS[name])
