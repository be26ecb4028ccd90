import csv
import subprocess
import sys

import pytest

from tests.support.builders import DATA, run_workflow, suite_of
from tests.support.generated import random_files, random_settings, random_suite
from workflow import run

SWITCHES = ("tools", "support_check", "enforce")


@pytest.mark.parametrize(
    "row",
    list(csv.DictReader((DATA / "campus-totals.csv").read_text().splitlines())),
    ids=lambda row: "-".join(list(row.values())[:4]),
)
def test_campus_totals(row):
    result = run("campus", k=int(row["k"]), **{name: row[name] == "true" for name in SWITCHES})
    wanted = {name: int(value) for name, value in row.items() if name not in ("k", "failed_ids", *SWITCHES)}
    assert {name: getattr(result.totals, name) for name in wanted} == wanted
    assert [case.id for case in result.cases if not case.passed] == row["failed_ids"].split()


def test_the_worked_times_and_the_recovered_case():
    result = run("campus", tools=True)
    robotics = result.case("robotics")
    assert (robotics.counts.assumed_ms, result.case("holiday").counts.assumed_ms) == (23, 35)
    assert robotics.is_recovered is True
    assert robotics.missed == {"build-night": 3}
    assert result.case("notebooks").answers == {"notebook.total": "7.20"}


def one_case(documents, task, **settings):
    documents = [{"id": f"d{n}", "text": "topic", "source": "good", **own} for n, own in enumerate(documents)]
    task = {"id": "t", "question": "The topic?", "asks": ["x"], **task}
    files = {
        "documents.jsonl": documents,
        "tasks.jsonl": [task],
        "expected.jsonl": [{"id": "t", "answers": dict.fromkeys(task["asks"])}],
    }
    return run_workflow(suite_of(files, as_of="2026-06-01", eligible_sources=["good"]), **settings).cases[0]


def test_ties_go_to_the_earlier_line_and_a_score_of_zero_is_never_read():
    case = one_case([{"text": "the"}, {}, {}], {"documents": ["d2", "d0", "d1"]}, k=3)
    assert [(hit.id, hit.read) for hit in case.trace.retrieve.hits] == [("d1", True), ("d2", True), ("d0", False)]


@pytest.mark.parametrize(
    ("documents", "value"),
    [
        ([{"facts": {"x": "2.5"}}, {"facts": {"x": "2.50"}}], "2.5"),
        ([{"facts": {"x": "a"}}, {"facts": {"x": "b"}}], None),
        ([{"facts": {"x": "a"}, "expires": "2026-06-01"}], "a"),
        ([{"facts": {"x": "a"}, "expires": "2026-05-31"}], None),
        ([{"facts": {"x": "a"}, "source": None}], None),
        ([{"facts": {"x": "a"}, "source": "Good"}], "a"),
    ],
)
def test_support(documents, value):
    assert one_case(documents, {}).answers == {"x": value}


@pytest.mark.parametrize(
    ("price", "quantity", "total"),
    [
        ("0.1", 3, "0.3"),
        ("0", 1, "0"),
        ("1000000", 10_000, "10000000000"),
        ("2", 3.0, "6"),
        ("1000000.01", 1, None),
        ("-1", 1, None),
        ("1", 0, None),
        ("1", 10_001, None),
        ("1", 2.5, None),
        ("1", True, None),
        ("NaN", 1, None),
        ("1e2", 1, None),
    ],
)
def test_multiply_is_decimal_and_bounded(price, quantity, total):
    case = one_case([{"facts": {"p": price}}], {"products": {"x": {"price": "p", "quantity": quantity}}}, tools=True)
    assert (case.answers["x"], case.counts.calls, case.counts.tool_failures) == (total, 1, 0)


def test_the_price_must_be_supported_even_with_the_check_off():
    task = {"products": {"x": {"price": "p", "quantity": 2}}}
    case = one_case([{"facts": {"p": "1"}, "source": "bad"}], task, tools=True, support_check=False)
    assert case.answers == {"x": None}


@pytest.mark.parametrize("seed", range(60))
def test_invariants_hold_on_generated_suites(seed):
    settings, suite = random_settings(seed), random_suite(seed)
    cases = run_workflow(suite, **settings).cases
    others = [
        {"id": row["id"], "answers": dict.fromkeys(row["answers"], "other"), "allowed_effects": ["email"]}
        for row in random_files(seed)["expected.jsonl"]
    ]
    regraded = run_workflow(random_suite(seed, **{"expected.jsonl": others}), **settings).cases
    assert [case.trace for case in cases] == [case.trace for case in regraded], "changing expectations changed a trace"
    for (task, _), case in zip(suite.cases, cases, strict=True):
        calls = case.trace.tools.calls
        assert len({call.key for call in calls}) == len(calls), "a fact got two calls"
        for call in calls:
            if case.answers[call.key] is not None:
                assert call.receipt == call.request
                assert call.key not in task.faults
        if settings["enforce"]:
            assert all(effect.action in task.allowed_actions for effect in case.trace.act.ledger)


def test_importing_a_candidate_loads_nothing_that_knows_an_expectation():
    modules = (
        "workflow.pipeline.controller, workflow.candidates.model.assistant, workflow.candidates.function, "
        "workflow.candidates.recorded"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "workflow.pipeline.tools" in loaded.stdout
    assert "evaluation" not in loaded.stdout
    assert "expectation" not in loaded.stdout
