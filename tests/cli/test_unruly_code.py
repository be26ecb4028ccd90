"""Whatever a function or a check does, the run is made, and lands where it was asked for."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import workflow
from static.build_hook import has_usable_node
from tests.support.builders import write_files
from tests.support.judge import judging

SUITE = {"q.csv": "question,must_say,answer\nQ?,yes,yes\n"}


@pytest.fixture
def command(tmp_path):
    """The command in a process of its own, with this source as `bot.py`."""

    def run(source, *flags):
        write_files(tmp_path, SUITE | {"bot.py": source, "away/note.txt": ""})
        arguments = [sys.executable, "-m", "workflow", "run", "q.csv", "--python", "bot.py:f", *flags]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=30, check=False)

    return run


@pytest.fixture
def suite(tmp_path, monkeypatch):
    write_files(tmp_path, SUITE)
    monkeypatch.chdir(tmp_path)
    return "q.csv"


@pytest.mark.parametrize(
    "source",
    [
        "import os\ndef f(task):\n    os.chdir('away')\n    return 'yes'",
        "import os\nos.chdir('away')\ndef f(task):\n    return open('note.txt').read() + 'yes'",
    ],
)
def test_a_change_of_directory_moves_no_output(command, tmp_path, source):
    write_files(tmp_path, {"r.json": "stale"})
    assert command(source, "-o", "r.json", "--force").returncode == 0
    assert workflow.load_run(tmp_path / "r.json").totals.passed == 1


def test_the_api_restores_the_directory_and_keeps_the_cache_in_it(suite, tmp_path, server):
    (tmp_path / "away").mkdir()
    server.script = judging(5)
    write_files(tmp_path, {"q.csv": "question,rubric\nQ?,Kind\n"})
    workflow.run(suite, assistant=lambda task: os.chdir("away") or "yes", endpoint=server.url, model="j")
    assert (Path.cwd(), (tmp_path / ".stagecheck-cache").is_dir()) == (tmp_path, True)


def test_an_exit_fails_its_case_alone(command):
    done = command("from os import _exit\ndef f(task):\n    _exit(0)", "--json")
    assert "os._exit would have ended the whole run (bot.py, line 3)" in done.stdout
    assert command("import os\nos._exit(0)").returncode == 2


@pytest.mark.parametrize("pool", ["ThreadPoolExecutor", "ProcessPoolExecutor"])
def test_the_command_ends_though_a_pool_never_does(command, pool):
    source = f"""import time, concurrent.futures as futures
def f(task):
    with futures.{pool}(1) as pool:
        pool.submit(time.sleep, 60).result()"""
    done = command(source, "--timeout", "0.3")
    assert (done.returncode, "Score: 0 of 1" in done.stdout) == (0, True)


def test_nothing_that_users_code_prints_reaches_the_json(command):
    source = """import atexit, os, subprocess, sys, threading
atexit.register(print, "noise at exit")
def f(task):
    subprocess.run([sys.executable, "-c", "print('noise from a child')"])
    threading.Timer(0.3, os.write, [1, b"noise that is late"]).start()
    return "yes"
