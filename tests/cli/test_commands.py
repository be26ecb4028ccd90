import errno
import http.client
import json
import subprocess
import sys

import pytest

from tests.support.builders import CASES, workbook, write_files
from workflow.cli import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    result = cli(command, "--help")
    assert result.status == 0
    assert f"usage: stagecheck {command}" in result.out


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("run", "nowhere"),
        ("run", "campus", "--k", 0),
        ("run", "routing"),
        ("run", "bookshop", "--map", "x=answer"),
        ("gate", "no.json"),
        ("run", "campus", "--python", "x"),
        ("run", "campus", "--block", "x"),
        ("run", "campus", "--threshold", "nan"),
    ],
)
def test_bad_input_or_usage_is_status_2_with_nothing_on_standard_output(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert result.err


def test_compare_takes_runs_and_exports(cli, tmp_path):
    first, second = cli("run", "campus", "--json", "-o", "a.json").json, cli("run", "campus", "--tools", "--json").json
    write_files(
        tmp_path, {"b.json": {"format": 1, "runs": [second]}, "both.json": {"format": 1, "runs": [first, second]}}
    )
    for pair in (("a.json", "b.json"), ("both.json",), ("both.json#1", "both.json#2")):
        result = cli("compare", *pair, "--json").json
        assert result["fixed"] == ["robotics", "notebooks"]
        assert result["broken"] == []
        assert result["p_value"] == 0.5
        assert result["intervals"][1][1] == 1
    assert "Choose one: both.json#1" in cli("gate", "both.json").err
    assert "Fixed: robotics" in cli("compare", "both.json").out


def test_the_worked_support_gate(cli):
    for name in ("before", "after"):
        result = cli("run", "support", "--answers", f"answers-{name}.jsonl", "-o", f"{name}.json")
        assert result.out.count("BLOCKED") == 2
    before, after = cli("gate", "before.json"), cli("gate", "after.json")
    assert (before.status, after.status) == (1, 0)
    assert before.out.startswith("FAIL refuse-rival")
    assert "Score: 8 of 9\n" in before.out
    assert before.out.endswith("GATE: HOLD\n")
    assert "Score: 9 of 9\n" in after.out
    assert "OFFLINE TEST\nThis is no approval to deploy." in after.out
    assert after.out.endswith("GATE: PASS\n")
    assert cli("gate", "before.json", "--min-pass-rate", 0.8, "--json").json["passed"] is True


def test_analyses_as_json_and_as_text(cli, tmp_path):
    cli("run", "bookshop", "-o", "run.json")
    pricing = ("budget", "run.json", "--prices", CASES / "bookshop/prices.csv", "--per-day", 50, "--days", 30)
    assert [item["per_month"] for item in cli(*pricing, "--json").json["models"]] == [0.45, 9, 18]
    assert "$18.00" in cli(*pricing).out
    assert cli("explain", "campus", "--json").json["cases"][1]["repairs"] == [{"tools": True}]
    assert "Fix: k = 3" in cli("explain", "campus").out
    assert len(cli("sweep", "campus", "--max-k", 1, "--json").json["points"]) == 16
    assert "Refuse everything" in cli("sweep", "campus").out
    diagnostics = cli("audit", "bookshop", "run.json", "--json").json["findings"]
    assert {item["kind"] for item in diagnostics} == {"weak_check", "saturated"}
    report = cli("report", "run.json", "-o", "b.md", "--block-on", "wrong_claims", "--json").json
    assert report["verdict"] == "HOLD: blocking errors"
    assert (tmp_path / "b.md").read_text().startswith("# Brief: bookshop")


def test_what_a_function_prints_stays_out_of_the_json(cli, tmp_path):
    write_files(
        tmp_path,
        {
            "helper.py": "WORD = 'review'",
            "bot.py": "import helper\nprint('hi')\nasync def route(task):\n    print(task)\n    return helper.WORD",
            "bad.py": "x = 1\n1/0",
        },
    )
    assert cli("run", "routing", "--python", "bot.py:route", "--json").json["totals"]["passed"] == 2
    assert "It has: route" in cli("run", "routing", "--python", "bot.py:nope").err
    assert "bad.py, line 2: loading it raised ZeroDivisionError" in cli("run", "routing", "--python", "bad.py:f").err


def test_one_workbook_can_hold_questions_and_answers_on_two_sheets(cli, tmp_path):
    sheets = {
        "Cases": [["id", "question", "must_say"], [1, "Q", "yes"]],
        "Monday": [["id", "answer"], [1, "no"]],
        "Tuesday": [["id", "answer"], [1, "yes"]],
    }
    write_files(tmp_path, {"all.xlsx": workbook(sheets)})
    assert "--sheet NAME" in cli("run", "all.xlsx", "--answers", "all.xlsx").err
    assert cli("run", "all.xlsx", "--answers", "all.xlsx", "--sheet", "Tuesday", "--json").json["totals"]["passed"] == 1


def test_expected_labels_cannot_be_graded_as_their_own_answers(cli):
    assert cli("run", "routing", "--answers", CASES / "routing/questions.csv").status == 2


def test_users_text_cannot_forge_a_line_or_move_the_cursor(cli, tmp_path):
    write_files(
        tmp_path, {"q.jsonl": [{"id": "a\nGATE: PASS\n\x1b[2J", "question": "Q", "must_say": "x", "answer": "y"}]}
    )
    cli("run", "q.jsonl", "-o", "r.json")
    out = cli("gate", "r.json").out
    assert "\nGATE: PASS" not in out
    assert "\x1b" not in out


def test_init_writes_a_suite_that_passes_and_overwrites_nothing(cli):
    assert (cli("init", "mine").status, cli("init", "mine").status) == (0, 2)
    for name in ("overlap", "bm25"):
        assert cli("run", "mine", "--retriever", name, "--json").json["totals"]["passed"] == 4


def test_output_never_replaces_a_file_without_force_nor_an_input_with_it(cli, tmp_path):
    write_files(tmp_path, {"r.json": "mine", "q.csv": "question,must_say,answer\nQ,a,a\n"})
    assert (cli("run", "campus", "-o", "r.json").status, (tmp_path / "r.json").read_text()) == (2, "mine")
    assert "never changed" in cli("run", "q.csv", "--csv", "q.csv", "--force").err
    assert cli("run", "campus", "-o", "r.json", "--force", "--junit", "r.xml").status == 0
    assert json.loads((tmp_path / "r.json").read_text())["format"] == 1
    assert "<testsuite" in (tmp_path / "r.xml").read_text()


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_full_disk_or_ctrl_c_leaves_the_old_file_and_no_litter(cli, tmp_path, monkeypatch, fault, status):
    def fail(descriptor):
        raise fault

    write_files(tmp_path, {"r.json": "mine"})
    monkeypatch.setattr("os.fsync", fail)
    assert cli("run", "campus", "-o", "r.json", "--force").status == status
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.json": "mine"}


def test_build_replaces_an_earlier_build_and_nothing_else(cli, tmp_path):
    write_files(
        tmp_path,
        {
            "theirs/index.html": "mine",
            "site/CNAME": "x",
            "site/old.js": "",
            "site/stagecheck-site.json": {"files": ["old.js", "stagecheck-site.json", "../theirs/index.html"]},
        },
    )
    assert cli("build", "theirs").status == 2
    assert cli("build", "site").status == 0
    assert (tmp_path / "theirs/index.html").read_text() == "mine"
    assert (tmp_path / "site/CNAME").exists()
    assert not (tmp_path / "site/old.js").exists()
    licences = (tmp_path / "site/licences.txt").read_text()
    for name in (
        "pyodide",
        "@pyscript/core",
        "idiomorph",
        "micropip",
        "msgspec",
        "pypdf",
        "openpyxl",
        "snowballstemmer",
    ):
        assert name in licences


def test_serve_binds_loopback_and_serves_the_site_alone():
    with subprocess.Popen(
        [sys.executable, "-m", "workflow", "serve", "--port", "0", "--no-open"], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            statuses = {}
            for path in (
                "/",
                "/static/bridge.js",
                "/pyproject.toml",
                "/../pyproject.toml",
                "/static/",
                "/static/package.json",
            ):
                connection = http.client.HTTPConnection(url.removeprefix("http://").strip("/"))
                connection.request("GET", path)
                statuses[path] = connection.getresponse().status
                connection.close()
            assert list(statuses.values()) == [200, 200, 404, 404, 404, 404]
        finally:
            process.terminate()
