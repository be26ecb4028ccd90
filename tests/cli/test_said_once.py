"""The terminal says what matters once, and warns only of what the user can mend."""

import os
import pty
import re
import subprocess
import sys

import pytest

from tests.support.builders import ROOT
from workflow.suite.built_in import built_in_names


def test_explain_shows_one_crash_once_with_its_error(cli, tmp_path):
    (tmp_path / "q.csv").write_text("id,question,must_say\na,Open?,yes\nb,Free?,no\n")
    (tmp_path / "bot.py").write_text("def answer(task):\n    raise KeyError('NO_KEY')\n")
    out = cli("explain", str(tmp_path / "q.csv"), "--python", f"{tmp_path / 'bot.py'}:answer").out
    assert out.startswith("FAIL a, b: ")
    assert out.count("KeyError: 'NO_KEY' (bot.py, line 2)") == 1


@pytest.mark.parametrize("name", built_in_names())
def test_a_built_in_suite_runs_without_a_warning(cli, name):
    assert "warning" not in cli("run", name).err


@pytest.mark.parametrize("name", ["campus", "agent", "bookshop", "helpdesk", "tickets"])
def test_at_most_five_lines_follow_the_failures_and_the_last_is_the_next_step(cli, name):
    out = cli("run", name).out
    closing = out.rpartition("\n\n")[2].splitlines()
    assert (len(closing) <= 5, closing[-1][:5], "unknown" in out) == (True, "Next:", False)
    assert "digest" in cli("run", name, "--details").out


def test_a_failure_shows_its_question_what_was_expected_and_its_answer(cli):
    assert (
        "FAIL 5: It does not say “14”.\n"
        "  question  How long do I get to bring back a new book?\n"
        "  expected  14\n"
        "  answer    You can bring it back within 140 days.\n"
    ) in cli("run", "bookshop").out


def test_one_error_in_thirty_cases_is_shown_once_and_each_keeps_its_line(cli, tmp_path):
    (tmp_path / "q.csv").write_text("question,must_say\n" + "".join(f"Q{number}?,yes\n" for number in range(30)))
    (tmp_path / "bot.py").write_text("def answer(task):\n    raise KeyError('NO_KEY')\n")
    out = cli("run", "q.csv", "--python", "bot.py:answer").out
    assert (out.count("NO_KEY"), len(re.findall(r"^FAIL \d+: ", out, re.MULTILINE))) == (1, 30)


def test_a_regression_shows_both_answers_and_whether_it_is_real(cli):
    cli("run", "agent", "--answers", "answers-after.jsonl", "-o", "a.json")
    cli("run", "agent", "-o", "b.json")
    out = cli("compare", "a.json", "b.json").out
    assert re.search(r"BROKE outage: .*\n  question .*\n  expected .*\n  before .*\n  now ", out)
    assert "Looks worse: 3 cases broken." in out
    assert "Is the loss real? Too few cases to tell" in out


def test_a_terminal_gets_colour_and_a_pipe_does_not_even_import_rich(tmp_path):
    (tmp_path / "q.csv").write_text("question,must_say,answer\n[bold]Open?,yes,[red]No\n")
    code = "import sys; from workflow.cli import main; main(['run', 'q.csv']); print('rich' in sys.modules)"
    ours, theirs = pty.openpty()
    environment = {"PYTHONPATH": str(ROOT), "TERM": "xterm", "PYTHONUTF8": "1"}
    subprocess.run([sys.executable, "-c", code], stdout=theirs, cwd=tmp_path, env=environment, check=True)
    on_terminal = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert ("\x1b[1;31mFAIL 1:" in on_terminal, "[red]No" in on_terminal) == (True, True)
    piped = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert ("\x1b" in piped, piped.split()[-1]) == (False, "False")
