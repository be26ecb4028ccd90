"""A user's own module named `workflow`."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.builders import write_files

OWN = "def run(question):\n    return 'mine'\n"
BOTS = {
    "from workflow import run\ndef answer(task):\n    return run(task.question)": {"workflow.py": OWN},
    "def answer(task):\n    import workflow\n    return workflow.run(task.question)": {"workflow.py": OWN},
    "from helper import answer": {"workflow.py": OWN, "helper.py": "from workflow import run as answer"},
    "import workflow.text\nanswer = workflow.text.run": {"workflow/__init__.py": "", "workflow/text.py": OWN},
}


def call(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("bot", BOTS)
def test_the_command_works_beside_it(tmp_path, bot):
    write_files(tmp_path, {"bot.py": bot, "q.csv": "question,must_say\nWhose?,mine\n", **BOTS[bot]})
    done = call(tmp_path, Path(sys.executable).with_name("stagecheck"), "run", "q.csv", "--python", "bot.py:answer")
    assert "Score: 1 of 1" in done.stdout, done


@pytest.mark.parametrize("first", ["", "import workflow; "])
def test_in_python_the_clash_is_named(tmp_path, first):
    write_files(tmp_path, {"workflow.py": OWN})
    done = call(tmp_path, sys.executable, "-c", f"{first}import stagecheck; stagecheck.run('campus')")
    assert "workflow.py hides Stagecheck's engine" in done.stderr


def test_the_command_starts_where_theirs_is_first_on_the_path(tmp_path):
    write_files(tmp_path, {"workflow.py": OWN})
    assert "Score: 7 of 9" in call(tmp_path, sys.executable, "-m", "stagecheck", "run", "campus").stdout
