"""What was stored with sets of answers, conversations, groups, tags and undo opens whole."""

import json

import msgspec

from app.core import events
from tests.support.builders import ROOT
from tests.support.page import Tab
from workflow import run
from workflow.runs.storage import open_runs

SAMPLES = ROOT / "tests/samples/format-1-extended"


def assert_whole(tab):
    [verdict] = tab.state.run.case("6").checks
    assert (tab.score, len(tab.state.workspace.sets)) == ("7 of 8", 2)
    assert (verdict.note, verdict.tag) == ("Took the first figure.", "wrong figure")
    assert "Fix the prompt next." in tab.go("view=decide").text


def test_the_export():
    stored = json.loads((SAMPLES / "export.json").read_bytes())
    opened = open_runs(SAMPLES / "export.json")
    assert [json.loads(own.run.to_json()) for own in opened] == stored["runs"]
    assert opened[1].notes.remarks == "Fix the prompt next."


def test_the_browser_s_storage(tab):
    opened = Tab(tab.loop, "", msgspec.msgpack.decode((SAMPLES / "browser-storage.msgpack").read_bytes()))
    assert_whole(opened)
    assert [own.score for own in opened.state.shelf.runs.values()] == ["5 of 8", "7 of 8"]
    assert len(opened.do(events.Undo()).state.shelf.runs) == 1


def test_the_download(tab):
    assert run(SAMPLES / "suite.zip").score == "7 of 8"
    assert_whole(tab.drop({"suite.zip": (SAMPLES / "suite.zip").read_bytes()}))
