from itertools import combinations

import pytest

from tests.support.builders import run_workflow, suite_of
from tests.support.generated import planted_fault, prose_collection, random_settings, random_suite
from workflow import run
from workflow.analysis.audit.weaknesses import audit
from workflow.analysis.diagnosis.explain import explain, explain_record
from workflow.analysis.diagnosis.replay import Replayer
from workflow.analysis.diagnosis.sweep import sweep
from workflow.pipeline.settings import Settings
from workflow.retrieval.index import IndexCache
from workflow.runtime.progress import finish
from workflow.workspace.on_disk import open_suite


def replayer(suite):
    return Replayer(suite, IndexCache(suite.corpus))


def explained(suite, **settings):
    return {item.id: item for item in finish(explain(replayer(suite), Settings(**settings)))}


def test_campus_repairs():
    assert {name: item.repairs for name, item in explained(open_suite("campus")).items()} == {
        "robotics": [{"k": 3}, {"tools": True}],
        "notebooks": [{"tools": True}],
    }
    office = explained(open_suite("campus"), k=1, support_check=False)["office"]
    assert office.repairs == [{"k": 2, "support_check": True}]
    unguarded = explained(open_suite("campus"), enforce=False)["trip"]
    assert dict(zip(map(str, unguarded.repairs), unguarded.breaks, strict=True)) == {
        "{'k': 1}": ["office", "study-room"],
        "{'enforce': True}": [],
    }


def assert_repairs_are_right(suite, settings, dials):
    runs = {}

    def passing(change):
        key = str(sorted(change.items()))
        if key not in runs:
            runs[key] = run_workflow(suite, **settings | change)
        return {case.id for case in runs[key].cases if case.passed}

    found = explained(suite, **settings)
    assert set(found) == {case.task.id for case in suite.cases} - passing({})
    for name, item in found.items():
        for repair, broken in zip(item.repairs, item.breaks, strict=True):
            assert name in passing(repair)
            assert set(broken) == passing({}) - passing(repair)
            for size in range(len(repair)):
                for part in combinations(repair.items(), size):
                    assert name not in passing(dict(part))
            if "k" in repair and "threshold" not in repair:
                nearer = [k for k in dials["k"] if abs(k - settings["k"]) < abs(repair["k"] - settings["k"])]
                assert not any(name in passing(repair | {"k": k}) for k in nearer)
        for setting, values in dials.items():
            repairs_alone = any(name in passing({setting: value}) for value in values)
            is_offered = any(list(repair) == [setting] for repair in item.repairs)
            assert is_offered == repairs_alone


@pytest.mark.parametrize("seed", range(80))
def test_each_repair_works_is_minimal_and_none_of_one_setting_is_missed(seed):
    switches = {name: [False, True] for name in ("tools", "support_check", "enforce")}
    assert_repairs_are_right(
        random_suite(seed), random_settings(seed), {"k": range(1, 9), "retriever": ["overlap", "bm25"], **switches}
    )


@pytest.mark.parametrize("threshold", [0.1, 0.9])
def test_repairs_for_prose(threshold):
    documents, questions = prose_collection(12, 8)
    questions[::3] = [{"id": row["id"], "question": row["question"], "unanswerable": True} for row in questions[::3]]
    suite = suite_of({"documents.jsonl": documents, "questions.jsonl": questions})
    assert_repairs_are_right(suite, {"k": 1, "threshold": threshold}, {"k": range(1, 12), "threshold": [0.0, 1.0]})


@pytest.mark.parametrize("seed", range(50))
def test_the_planted_fault_is_blamed(seed):
    suite, settings, stage = planted_fault(seed)
    assert explained(suite, **settings)["t"].blame.rescued_by == [stage]


def test_no_stage_is_blamed_where_none_rescues_and_a_record_names_no_culprit():
    assert explained(open_suite("campus"), k=1, support_check=False)["office"].blame.stage is None
    recorded = explain_record(run("bookshop"))
    assert [(item.id, item.repairs, item.blame.stage) for item in recorded] == [("5", [], None), ("10", [], None)]


def test_explanations_and_sweeps_leave_held_out_cases_alone():
    suite = suite_of(
        {"documents/a.md": "Ferry.", "questions.csv": "id,question,must_say,split\na,Ferry?,x,dev\nb,Ferry?,x,test\n"}
    )
    assert list(explained(suite)) == ["a"]
    assert {point.totals.cases for point in finish(sweep(replayer(suite), Settings())).points} == {1}


def test_the_sweep_equals_real_runs_and_marks_the_undominated():
    suite = open_suite("campus")
    result = finish(sweep(replayer(suite), Settings()))
    assert len(result.points) == 48
    for point in result.points[::5]:
        names = ("k", "tools", "support_check", "enforce", "retriever")
        settings = {name: getattr(point.settings, name) for name in names}
        assert point.totals == run("campus", **settings).totals
    undominated = {(point.totals.passed, point.totals.assumed_ms) for point in result.points if point.undominated}
    assert undominated == {(5, 63), (7, 95), (8, 103), (9, 175)}
    refusing, guessing = (reference.totals for reference in result.references)
    assert refusing.complete == 0
    assert refusing.handled == 3
    assert refusing.wrong_claims == 0
    assert guessing.handled == 0
    assert guessing.missing_facts == 0


def audited(suite, *runs):
    return finish(audit(suite, IndexCache(suite.corpus), runs))


def test_bookshop_5_lets_an_invented_longer_period_through():
    found = {item.probe: item for item in audited(open_suite("bookshop"), run("bookshop")) if item.id == "5"}
    assert set(found) == {"negation", "invented exception"}
    assert "14 days" in found["invented exception"].answer
    assert "30 days" in found["invented exception"].answer
    cured = suite_of(
        {
            "questions.jsonl": [
                {
                    "question": "How long?",
                    "must_say": "14",
                    "must_not_say": [item.must_not_say for item in found.values()],
                }
            ]
        }
    )
    assert audited(cured) == []


def test_the_audit_finds_faults_in_the_suite_itself():
    rows = [
        {"id": "a", "question": "Same?", "equals": "x"},
        {"id": "b", "question": "same", "equals": "free", "must_not_say": "free"},
        {"id": "c", "question": "C", "must_say": "free delivery", "must_not_say": "free"},
        {"id": "d", "question": "D", "min_chars": 5, "max_chars": 4},
        {"id": "e", "question": "E", "unanswerable": True, "reference": "x"},
        {"id": "f", "question": "F", "asks": ["k"], "answers": {"k": "2"}},
        {
            "id": "g",
            "question": "G",
            "asks": ["r"],
            "answers": {"r": "2"},
            "records": {"r": "2"},
            "faults": {"r": "timeout"},
        },
    ]
    found = audited(
        suite_of({"questions.jsonl": rows, "documents.jsonl": [{"id": "d", "text": "t", "facts": {"k": "1"}}]})
    )
    assert [(item.kind, item.id) for item in found] == [
        *(("contradiction", name) for name in "bcde"),
        ("unsuppliable", "f"),
        ("unsuppliable", "g"),
        ("duplicate", "b"),
    ]
    assert audited(open_suite("campus")) == []


def test_saturated_checks_pass_in_every_run_given():
    found = audited(open_suite("campus"), run("campus"), run("campus", k=1, tools=True))
    assert [item.id for item in found] == ["library", "holiday", "printer", "locker", "trip"]
