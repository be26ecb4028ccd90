"""From documents to checked cases, in the page."""

import json

import pytest

from app.core import events
from app.features.generate.state import packs
from tests.support.model_server import Say
from tests.support.page import Tab, scored_by_the_command
from tests.support.writer import documents, reply_to


def pack(tab):
    return packs(tab.state, tab.state.workspace.suite)[0].text


def wish(tab, name, value):
    return tab.do(events.ChangeWishes(tab.state.own_form("generate"), name, value))


def ids(tab):
    return [case.task.id for case in tab.state.workspace.suite.cases]


@pytest.fixture
def writing(tab):
    assert "Write a test set from your 4 documents" in tab.drop(documents()).text
    return wish(tab, "n", "6")


def test_a_reply_is_checked_and_the_rest_is_asked_for_after_a_reload(writing):
    reply = reply_to(pack(writing), lambda number, case: case | {"quotes": ["Not so."]} if number == 0 else case)
    assert "Added 5 cases. Dropped 1: quote not in the documents (1)." in writing.do(events.PasteCases(reply)).text
    tab = writing.reopened()
    assert "1 case is still to be written" in tab.text
    assert "has been read before" in tab.do(events.PasteCases(reply)).text
    assert len(ids(tab.drop({"reply.txt": reply_to(pack(tab))}))) == 6
    assert "still to be written" not in tab.text


def test_each_case_is_kept_edited_or_dropped_beside_its_source(writing, tmp_path):
    reply = reply_to(pack(writing))
    tab = writing.do(events.PasteCases(reply))
    assert '<mark class="quote">The ' in tab.host.regions["main"]
    tab.go("edit=case:0").edit(reference="A fortune").do(
        events.CheckCase("q1", keeps=True), events.CheckCase("q2", keeps=False)
    )
    assert ids(tab.do(events.PasteCases(reply))) == ["q1", "q3", "q4", "q5", "q6"]
    tab.do(events.PasteCases(reply_to(pack(tab))))
    assert (len(set(ids(tab))), tab.state.workspace.suite.cases[0].expected.reference) == (11, ["A fortune"])
    brief = tab.go("view=decide").do(events.DownloadRun("md")).host.downloads[-1].decode()
    assert "A model wrote 11 of the cases, and a person has checked 1 of those." in brief
    assert scored_by_the_command(tab, tmp_path / "here")[0].digest == tab.state.run.digest
    assert len(ids(Tab(tab.loop).drop({"suite.zip": tab.host.downloads[-1]}))) == 11


def test_a_question_with_no_answer_has_the_nearest_passages_beside_it(writing):
    writing.do(
        events.PasteCases(reply_to(pack(writing), lambda number, case: case | {"question": f"Is bell {number} loud?"}))
    )
    assert "The nearest passages" in writing.do(*(events.CheckCase(f"q{n}", keeps=True) for n in range(1, 6))).text
    assert "Check the cases" in writing.go("view=workbench").text


def test_undo_takes_back_the_cases_so_that_the_reply_can_be_read_again(writing):
    reply = reply_to(pack(writing))
    assert ids(writing.do(events.PasteCases(reply), events.Undo())) == []
    assert len(ids(writing.do(events.PasteCases(reply)))) == 6


def test_an_endpoint_writes_them(writing, server):
    server.script = lambda request: Say(reply_to(json.loads(request)["messages"][-1]["content"]))
    assert len(ids(writing.connect(server.url).do(events.WriteWithModel()))) == 6


def test_with_no_model_an_faq_and_a_worksheet_give_cases_and_coverage_is_named(writing):
    assert "No FAQ" in writing.do(events.UseFaq()).text
    writing.drop({"faq.md": "## Open?\n\nAt 9.\n\n## Free?\n\nIt is not."}).do(events.UseFaq())
    assert (ids(writing), "No case is about guide-1.md" in writing.text) == (["q1", "q2"], True)
    sheet = writing.do(events.DownloadWorksheet()).host.downloads[-1].decode()
    assert len(ids(writing.drop({"mine.csv": sheet.replace('"","",', '"Where?","A bench",', 1)}))) == 3
    assert "No case is about 3 documents" in writing.go("view=diagnose").text


def test_bad_input_says_what_to_do(writing):
    assert "There is no case in it" in writing.do(events.PasteCases("Sure!")).text
    assert "This is the pack itself" in writing.do(events.PasteCases(pack(writing))).text
    assert "1 to 2,000" in wish(writing, "n", "0").text
    assert "text for about 48 cases" in wish(writing, "n", "500").text
