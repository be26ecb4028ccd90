"""The terminal says what matters once, and warns only of what the user can mend."""

import pytest

from workflow.suite.built_in import built_in_names


def test_explain_shows_one_crash_once_with_its_error(cli, tmp_path):
    (tmp_path / "q.csv").write_text("id,question,must_say\na,Open?,yes\nb,Free?,no\n")
    (tmp_path / "bot.py").write_text("def answer(task):\n    raise KeyError('NO_KEY')\n")
    out = cli("explain", str(tmp_path / "q.csv"), "--python", f"{tmp_path / 'bot.py'}:answer").out
    assert out.startswith("FAIL a, b\n")
    assert out.count("KeyError: 'NO_KEY' (bot.py, line 2)") == 1


@pytest.mark.parametrize("name", built_in_names())
def test_a_built_in_suite_runs_without_a_warning(cli, name):
    assert "warning" not in cli("run", name).err
