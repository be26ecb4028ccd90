import pytest

from tests.support.builders import CASES, problems_of, run_answers, run_workflow, suite_of, write_files
from workflow import run
from workflow.formats.files import Folder, make_zip
from workflow.suite.built_in import built_in_names
from workflow.suite.loading import read_suite
from workflow.workspace.editable import Editable
from workflow.workspace.on_disk import open_suite
from workflow.workspace.source import Source, read_source

BEIR = {
    "corpus.jsonl": [
        {"_id": "d1", "title": "Wings", "text": "lift"},
        {"_id": "d2", "title": "", "text": "drag", "metadata": {}},
    ],
    "queries.jsonl": [
        {"_id": "q1", "text": "wing lift"},
        {"_id": "q2", "text": "unjudged"},
        {"_id": "q3", "text": "lift"},
    ],
    "qrels/test.tsv": "query-id\tcorpus-id\tscore\nq1\td1\t2\nq1\td2\t0\nq3\td2\t1\n",
}


def test_a_broken_suite_is_refused_with_every_problem_by_file_and_line():
    files = {
        "suite.json": '{\n"format": 1,\n"name": "x",\n"gate": {"min_pass_rate": 90}\n}',
        "documents.jsonl": [{"id": "d", "text": "t", "expires": "2026-01-01"}, {"id": "d", "text": "u"}, {"id": "e"}],
        "tasks.jsonl": [
            {"id": "a", "question": "Q", "asks": ["x"], "documents": ["nowhere"], "faults": {"x": "explode"}},
            {"id": "b", "question": "Q", "asks": ["x"], "products": {"x": 3}},
            {"id": "c", "asks": ["x"]},
        ],
        "expected.jsonl": [
            {"id": "a", "answers": {"y": "1"}},
            {"id": "c", "answers": {"x": "1"}},
            {"id": "z", "answers": {}},
        ],
    }
    wanted = [
        "documents.jsonl, line 1: “d” expires, but the suite has no `as_of`",
        "documents.jsonl, line 2: the id “d” is already used",
        "documents.jsonl, line 3: `text` is missing",
        "expected.jsonl, line 1: `answers` has “y”",
        "expected.jsonl, line 1: `answers` lacks “x”",
        "expected.jsonl, line 3: “z” is not a task",
        "suite.json, line 4: `min_pass_rate` must be from 0 to 1",
        "tasks.jsonl, line 1: `faults`: “explode”",
        "tasks.jsonl, line 1: `documents`: there is no document “nowhere”",
        "tasks.jsonl, line 2: `products`",
        "tasks.jsonl, line 2: “b” has no row",
        "tasks.jsonl, line 3: `question` is missing",
    ]
    problems = problems_of(suite_of, files)
    assert [problem[: len(start)] for problem, start in zip(problems, wanted, strict=True)] == wanted


@pytest.mark.parametrize(
    ("row", "config", "message"),
    [
        ({}, {}, "has no check"),
        ({"unanswerable": False, "must_say": " ; "}, {}, "has no check"),
        ({"matches": "("}, {}, "not a regular expression"),
        ({"must_say": "**"}, {}, "only Markdown marks"),
        ({"must_say": "a", "split": "train"}, {}, "neither dev nor test"),
        ({"label": "c"}, {"labels": ["a", "b"]}, "not one of the suite's labels"),
        ({"must_say": "a"}, {"format": 2}, "Update Stagecheck"),
        ({"must_say": "a"}, {"gate": {"block_on": ["wrong"]}}, "is not a count"),
        ({"must_say": "a"}, {"gate": {"minimum": 1}}, "not a known key"),
        ({"must_say": "a"}, {"eligible_source": []}, "Did you mean `eligible_sources`"),
        ({"must_say": "a"}, {"language": "klingon"}, "`language` is unknown"),
    ],
)
def test_refusals(row, config, message):
    assert message in problems_of(suite_of, {"questions.jsonl": [{"question": "Q", **row}]}, **config)[0]


def test_an_expectation_among_the_tasks_is_refused():
    files = {
        "tasks.jsonl": [{"id": "a", "question": "Q", "must_say": "x"}],
        "expected.jsonl": [{"id": "a", "must_say": "y"}],
    }
    assert "Move it to expected.jsonl" in problems_of(suite_of, files)[0]


def test_unknown_columns_are_kept_and_named_but_never_reach_the_task():
    suite = suite_of({"questions.csv": "question,must_say,hint\nQ,a,secret\n"})
    assert suite.cases[0].expected.other == {"hint": "secret"}
    assert "secret" not in repr(suite.cases[0].task)
    assert "“hint”" in suite.warnings[0]


def test_cells_split_into_terms_and_alternatives():
    row = {"question": "Q", "must_say": "a; b | c\nd, 2,500", "reference": "Landover, Maryland | DC; FedEx"}
    expected = suite_of({"questions.jsonl": [row]}).cases[0].expected
    assert expected.must_say == [["a"], ["b", "c"], ["d"], ["2,500"]]
    assert expected.reference == ["Landover, Maryland", "DC", "FedEx"]


