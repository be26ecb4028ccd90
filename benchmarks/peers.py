"""The same recorded answers and word checks in Stagecheck, promptfoo, Inspect and pydantic-evals.

Each is a whole process that writes its results to disk. The peers are installed into benchmarks/.peers, for this alone.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import STAGECHECK, Usage, measure, show
from tests.support.builders import write_files
from tests.support.generated import recorded_table

HERE = Path(__file__).resolve().parent
PEERS = HERE / ".peers"
PYTHON, PROMPTFOO = PEERS / "venv/bin/python", PEERS / "promptfoo/node_modules/.bin/promptfoo"
ENVIRONMENT = {
    "PATH": f"{PEERS / 'node/bin'}{os.pathsep}{os.environ['PATH']}",
    **dict.fromkeys(("PROMPTFOO_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_UPDATE", "PROMPTFOO_DISABLE_SHARING"), "1"),
}
# Rounds of each size: the slow peers take minutes at 10,000.
ROUNDS = {9: {"promptfoo": 3, "Inspect": 3}, 10_000: {"promptfoo": 1, "Inspect": 1, "pydantic-evals": 3}}


def _run(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), env=os.environ | ENVIRONMENT, check=True, capture_output=True, text=True
    ).stdout.strip()


def install() -> dict[str, str]:
    """Installs what is missing, and gives each peer's version."""
    if not PYTHON.exists():
        _run(sys.executable, "-m", "venv", PEERS / "venv")
        _run(PYTHON, "-m", "pip", "install", "inspect-ai", "pydantic-evals")
    node = _run("node", "--version") if shutil.which("node", path=ENVIRONMENT["PATH"]) else "v0"
    if tuple(map(int, node[1:].split("."))) < (22, 22):
        if not shutil.which("micromamba"):
            sys.exit("promptfoo needs Node 22.22 or later. Put it, or micromamba, on PATH.")
        _run("micromamba", "create", "-y", "-p", PEERS / "node", "-c", "conda-forge", "nodejs>=22.22")
    if not PROMPTFOO.exists():
        _run("npm", "install", "--prefix", PEERS / "promptfoo", "promptfoo")
    versions = {
        item["name"].replace("_", "-"): item["version"]
        for item in json.loads(_run(PYTHON, "-m", "pip", "list", "--format", "json"))
    }
    promptfoo = json.loads((PEERS / "promptfoo/node_modules/promptfoo/package.json").read_bytes())["version"]
    return {
        "Stagecheck": "",
        "pydantic-evals": versions["pydantic-evals"],
        "promptfoo": promptfoo,
        "Inspect": versions["inspect-ai"],
    }


def graded(tool: str, folder: Path, rounds: int) -> tuple[Usage, int]:
    """What it took, and how many answers passed."""
    if tool == "Stagecheck":
        usage = measure(
            [STAGECHECK, "run", "questions.jsonl", "--answers", "answers.jsonl", "-o", "run.json", "--force"],
            folder,
            rounds,
        )
        return usage, json.loads((folder / "run.json").read_bytes())["totals"]["passed"]
    if tool == "promptfoo":
        command = [
            PROMPTFOO,
            "eval",
            "-c",
            "promptfoo.json",
            "-o",
            "out.json",
            "--no-table",
            "--no-progress-bar",
            "--no-cache",
        ]
        usage = measure(command, folder, rounds, (0, 100), ENVIRONMENT | {"PROMPTFOO_CONFIG_DIR": str(folder / "home")})
        return usage, json.loads((folder / "out.json").read_bytes())["results"]["stats"]["successes"]
    script = HERE / "peer_tasks" / ("inspect_task.py" if tool == "Inspect" else "pydantic_task.py")
    return measure([PYTHON, script], folder, rounds), int((folder / "passed.txt").read_text())


def race(size: int, versions: dict[str, str], folder: Path) -> None:
    questions, answers = recorded_table(size)
    both = [question | answer for question, answer in zip(questions, answers, strict=True)]
    tests = [
        {
            "vars": {"question": row["question"], "answer": row["answer"]},
            "assert": [
                {"type": "icontains", "value": row["must_say"]},
                {"type": "not-icontains", "value": row["must_not_say"]},
            ],
        }
        for row in both
    ]
    config = {"prompts": ["{{answer}}"], "providers": ["echo"], "tests": tests}
    write_files(
        folder, {"questions.jsonl": questions, "answers.jsonl": answers, "both.jsonl": both, "promptfoo.json": config}
    )
    results = {tool: graded(tool, folder, ROUNDS[size].get(tool, 7)) for tool in versions}
    if len({passed for _, passed in results.values()}) > 1:
        sys.exit(f"The tools disagree about which answers pass, so their times cannot be compared: {results}")
    ours = results["Stagecheck"][0].seconds
    rows = [
        [
            f"{tool} {versions[tool]}",
            f"{usage.seconds:.2f} s",
            f"{usage.megabytes:.0f} MB",
            f"{usage.seconds / ours:.1f}×",
        ]
        for tool, (usage, _) in results.items()
    ]
    show(f"{size:,} answers, two checks each", rows)


def main() -> None:
    versions = install()
    for size in map(int, sys.argv[1:] or ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            race(size, versions, Path(folder))


if __name__ == "__main__":
    main()
