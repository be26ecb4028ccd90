"""The manual's examples run, its links lead somewhere, and its schemas fit what is written."""

import doctest
import json
import re
import shlex
import shutil
import subprocess
import sys

import jsonschema
import pytest

from tests.support.builders import CASES, ROOT, write_files
from tests.support.schemas import schemas
from workflow.cli import COMMANDS
from workflow.validation import limits

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- (?:file: )?(\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)


@pytest.fixture
def serve():
    """Starts an example's server on a free port, and gives the address in the manual and the real one."""
    started = []

    def start(command):
        _, *words = shlex.split(re.sub(r"--port \d+", "--port 0", command))
        started.append(subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True))
        return f"http://127.0.0.1:{re.search('--port ([0-9]+)', command)[1]}/", started[-1].stdout.readline().strip()

    yield start
    for process in started:
        process.terminate()
        process.communicate()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(console|pycon)", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, cli, tmp_path, serve):
    addresses, session = {}, {}
    shutil.copytree(ROOT / "docs/examples", tmp_path / "examples")
    for file, language, body in BLOCK.findall(page.read_text("utf-8")):
        if file == "serves":
            addresses.update([serve(body)])
        elif file:
            write_files(tmp_path, {file: body})
        elif language == "python":
            exec(body, names := {})
            for test in (value for name, value in names.items() if name.startswith("test_")):
                test()
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(body, session, page.name, None, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            session = example.globs
        elif body.startswith("$ pytest"):
            command, *shown = body.splitlines()
            done = subprocess.run([sys.executable, "-m", *shlex.split(command)[1:]], capture_output=True, text=True)
            assert [line for line in shown if line not in done.stdout] == [], done.stdout
        elif language == "console":
            for command, *shown in (
                part.splitlines() for part in re.split(r"^\$ stagecheck ", body, flags=re.MULTILINE)[1:]
            ):
                result = cli(*(addresses.get(word, word) for word in shlex.split(command)))
                absent = [line for line in shown if line not in result.out]
                assert (result.status, absent) == (int("GATE: HOLD" in shown), []), result


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target in re.findall(r"\]\(([^):]+)\)", page.read_text("utf-8")):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        if anchor:
            assert anchor in [
                title.lower().replace(" ", "-")
                for title in re.findall("^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            ], target


def test_every_command_and_limit_is_in_the_manual():
    commands, formats = ((ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "formats.md"))
    assert [name for name in COMMANDS if f"`{name}" not in commands] == []
    stated = [f"{size // limits.MEGABYTE} MB" for size in (limits.FILE_BYTES, limits.UNPACKED_BYTES)]
    stated += [
        f"{limits.ROWS:,} rows",
        f"{limits.COLUMNS:,} columns",
        f"{limits.NESTING} levels",
        f"{limits.CELL_CHARS:,} characters",
    ]
    assert [limit for limit in stated if limit not in formats] == []


def test_the_published_schemas_are_current_and_fit():
    published = {
        path.name.partition(".")[0]: json.loads(path.read_bytes()) for path in (ROOT / "docs/schemas").iterdir()
    }
    assert published == schemas(), "run `python -m tests.support.schemas`"
    export = json.loads((ROOT / "tests/samples/format-1/export.json").read_bytes())
    jsonschema.validate(export, published["export"])
    for path in CASES.glob("*/suite.json"):
        jsonschema.validate(json.loads(path.read_bytes()), published["suite"])
    for name in ("documents", "tasks", "expected"):
        for line in (CASES / f"campus/{name}.jsonl").read_text("utf-8").splitlines():
            jsonschema.validate(json.loads(line), published[name])
    validator = jsonschema.Draft202012Validator(published["run"])
    assert validator.is_valid(export["runs"][0]) and not validator.is_valid(export["runs"][0] | {"totals": {}})
