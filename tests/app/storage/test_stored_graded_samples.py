"""What d9d8d3c stored opens whole: a conversation, the verdicts of the local model and of a judge, and a review."""

import json

import msgspec

from tests.support.builders import ROOT
from tests.support.page import Tab
from workflow.runs.storage import open_runs

SAMPLES = ROOT / "tests/samples/d9d8d3c"


def assert_whole(run):
    assert run.score == "4 of 5"
    assert run.case("days").conversation == run.case("refund").conversation is not None
    assert [(verdict.status, verdict.grader) for verdict in run.case("policy").checks] == [("pass", "local")]
    assert [(verdict.status, verdict.judge) for verdict in run.case("tone").checks] == [("pass", "scripted-judge")]
    [review] = run.case("cost").checks
    assert (review.note, review.tag) == ("Took the express price.", "wrong figure")


def test_the_export():
    stored = json.loads((SAMPLES / "export.json").read_bytes())
    opened = open_runs(SAMPLES / "export.json")
    assert [json.loads(each.run.to_json()) for each in opened] == stored["runs"]
    assert_whole(opened[-1].run)


def test_the_browser_s_storage(tab):
    opened = Tab(tab.loop, "", msgspec.msgpack.decode((SAMPLES / "browser-storage.msgpack").read_bytes()))
    assert_whole(opened.state.run)
    assert len(opened.state.shelf.runs) == 2


def test_the_download(tab):
    assert_whole(tab.drop({"suite.zip": (SAMPLES / "suite.zip").read_bytes()}).state.run)
