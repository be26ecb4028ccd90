import subprocess
import sys

import pytest

from tests.support.builders import DATA
from workflow.formats.decoding import decode

TEXT = "question,reference\nOù est le café le moins cher ?,À côté de l’hôtel : un crème coûte 2 €\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    warnings = []
    assert decode("q.csv", TEXT.replace("\n", "\r\n").encode(encoding), warnings) == TEXT
    assert len(warnings) == (encoding == "cp1252")


def test_an_accent_at_the_end_of_a_long_file_is_seen():
    text = "question,reference\n" + "What is it?,Nothing\n" * 20_000 + "Where is it?,Zürich\n"
    assert decode("q.csv", text.encode()) == text


def test_another_alphabet_is_read_and_the_guess_is_named():
    warnings = []
    assert "Łódź" in decode("polish.csv", (DATA / "polish.csv").read_bytes(), warnings)
    assert "1250, which is a guess" in warnings[0]


def test_a_built_in_suite_needs_no_guess():
    script = "import sys, workflow; workflow.run('campus'); assert 'chardet' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
