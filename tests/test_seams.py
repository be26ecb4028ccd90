"""What will grow has one place to grow in. Each test changes a copy of the source there, and nowhere else."""

import inspect
import json
import shutil
import subprocess
import sys
import textwrap

import msgspec
import pytest

import workflow
from app.core import events
from tests.support.builders import ROOT, problems_of, write_files
from workflow.runs.run import Run

SAMPLES = ROOT / "tests/samples/format-1"
OPEN_A_TAB = """
import asyncio
from app.core import events
from tests.support.page import Tab
tab = Tab(asyncio.new_event_loop())
"""


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        for part in ("workflow", "app", "cases", "tests/support"):
            shutil.copytree(ROOT / part, folder / part)
        (folder / "tests/__init__.py").touch()

    def add_after(self, file, marker, text):
        source = (self.folder / file).read_text("utf-8")
        assert source.count(marker) == 1
        (self.folder / file).write_text(source.replace(marker, marker + text), "utf-8")

    def python(self, *arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=self.folder, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def command(self, *arguments):
        return json.loads(self.python("-m", "workflow", *map(str, arguments), "--json"))

    def script(self, *parts):
        return self.python("-X", "utf8", "-c", "\n".join(map(textwrap.dedent, parts)))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


WORD_COUNT = """
from workflow.checks.check import Check
from workflow.matching.decision import Decision
from workflow.checks.check import COUNT

def _is_brief(submission, most):
    words = len(submission.text.split())
    return Decision(words <= most, f"It has {words} words.")

MAX_WORDS = Check(column="max_words", aliases="word_limit", reader=COUNT, label="Most words", decide=_is_brief)
"""


def test_a_check_is_one_file_and_its_line_in_the_list(checkout):
    table = "question,Word limit,answer\nQ,2,one two\nR,2,one two three\n"
    write_files(checkout.folder, {"workflow/checks/word_count.py": WORD_COUNT, "q.csv": table})
    checkout.add_after("workflow/checks/__init__.py", "unanswerable\n", "from workflow.checks import word_count\n")
    checkout.add_after("workflow/checks/__init__.py", "judged.RUBRIC,\n", "    word_count.MAX_WORDS,\n")

    made = checkout.command("run", "q.csv", "-o", "run.json")
    assert [case["outcome"] for case in made["cases"]] == ["complete", "failed"]
    assert made["cases"][1]["checks"][0]["reason"] == "It has 3 words."
    assert checkout.command("compare", "run.json", "run.json")["fixed"] == []
    assert checkout.command("run", "campus")["digest"] == workflow.run("campus").digest
    checkout.script(
        OPEN_A_TAB,
        """
        from tests.support.schemas import schemas
        assert "max_words" in schemas()["questions"]["$defs"]["QuestionRow"]["properties"]
        tab.drop({"q.csv": open("q.csv").read()}).open_form("case", 1)
        assert "Most words" in tab.text
        tab.do(events.ReadAgain("q.csv"))
        assert '<option value="max_words" selected>' in tab.host.regions["main"]
        assert tab.do(events.DiscardFiles()).edit(max_words="3").score == "2 of 2"
        """,
    )


LAST_FIRST = """
class LastFirst:
    unit = 1

    def __init__(self, corpus):
        self._size = len(corpus.documents)

    def prepare(self):
        yield from ()

    def scores(self, question, scope):
        return {position: position + 1 for position in (range(self._size) if scope is None else scope)}

    def shares(self, question):
        return {}
"""


def test_a_retriever_is_one_file_and_its_line_in_the_list(checkout):
    registry = "workflow/retrieval/__init__.py"
    documents = [
        {"id": "a", "text": "Ferry pier times.", "facts": {"x": "8"}},
        {"id": "b", "text": "Boats.", "facts": {"x": "9"}},
    ]
    files = {
        "workflow/retrieval/last_first.py": LAST_FIRST,
        "s/documents.jsonl": documents,
        "s/questions.jsonl": [{"question": "Ferry pier times?", "asks": ["x"], "answers": {"x": "9"}}],
    }
    write_files(checkout.folder, files)
    checkout.add_after(registry, "import Retriever\n", "from workflow.retrieval.last_first import LastFirst\n")
    checkout.add_after(registry, '"bm25": BM25,\n', '    "last": LastFirst,\n')

    assert checkout.command("run", "s", "--retriever", "last", "--k", 1)["totals"]["passed"] == 1
    assert checkout.command("explain", "s", "--k", 1)["cases"][0]["repairs"] == [{"retriever": "last"}]
    for case in checkout.command("explain", "campus", "--k", 1)["cases"]:
        repairs = [json.dumps(repair, sort_keys=True) for repair in case["repairs"]]
        assert len(set(repairs)) == len(repairs)
    assert {point["settings"]["retriever"] for point in checkout.command("sweep", "s")["points"]} >= {"last", "bm25"}
    checkout.script(OPEN_A_TAB, 'assert tab.go("retriever=last&case=trip").state.run.settings.retriever == "last"')


def test_a_setting_is_one_field(checkout):
    field = '    patience: Annotated[int, About("Patience", most=9)] = 3\n'
    checkout.add_after("workflow/pipeline/settings.py", "always_written(())\n", field)
    assert checkout.command("run", "campus", "--patience", 5)["settings"]["patience"] == 5
    checkout.script(
        OPEN_A_TAB,
        """
        import workflow
        tab.do(events.ChangeSetting("patience", "5"))
        assert "Patience" in tab.text and tab.host.url == "patience=5"
        assert tab.state.run.digest == workflow.run("campus", patience=5).digest != workflow.run("campus").digest
        """,
    )


@pytest.mark.parametrize("default", ["0", "always_written(0)"])
def test_a_new_field_breaks_no_stored_run(checkout, default):
    setting = f'    patience: Annotated[int, About("Patience")] = {default}\n'
    checkout.add_after("workflow/pipeline/settings.py", "always_written(())\n", setting)
    checkout.add_after(
        "workflow/suite/policy.py", "baseline: bool = always_written(False)\n", f"    max_flaky: int = {default}\n"
    )
    printed = checkout.script(
        OPEN_A_TAB,
        f"""
        import json, msgspec
        from workflow.runs.storage import open_runs
        from workflow.runs.storage import export_runs, read_runs

        opened = open_runs({str(SAMPLES / "export.json")!r})
        assert read_runs("again", export_runs(opened)) == opened
        store = msgspec.msgpack.decode(open({str(SAMPLES / "browser-storage.msgpack")!r}, "rb").read())
        assert [slot.run.name for slot in Tab(tab.loop, "", store).state.shelf.slots] == ["Baseline"]
        print(export_runs(opened).decode())
        """,
    )
    stored, reopened = json.loads((SAMPLES / "export.json").read_bytes()), json.loads(printed)
    assert [run["cases"] for run in reopened["runs"]] == [run["cases"] for run in stored["runs"]]
    if default == "0":
        assert reopened == stored


def stored_records(kind, found):
    if isinstance(kind, msgspec.inspect.StructType) and kind.cls not in found:
        found.add(kind.cls)
        inner = [field.type for field in kind.fields]
    else:
        inner = [*getattr(kind, "types", ()), getattr(kind, "item_type", None), getattr(kind, "value_type", None)]
    for part in filter(None, inner):
        stored_records(part, found)
    return found


def test_every_record_in_the_digest_leaves_a_new_default_out_of_json():
    records = stored_records(msgspec.inspect.type_info(Run), set())
    assert len(records) > 30
    outside_the_digest = {"Spending", "Meaning", "RunMeaning", "ReferencePoint", "Claim"}
    assert {record.__name__ for record in records if not record.__struct_config__.omit_defaults} == outside_the_digest


@pytest.mark.parametrize(("name", "value"), [("trials", 1001), ("trials", 0), ("concurrency", 257), ("timeout", 0)])
def test_the_command_the_api_and_the_page_share_their_limits(cli, tab, name, value):
    [problem] = problems_of(workflow.run, "routing", assistant=str, **{name: value})
    hint = problem[problem.index("Use a") :]
    assert hint in cli("run", "routing", f"--{name}", value).err
    tab.go("suite=routing&candidate=python").do(
        events.Remember("code", fields={name: str(value)}), events.RunFunction()
    )
    assert hint in tab.text


def test_the_api_takes_every_flag_that_shapes_a_run(cli):
    flags = {word.strip("[],")[2:].replace("-", "_") for word in cli("run", "--help").out.split() if word[:3] == "[--"}
    about_output = {"json", "force", "csv", "junit", "details"}
    other_names = {"param": "params", "map": "columns", "sheet": "sheets", "python": "assistant", "no_cache": "cache"}
    keywords = inspect.signature(workflow.run).parameters
    assert {other_names.get(flag, flag) for flag in flags - about_output} == keywords.keys() - {"suite"}
    with pytest.raises(TypeError):
        workflow.run("campus", tool=True)