def test_one_table_can_hold_questions_and_answers():
    suite = suite_of({"sheet.csv": "question,must_cite,answer,sources,tokens_in\nQ,a.md,yes,a.md,5\n"})
    case = run_answers(suite).cases[0]
    assert (case.outcome, case.expected.sources, case.trace.usage.tokens_in) == ("complete", [], 5)


def test_a_zip_with_a_wrapping_folder_and_clutter_is_the_same_suite(tmp_path):
    files = {f"my campus/{name}": data for name, data in Folder(CASES / "campus").items()}
    (tmp_path / "s.zip").write_bytes(make_zip(files | {"__MACOSX/._x": b"", "my campus/.DS_Store": b""}))
    assert open_suite(tmp_path / "s.zip").fingerprint == open_suite("campus").fingerprint


def test_naming_the_table_keeps_the_policy_beside_it():
    assert open_suite(CASES / "routing/questions.csv").policy.gate.min_pass_rate == 1


def test_a_beir_folder_is_retrieval_only_and_reports_unjudged_queries():
    run = run_workflow(suite_of(BEIR), k=1, retriever="bm25")
    assert [(case.id, case.outcome) for case in run.cases] == [("q1", "complete"), ("q3", "failed")]
    assert (run.suite.unjudged, run.retrieval.ndcg, run.cases[0].trace.extract.quotes) == (1, 0.5, [])
    assert "1 query with no judgment" in run.warnings[0]


def test_a_file_name_stands_for_its_passages_and_carries_their_source_and_expiry(tmp_path):
    files = {
        "documents/hr/old.md": "# Leave\nLeave is 20 days.",
        "documents/new.md": "# Pay\nPay is monthly.\n# Leave\nLeave is 25 days.",
        "documents/prices.csv": "item,price\nbell,5\n",
        "questions.csv": "question,must_say,sources\nHow many days is leave?,25,documents/new.md; old.md\n",
        "suite.json": {"format": 1, "name": "x", "as_of": "2026-06-01", "files": {"old.md": {"expires": "2026-05-31"}}},
    }
    suite = open_suite(write_files(tmp_path, files))
    case = run_workflow(suite).cases[0]
    assert (case.outcome, case.counts.missed_sources, case.trace.answer.sources) == ("complete", 0, ["new.md#2"])
    assert suite.corpus.documents[-1].text == "item: bell; price: 5"
    assert run_workflow(suite, support_check=False).cases[0].answers == {"answer": "Leave is 20 days."}


@pytest.mark.parametrize("name", [*built_in_names(), "beir", "promptfoo"])
def test_writing_a_suite_out_keeps_its_fingerprint(name, tmp_path):
    own = {"beir": BEIR, "promptfoo": {"t.csv": "v,__expected,check_x,split,__metric\n1,not-contains:a,2,test,m\n"}}
    files = Folder(write_files(tmp_path, own[name]) if name in own else CASES / name)
    suite = read_suite(name, files)
    assert read_source(Editable(Source(name, files), suite).rewritten().source).fingerprint == suite.fingerprint


def test_held_out_cases_are_scored_only_on_purpose():
    suite = suite_of(
        {"documents/a.md": "Yes.", "questions.csv": "id,question,must_say,split\na,Q,x,dev\nb,R,x,Test\nc,S,x,\n"}
    )
    runs = {split: run_workflow(suite, split) for split in ("dev", "test", "all")}
    scored = {split: [case.id for case in run.cases] for split, run in runs.items()}
    not_scored = {split: run.suite.not_scored for split, run in runs.items()}
    assert scored == {"dev": ["a", "c"], "test": ["b"], "all": ["a", "b", "c"]}
    assert not_scored == {"dev": 1, "test": 2, "all": 0}


def test_a_mistyped_source_is_pointed_out_and_a_broken_line_is_not_blamed_on_others():
    files = {
        "documents.jsonl": [{"id": "d", "text": "t", "source": "office."}],
        "questions.csv": "question,sources\nQ,d\n",
    }
    assert "Did you mean “office”?" in suite_of(files, eligible_sources=["office"]).warnings[0]
    broken = files | {"documents.jsonl": '{"id": "c", "text": "t"}\n{"id": "d", "text": "t",}'}
    assert [problem.partition(":")[0] for problem in problems_of(suite_of, broken)] == ["documents.jsonl, line 2"]


def test_the_names_of_a_suite_s_files_count_in_any_case(tmp_path):
    files = {
        "Suite.JSON": {"format": 1, "name": "x", "labels": ["a"]},
        "Documents/a.MD": "Text.",
        "Questions.CSV": "question,label\nQ,a",
    }
    suite = open_suite(write_files(tmp_path, files))
    assert (suite.policy.labels, len(suite.corpus.documents)) == (["a"], 1)


def test_an_empty_document_is_named_as_the_reason_that_nothing_answers(tmp_path):
    write_files(tmp_path, {"questions.csv": "question,must_say\nOpen?,9\n", "documents/hours.md": ""})
    assert "hours.md: it holds no text" in problems_of(run, tmp_path)[0]
