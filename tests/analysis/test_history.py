"""Regressions, groups, latency and history."""

import csv
import io
import json
import os
import subprocess
import tracemalloc

import pytest

from tests.support.builders import ROOT, write_files
from workflow import InputError, compare, gate, history, load_run, report, review, run

TOPICS = ["hours"] * 10 + ["Billing"] * 5 + ["billing"] * 4 + [""]


def made(folder, name="", wrong=(), missing=(), latency=100, limits=None, column="topic", order=range(20), kept=None):
    """A run of 20 cases in three groups, whose answers take up to 20 times `latency`."""
    questions = [{"question": f"Q{n}?", "must_say": "yes", column: TOPICS[n]} for n in order]
    answers = [
        {"question": f"Q{n}?", "answer": "no" if n in wrong else "yes", "latency_ms": latency and latency * (n + 1)}
        for n in order
        if n not in missing
    ]
    config = {"format": 1, "name": "shop", "gate": limits or {}}
    suite = write_files(
        folder / "suite", {"questions.jsonl": questions, "answers.jsonl": answers, "suite.json": config}
    )
    result = run(suite, name=name, keep_faulty=True)
    write_files(folder, {kept or f"runs/{name or 'run'}.json": result.to_json()})
    return result


def test_a_run_has_its_time_and_commit_outside_the_digest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain = made(tmp_path)
    for command in ("init", "-c user.name=a -c user.email=a@example.com commit --allow-empty -m a"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    committed = made(tmp_path)
    head = subprocess.run(["git", "rev-parse", "HEAD"], check=True, capture_output=True, text=True).stdout.strip()
    assert (plain.commit, committed.commit, plain.digest) == (None, head, committed.digest)
    assert plain.made_at < committed.made_at == load_run("runs/run.json").made_at


@pytest.mark.parametrize("column", ["group", "Category", "topic", "tags"])
def test_every_case_is_in_a_group(tmp_path, column):
    own = made(tmp_path, wrong=[10, 16], column=column)
    assert [(group.name, group.passed, group.cases) for group in own.groups] == [
        ("hours", 10, 10),
        ("Billing", 7, 9),
        ("(no group)", 1, 1),
    ]
    assert (own.groups[0].interval, own.warnings) == ((0.7225, 1), [])
    assert [(group.name, group.broken) for group in compare(made(tmp_path), own).groups if group.broken] == [
        ("Billing", ["11", "17"])
    ]


def test_a_case_may_have_several_tags_and_any_column_can_be_the_group(tmp_path):
    suite = write_files(tmp_path, {"questions.csv": 'question,must_say,answer,tags,Area\nQ,a,a,"x, y",north\n'})
    assert [group.name for group in run(suite).groups] == ["x", "y"]
    assert [group.name for group in run(suite, columns={"Area": "group"}).groups] == ["north"]


def test_latency_is_by_the_nearest_rank_and_reaches_the_csv(tmp_path):
    own = made(tmp_path)
    assert (own.latency.p50_ms, own.latency.p95_ms, made(tmp_path, latency=None).latency) == (1000, 1900, None)
    assert next(csv.DictReader(io.StringIO(report(own, format="csv").lstrip("\ufeff"))))["latency_ms"] == "100.0"


@pytest.mark.parametrize(
    ("now", "limits", "verdict"),
    [
        ({"wrong": [3]}, {}, "READY"),
        ({"wrong": [3]}, {"max_broken": 0}, "HOLD: regressions"),
        ({"wrong": [3], "order": range(19, -1, -1)}, {"max_broken": 0}, "HOLD: regressions"),
        ({"wrong": [3]}, {"max_broken": 1}, "READY"),
        ({"wrong": [0]}, {"max_broken": 0}, "READY"),
        ({}, {"max_p95_ms": 1900}, "READY"),
        ({}, {"max_p95_ms": 1899}, "HOLD: too slow"),
        ({"latency": None}, {"max_p95_ms": 5000}, "HOLD: unknown latency"),
        ({"wrong": [3]}, {"min_group_rate": 0.9}, "READY"),
        ({"wrong": [12]}, {"min_group_rate": 0.9}, "HOLD: a weak group"),
        ({"wrong": [19]}, {"min_group_rate": 0.5}, "HOLD: a weak group"),
        ({"column": "colour"}, {"min_group_rate": 0.5}, "HOLD: no groups"),
    ],
)
def test_each_limit_holds_as_a_keyword_and_from_the_suite(tmp_path, now, limits, verdict):
    baseline = made(tmp_path, wrong=[0])
    assert gate(made(tmp_path, **now), baseline=baseline, **limits).verdict.startswith(verdict)
    assert gate(made(tmp_path, **now, limits=limits), baseline=baseline).verdict.startswith(verdict)


def test_without_a_limit_the_gate_remarks_and_a_limit_needs_a_fitting_baseline(tmp_path):
    baseline, now = made(tmp_path), made(tmp_path, wrong=[3], latency=200, order=range(19))
    remarks = " ".join(gate(now, baseline=baseline).remarks)
    for remark in ("broke: 4.", "rose from 1,900 ms to 3,800 ms", "does not ask: 20."):
        assert remark in remarks
    for other in (None, run("campus")):
        with pytest.raises(InputError, match="baseline"):
            gate(now, baseline=other, max_broken=5)


def test_edited_figures_do_not_move_the_gate(tmp_path):
    stored = json.loads(made(tmp_path, wrong=[19]).to_json()) | {"groups": [], "latency": {"p50_ms": 1, "p95_ms": 1}}
    edited = load_run(write_files(tmp_path, {"edited.json": stored}) / "edited.json")
    assert len(gate(edited, max_p95_ms=10, min_group_rate=0.5).reasons) == 2


def test_the_summary_has_the_verdict_the_change_and_the_broken_cases(tmp_path, cli):
    made(tmp_path, "old", wrong=[0]), made(tmp_path, "new", wrong=[3], latency=200)
    arguments = "gate", "runs/new.json", "--baseline", "runs/old.json", "--max-broken", 0, "--markdown", "s.md"
    assert cli(*arguments).status == 1
    text = (tmp_path / "s.md").read_text("utf-8")
    for part in (
        "**HOLD: regressions**",
        "1 case fixed and 1 broken",
        "## Broken",
        "| 4 | Q3? | yes | no |",
        "p95 3.80 s",
    ):
        assert part in text
    assert "the file exists" in cli(*arguments).err


def test_a_tag_is_counted_and_a_changed_answer_s_decision_is_skipped_only_on_request(tmp_path):
    own = made(tmp_path, wrong=[1, 2])
    table = "id,answer,verdict,tag\n2,no,,Tone\n3,no,fail,tone\n4,maybe,fail,\n"
    decisions = write_files(tmp_path, {"d.csv": table}) / "d.csv"
    with pytest.raises(InputError, match="line 4"):
        review(own, decisions)
    reviewed = review(own, decisions, by="owner", skip_changed=True)
    assert (reviewed.score, "line 4" in reviewed.warnings[0]) == ("18 of 20", True)
    assert "Tagged by a person: Tone (2)." in report(reviewed)


def test_history_names_the_run_in_which_each_case_last_began_to_fail(tmp_path, cli):
    days = {"z": {"wrong": [1, 5]}, "y": {"wrong": [5]}, "x": {"wrong": [1, 5]}, "w": {"missing": [1], "wrong": [5]}}
    for name, day in (days | {"v": {"wrong": [1, 2], "order": range(19, -1, -1)}}).items():
        made(tmp_path, name, **day)
    write_files(tmp_path, {"runs/cut.json": (tmp_path / "runs/v.json").read_bytes()[:900], "runs/junit.xml": "<a/>"})
    result = cli("history", "runs", "--json", "-o", "h.html")
    assert [(own["name"], own["passed"], own["broken"], own["suite_changed"]) for own in result.json["runs"]] == [
        ("z", 18, 0, False),
        ("y", 19, 0, False),
        ("x", 18, 1, False),
        ("w", 18, 0, False),
        ("v", 18, 1, True),
    ]
    assert {own["id"]: own["first_failed"] for own in result.json["cases"]} == {"19": "x", "18": "v"}
    assert ([own["id"] for own in result.json["flipping"]], result.status) == (["19"], 0)
    assert "runs/cut.json" in result.err
    assert "<svg" in (tmp_path / "h.html").read_text("utf-8")
    assert cli("history", "runs/cut.json").status == 2


def test_runs_of_the_first_release_are_placed_by_their_file_and_namesakes_by_their_folder(tmp_path):
    for job in ("12", "13"):
        made(tmp_path, kept=f"runs/{job}/run.json")
    old = write_files(tmp_path, {"runs/old.json": (ROOT / "tests/samples/format-1/export.json").read_bytes()})
    os.utime(old / "runs/old.json", (0, 0))
    found = history(tmp_path / "runs")
    assert ([own.name for own in found.runs[-2:]], found.runs[0].made_at) == (["12/run", "13/run"], None)
    assert "no date" in found.warnings[0]


def test_history_holds_one_run_at_a_time(tmp_path):
    rows = [{"question": f"Q{number}", "must_say": "yes", "answer": "yes " * 200} for number in range(200)]
    stored = json.loads(run(write_files(tmp_path / "suite", {"questions.jsonl": rows})).to_json())
    peaks = []
    for days in (2, 30):
        write_files(
            tmp_path, {f"runs/{day}.json": stored | {"made_at": f"2026-01-{day + 1:02}"} for day in range(days)}
        )
        tracemalloc.start()
        assert len(history(tmp_path / "runs").runs) == days
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
