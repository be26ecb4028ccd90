"""The whole loop: CI holds, a person looks and decides, CI takes the decisions, and the history shows when it began."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader
from ruamel.yaml import YAML

from tests.browser.test_whole_jobs import follow, look
from tests.support.builders import CASES, ROOT, write_files
from workflow import history, load_run, report, run

JOB = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/guide-ci.md").read_text("utf-8"), re.DOTALL)[1]
QUESTIONS = "id,topic,question,must_say\n" + "".join(
    f"q{n},{'hours' if n < 15 else 'prices'},Question {n}?,yes\n" for n in range(30)
)
BOT = "def answer(task):\n    return {'answer': %r.get(task['id'], 'Yes.'), 'latency_ms': %d}"
# Stands in for GitHub's command: the last job that passed, and its files.
GH = """#!/bin/sh
if [ "$2" = list ]; then cat "$JOBS/last" 2>/dev/null || true; else cp -r "$JOBS/$3" "$7"; fi
"""


def ci(folder, number):
    """Runs the manual's steps in a fresh copy of the repository. Gives whether the job passed, and its summary."""
    work, jobs = shutil.copytree(folder / "repository", folder / f"work-{number}"), folder / "jobs"
    summary = write_files(work, {"summary": ""}) / "summary"
    path = os.pathsep.join([str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    names = {"PATH": path, "JOBS": jobs, "GITHUB_RUN_NUMBER": number, "GITHUB_STEP_SUMMARY": summary}
    steps = [
        step["run"]
        for step in YAML(typ="safe").load(JOB)["jobs"]["assistant"]["steps"]
        if "name" in step and "run" in step
    ]
    environment = os.environ | {name: str(value) for name, value in names.items()}
    statuses = [
        subprocess.run(["bash", "-e", "-c", step], cwd=work, env=environment, check=False).returncode for step in steps
    ]
    assert statuses[:-1] == [0] * (len(steps) - 1)
    write_files(jobs / str(number), {name: (work / name).read_bytes() for name in ("run.json", "junit.xml")})
    if statuses[-1] == 0:
        (jobs / "last").write_text(str(number))
    return statuses[-1] == 0, summary.read_text("utf-8")


@pytest.fixture
def view():
    started = []

    def start(*places):
        command = [sys.executable, "-m", "workflow", "view", *map(str, places), "--port", "0", "--no-open"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return started[-1].stdout.readline().strip()

    yield start
    for process in started:
        process.terminate()
        process.communicate()


def test_the_whole_loop(tmp_path, open_tab, view):
    repository = write_files(tmp_path / "repository", {"evals/questions.csv": QUESTIONS, "bot.py": BOT % ({}, 400)})
    (write_files(tmp_path / "bin", {"gh": GH}) / "gh").chmod(0o755)
    assert [ci(tmp_path, number)[0] for number in (1, 2)] == [True, True]

    write_files(repository, {"bot.py": BOT % ({"q4": "Certainly.", "q20": "No."}, 800)})
    passed, summary = ci(tmp_path, 3)
    assert not passed
    for part in ("HOLD: regressions", "broke: q4, q20", "rose from 400 ms to 800 ms"):
        assert part in summary

    url = view(tmp_path / "jobs")
    open_tab.allowed.append(url.partition("#")[0])
    bench = open_tab(url=url).shows("28 of 30", "#score").shows("q4: Question 4?", "#trace").has_frozen(0)
    look(bench, "viewed")
    follow(bench, "Overrule").press("Pass").set("Queue", "failed").shows("q20", "#review-case")
    bench.set("Tag", "wrong price").reload().press("Fail")
    bench.shows("wrong price (1)", "#tagged").shows("The score is now 29 of 30")
    look(bench, "tagged")
    write_files(repository, {"decisions.csv": bench.download("Download the decisions")})
    look(bench.view("compare").shows("0 fixed and 1 broken, of 15"), "against")

    passed, summary = ci(tmp_path, 4)
    assert (passed, "broke: q20." in summary, "wrong price (1)" in summary) == (False, True, True)
    assert [(case.id, case.first_failed) for case in history(tmp_path / "jobs").cases] == [("q20", "3")]
    look(bench.view("history").shows("Failing now"), "history")
    follow(bench, "1").shows("30 of 30", "#score")

    write_files(repository, {"bot.py": BOT % ({"q4": "Certainly."}, 400)})
    assert ci(tmp_path, 5)[0]
    assert load_run(tmp_path / "jobs/5/run.json").score == "30 of 30"


def test_view_serves_its_runs_and_the_site_alone_and_to_this_machine_s_own_name(tmp_path, view, context):
    write_files(tmp_path, {"run.json": run("campus").to_json(), "secret.txt": "no"})
    site, _, fragment = view(tmp_path).partition("#")
    served = f"{site}runs/{re.search('run=([^&]+)', fragment)[1]}.json"
    assert context.request.get(served).json()["totals"]["passed"] == 7
    assert [context.request.get(site + path).status for path in ("secret.txt", "runs/secret.txt", "run.json")] == [
        404
    ] * 3
    assert context.request.get(served, headers={"Host": "example.com:80"}).status == 404


def test_more_runs_than_slots_open_as_a_history_with_the_damaged_one_named(bench):
    runs = {f"day {k}.json": run("campus", k=k).to_json() for k in range(1, 9)}
    bench.drop({"cut.json": runs["day 1.json"][:500]} | runs).shows("8 runs").shows("Skipped: cut.json")
    follow(bench, "day 2").shows("7 of 9", "#score").has_frozen(0).reload().shows("7 of 9", "#score").shows("day 2")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_job_passes_actionlint():
    assert subprocess.run(["actionlint", "-"], input=JOB, text=True, check=False).returncode == 0


def briefs(folder):
    rows = [
        {
            "question": f"What does the policy say about item {n}? " * 4,
            "must_say": "yes",
            "topic": f"Topic number {n % 9}",
        }
        | {
            "answer": "A long answer that goes on. " * 30 + ("no" if n % 7 == day else "yes"),
            "contexts": ["yes" * (n % 2) + "."],
        }
        | {"latency_ms": 300 * day + n, "tokens_in": 900, "tokens_out": 120}
        for day in (1, 2)
        for n in range(200)
    ]
    old, new = (
        run(write_files(folder / name, {"questions.jsonl": own}))
        for name, own in (("old", rows[:200]), ("new", rows[200:]))
    )
    yield "large", report(new, baseline=old, prices=CASES / "bookshop/prices.csv", per_day=500)
    yield "campus", report(run("campus", tools=True, enforce=False), baseline=run("campus"))
    yield "agent", report(run("agent"), baseline=run("agent", answers="answers-after.jsonl"))
    yield "helpdesk", report(run("helpdesk"))


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_brief_prints_on_one_page(context, tmp_path, paper):
    page = context.new_page()
    for name, brief in briefs(tmp_path):
        page.set_content(brief)
        printed = page.pdf(format=paper)
        if folder := os.environ.get("STAGECHECK_SCREENSHOTS"):
            Path(folder, f"brief-{name}.pdf").write_bytes(printed)
        assert len(PdfReader(io.BytesIO(printed)).pages) == 1, name
        assert brief.count("Not recorded") == 1