def check_loud(answer):
    return os.write(1, b"noise from a check") > 0"""
    done = command(source, "--json", "--checks", "bot.py")
    assert json.loads(done.stdout)["totals"]["passed"] == 1
    assert done.stderr.count("noise") >= 4


def test_standard_output_can_still_be_named_as_a_file(command):
    assert "<testsuite" in command("def f(task):\n    return 'yes'", "--junit", "/dev/stdout", "--force").stdout


@pytest.mark.parametrize("kind", [asyncio.CancelledError, KeyboardInterrupt, GeneratorExit, BaseException, SystemExit])
def test_anything_raised_stays_with_its_case_and_names_its_line(suite, kind):
    def plain(given):
        raise kind

    async def waiting(given):
        plain(given)

    place = f"{kind.__name__} (test_unruly_code.py, line {plain.__code__.co_firstlineno + 1})"
    for function in (plain, waiting):
        assert workflow.run(suite, assistant=function).cases[0].trace.answer.error == f"it raised {place}"
    case = workflow.run(suite, checks=[plain]).cases[0]
    assert (case.outcome, case.checks[-1].reason) == ("ungraded", f"The check broke: {place}")


def test_a_real_ctrl_c_in_a_check_stops_the_run(suite):
    with pytest.raises(KeyboardInterrupt):
        workflow.run(suite, checks=[lambda answer: signal.raise_signal(signal.SIGINT)])


def spin(answer):
    while True:
        pass


@pytest.mark.parametrize("check", [spin, lambda answer: time.sleep(60)])
def test_an_endless_check_is_stopped_where_no_alarm_can_ring(suite, monkeypatch, check):
    monkeypatch.setattr("workflow.evaluation.own_checks.SECONDS", 0.1)
    with ThreadPoolExecutor(1) as pool:
        in_thread = pool.submit(workflow.run, suite, checks=[check]).result()
    monkeypatch.setattr("workflow.runtime.timelimit._alarm", None)
    for run in (in_thread, workflow.run(suite, checks=[check])):
        assert "was stopped" in run.cases[0].checks[-1].reason


def test_a_check_may_use_an_object_that_is_bound_to_its_thread(suite, monkeypatch):
    monkeypatch.setattr("workflow.runtime.timelimit._alarm", None)
    database = sqlite3.connect(":memory:")
    assert workflow.run(suite, checks=[lambda answer: bool(database.execute("select 1"))]).totals.passed == 1
    database.close()


@pytest.mark.parametrize(("name", "outcome"), [("in.txt", "complete"), ("../out.txt", "ungraded")])
def test_a_check_reads_a_function_s_files_from_the_working_directory_alone(suite, tmp_path, name, outcome):
    write_files(tmp_path, {"work/in.txt": "x", "out.txt": "x"})
    os.chdir("work")
    run = workflow.run(tmp_path / suite, assistant=lambda task: "yes", checks=[lambda answer: bool(answer.read(name))])
    assert run.cases[0].outcome == outcome


SHOP = {
    "shop/Questions.csv": "question,must_say\nOpen?,nine\n",
    "shop/Documents/deep/handbook.md": "We open at nine.",
    "loose/questions.csv": "question,must_say\nOpen?,nine\n",
    "loose/notes.md": "We open at nine.",
    "said/questions.csv": "id,question,must_say\na,Open?,nine\n",
    "said/monday.csv": "id,answer\na,nine\n",
    "more/extra.md": "More.",
    "bot.py": "import helper_of_bot\ndef f(task):\n    return 'nine'",
    "helper_of_bot.py": "",
}


@pytest.mark.parametrize(
    "line",
    [
        "run shop --python bot.py:f -o bot.py",
        "run shop --python bot.py:f -o helper_of_bot.py",
        "run shop --csv shop/Documents/deep/handbook.md",
        "run shop --csv shop/Questions.csv",
        "run shop --csv link.csv",
        "run loose --csv loose/notes.md",
        "run said --csv said/monday.csv",
        "run shop --documents more -o more/extra.md",
        "report r.json#1 -o r.json",
    ],
)
def test_force_destroys_no_input(cli, tmp_path, monkeypatch, line):
    monkeypatch.delitem(sys.modules, "helper_of_bot", raising=False)
    write_files(tmp_path, SHOP)
    os.link("shop/Questions.csv", "link.csv")
    cli("run", "campus", "-o", "r.json")
    target = Path(line.split()[-1])
    before = target.read_bytes()
    assert "never changed" in cli(*line.split(), "--force").err
    assert target.read_bytes() == before


def test_earlier_outputs_in_the_suite_s_folder_are_no_inputs(cli, tmp_path):
    write_files(tmp_path, SHOP)
    for _ in range(2):
        assert cli("run", "shop", "-o", "shop/r.json", "--csv", "shop/r.csv", "--force").status == 0


def refuse_writing(*arguments):
    raise PermissionError(13, "Permission denied")


def test_an_output_that_cannot_be_made_is_refused_before_any_call(cli, server, monkeypatch):
    monkeypatch.setattr(Path, "write_bytes", refuse_writing)
    result = cli("run", "routing", "--endpoint", server.url, "--model", "m", "-o", "r.json")
    assert (result.status, server.requests, "Permission denied" in result.err) == (2, [], True)


def test_a_run_that_cannot_be_written_after_all_is_saved_elsewhere(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    write_files(tmp_path, SUITE | {"bot.py": "import os\ndef f(task):\n    os.rmdir('out')\n    return 'yes'"})
    (tmp_path / "out").mkdir()
    result = cli("run", "q.csv", "--python", "bot.py:f", "-o", "out/r.json", "--csv", "r.csv")
    (kept,) = tmp_path.glob("stagecheck-run-*.json")
    assert (result.status, str(kept) in result.err, Path("r.csv").exists()) == (2, True, True)
    assert workflow.load_run(kept).totals.passed == 1


@pytest.mark.parametrize(("version", "is_usable"), [("v16.20.2", False), ("v22.1.0", True), ("?", False)])
def test_an_old_node_is_not_used_for_the_build(tmp_path, monkeypatch, version, is_usable):
    for name in ("node", "npm"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{version}'")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert has_usable_node() == is_usable
