"""Whatever is dropped or edited, the rest of the suite stays in view."""

import pytest

from app.core import events
from app.features.results.state import listed
from tests.support.builders import pdf, workbook
from tests.support.page import Tab, scored_by_the_command
from workflow import run
from workflow.workspace.source import Source

SHEET = "Question,Ideal answer,Bot answer\nOpen?,nine,At nine\nShut?,five,At six\nWhere?,Leeds,In Leeds\n"
CITING = {"q.csv": "question,must_say,sources\nFerry leaves?,9,a.md\nBus leaves?,8,b.md\n"}
DOCUMENTS = {"a.md": "The ferry leaves at 9.", "b.md": "The bus leaves at 8."}


@pytest.mark.parametrize(
    ("name", "content"),
    [("scan.pdf", pdf([])), ("a.pdf", b"%PDF broken"), ("old.doc", b"\xd0\xcf"), ("a.md", ""), ("q.csv", b"PK\x03\x04")]
    + [(name, b"\x89\x00") for name in ("photo.png", "slides.pptx")],
)
def test_a_file_that_cannot_be_used_is_named_and_nothing_is_stored(tab, name, content):
    stored = dict(tab.drop(CITING | DOCUMENTS).host.store)
    assert name in tab.drop({name: content}).host.regions["notice"]
    assert tab.host.store == stored
    assert tab.score == "2 of 2"


def test_the_good_files_of_a_drop_are_taken_without_the_bad(tab):
    assert tab.drop(CITING | DOCUMENTS | {"scan.pdf": pdf([])}).score == "2 of 2"
    assert "scan.pdf" in tab.host.regions["notice"]


def test_a_suite_that_an_earlier_version_locked_can_be_freed(tab):
    files = {"q.csv": SHEET.encode(), "documents/a.pdf": b"%PDF broken", "suite.json": b"{"}
    tab.loop.run_until_complete(tab.app._context.records.save_suite("old", Source("q", files, {"q.csv": "questions"})))
    assert "Remove suite.json" in tab.go("suite=old&view=suite").host.regions["main"]
    assert tab.do(events.RemoveFile("suite.json")).score == "2 of 3"
    assert "Not read: documents/a.pdf" in tab.text


def test_cases_of_a_sheet_are_added_removed_and_reworded_with_their_answers(tab, tmp_path):
    tab.drop({"sheet.csv": SHEET}).drop({"notes.md": "We open at ten."})
    assert tab.open_form("case", 0).edit(note="Checked.").score == "2 of 3"
    assert tab.edit(question="When do you open?", id="hours").score == "2 of 3"
    assert tab.open_form("case", 1).do(events.RemoveRow()).score == "2 of 2"
    assert tab.open_form("case").edit(question="Parking?").reopened().score == "2 of 3"
    assert set(tab.errors) == {"must_say", "recorded.answer"}
    assert tab.edit(must_say="free", answer="It is free.").score == "3 of 3"
    assert "1 answer typed in the page" in tab.go("view=workbench").text
    assert scored_by_the_command(tab, tmp_path / "here")[0].score == run(tmp_path / "here/sheet.zip").score == "3 of 3"


def test_a_case_whose_document_is_gone_is_flagged_until_either_is_mended(tab):
    tab.drop(CITING | DOCUMENTS).do(events.RemoveFile("documents/b.md"))
    assert (tab.score, tab.state.run.cases[1].is_flagged) == ("1 of 2", True)
    assert (
        "there is no document “b.md”" in tab.open_form("case", 0).edit(note="x").open_form("case", 1).errors["sources"]
    )
    assert tab.drop({"b.md": DOCUMENTS["b.md"]}).score == "2 of 2"


FAULTY = {
    "blank check": ("2,Shut?,,,At 5", {"must_say": "5"}),
    "blank question": ("2,,5,,At 5", {"question": "Shut?"}),
    "bad cell": ("2,Shut?,5,many,At 5", {"max_chars": "50"}),
    "repeated id": ("1,Shut?,5,,At 5", {"id": "2"}),
    "too many cells": ("2,Shut?,5,,At 5,or so", {"is_right": "true"}),
}


@pytest.mark.parametrize("fault", FAULTY)
def test_a_faulty_row_counts_stays_flagged_through_other_edits_and_is_mended_in_place(tab, tmp_path, fault):
    row, hint = FAULTY[fault]
    tab.drop({"q.csv": f"id,question,must_say,max_chars,answer\n1,Open?,9,,At 9\n{row}\n3,Where?,Hull,,Hull\n"})
    assert (tab.score, listed(tab.state, tab.state.run)[0].is_flagged) == ("2 of 3", True)
    assert tab.open_form("case", 0).edit(note="Fine.").score == "2 of 3"
    assert scored_by_the_command(tab, tmp_path / "here")[0].score == "2 of 3"
    assert tab.go("view=workbench").go("edit=case:1").edit(**hint).score == "3 of 3"


def test_a_workbook_s_error_cell_never_becomes_a_check_or_an_answer(tab):
    rows = [["question", "must_not_say", "answer"], ["A?", "no", "yes"], ["B?", "#REF!", "yes"], ["C?", "no", "#N/A"]]
    tab.drop({"q.xlsx": workbook({"Cases": [*rows, ["D?", "no", "yes"]]})})
    assert tab.open_form("case", 0).edit(note="Fine.").score == "2 of 4"
    assert tab.open_form("case", 1).edit(note="Later.").score == "2 of 4"
    assert tab.edit(must_not_say="no").open_form("case", 2).edit(answer="yes").score == "4 of 4"


def test_a_line_that_is_no_json_stays_in_the_denominator(tab):
    good = '{"question": "%s?", "must_say": "a", "answer": "a"}\n'
    assert tab.drop({"q.jsonl": good % "A" + '{"question": "B\n' + good % "C"}).score == "2 of 3"


def test_answers_join_the_open_suite_and_a_second_set_leads_to_compare(tab):
    tab.drop({"sheet.csv": SHEET}).drop({"v2.csv": "Question,Bot said\nWhere?,In Hull\nShut?,At five\n"})
    assert (tab.state.route.view, len(tab.state.suites), tab.state.shelf.slots) == ("compare", 1, [])
    assert "1 case fixed and 2 broken" in tab.reopened().text
    assert "1 case fixed and 1 broken" in tab.do(events.Choose("baseline", b"v2.csv".hex())).text
    assert tab.go("view=workbench").score == "1 of 3"


def test_the_same_questions_with_new_answers_ask_where_they_belong(tab):
    again = "Question,Ideal answer,Bot answer\nShut?,five,At five\nWhere?,Leeds,In Leeds\nOpen?,nine,At nine\n"
    tab.drop({"sheet.csv": SHEET}).drop({"sheet.csv": again})
    assert (tab.state.intake.dropped.destinations, tab.score) == (["answers", "questions", "new"], "2 of 3")
    assert "1 case fixed and 0 broken" in tab.accept().text
    tab.drop({"sheet.csv": again}).do(events.ChooseDestination("new")).accept()
    assert (list(tab.state.suites.values()), tab.score) == (["sheet", "sheet 2"], "3 of 3")


def test_answers_to_other_questions_are_not_stored(tab):
    tab.drop({"sheet.csv": SHEET}).drop({"a.csv": "id,answer\nx,Yes\n"})
    assert "answers none of the suite's cases" in tab.text
    assert list(tab.do(events.AcceptFiles(), events.DiscardFiles()).state.workspace.source.files) == ["sheet.csv"]


def test_a_label_column_of_topics_is_asked_about(tab):
    tab.drop({"q.csv": "Question,Label,Must say,Answer\nOpen?,hours,9,At 9\n"})
    assert "may be a topic" in tab.text
    assert tab.accept().score == "1 of 1"


def test_a_column_with_two_readings_waits_for_a_choice_and_no_flag_is_named(tab):
    tab.drop({"q.csv": "Question,Must say,Answer,GPT-4o\nOpen?,9,At 9,At 8\n"})
    assert tab.state.intake.examined.problems
    assert "--" not in tab.text
    tab.do(events.MapColumn("q.csv", "GPT-4o", "answer"))
    assert tab.accept().score == "0 of 1"


def test_each_suite_has_a_name_of_its_own_and_the_page_reopens_where_it_was_left(tab):
    for _ in range(2):
        tab.do(events.StartEmpty()).go("suite=bookshop").open_form("case", 0).edit(note="Mine.")
    assert list(tab.state.suites.values()) == ["my suite", "bookshop (copy)", "my suite 2", "bookshop (copy 2)"]
    assert Tab(tab.loop, "", tab.host.store).state.route == tab.state.route


def test_a_run_from_the_command_opens_and_can_be_reviewed(tab):
    tab.drop({"run.json": run("bookshop").to_json()})
    assert "18 of 20 cases pass" in tab.text
    assert "the assistant never sees this" in tab.go("case=5").text
    tab.go("view=review").do(events.DecideAnswer("pass"))
    assert "Score: 19 of 20" in tab.reopened().go("view=decide").text
    assert tab.go("run=").score == "7 of 9"


def test_rows_are_filtered_by_outcome_and_stage(tab):
    def shown(query):
        return [case.id for case in listed(tab.go(query).state, tab.state.run)]

    assert shown("show=failed") == ["robotics", "notebooks"]
    assert (shown("stage=retrieve"), shown("show=&stage=tools")) == (["robotics"], ["notebooks"])


def test_what_does_not_apply_to_recorded_answers_is_not_shown(tab):
    text = tab.go("suite=bookshop&case=5").text
    assert [word for word in ("Tool failures", "Not recorded", "Support check", "Retrieve") if word in text] == []


@pytest.mark.parametrize("cell", ["ragged", "error"])
def test_a_note_lifts_no_flag(tab, cell):
    rows = [["question", "must_not_say", "answer"], ["A?", "$50", "#N/A"], ["B?", "x", "b"]]
    ragged = "question,must_not_say,answer\nA?,$50,It is $5, or maybe $50\nB?,x,b\n"
    tab.drop({"q.csv": ragged} if cell == "ragged" else {"q.xlsx": workbook({"Cases": rows})})
    assert tab.open_form("case", 0).edit(note="Ask again.").score == "1 of 2"
    assert ("or maybe $50" if cell == "ragged" else "#N/A") in str(tab.errors)


def test_each_trial_has_a_field_of_its_own(tab):
    answers = "id,trial,answer\na,1,30 days\na,2,10 days\nb,1,Hull\n"
    tab.drop({"q.csv": "id,question,must_say\na,Refund?,30 days\nb,Where?,Hull\n", "a.csv": answers})
    tab.open_form("case", 0).edit(answer="30 days o").edit(answer="30 days ok")
    assert sorted(own.trace.answer.text for own in tab.state.run.cases[0].attempts) == ["10 days", "30 days ok"]
    assert "missing in trial 2" in tab.state.run.cases[1].objections
    assert tab.open_form("case", 1).edit(**{"recorded1.answer": "Hull"}).score == "1 of 2"


def test_both_of_two_answers_are_shown_until_one_is_left_out(tab):
    tab.drop(
        {
            "q.csv": "id,question,must_say\na,A?,a\nb,Price?,$5\nc,C?,c\n",
            "a.csv": "id,answer\na,a\nb,It is free\nb,$5\nc,c\n",
        }
    )
    assert tab.open_form("case", 1).edit(**{"recorded1.answer": "$5 "}).score == "2 of 3"
    assert "It is free" in tab.text
    assert tab.edit(**{"recorded1.leave_out": "true"}).state.run.cases[1].outcome == "failed"


def test_new_questions_say_what_they_would_take_away(tab):
    questions = "id,question,must_say\na,Return?,30 days\nb,Post?,$5\n"
    tab.drop({"q.csv": questions, "a.csv": "id,answer\na,30 days\nb,$5\n"}).open_form("case").edit(question="Warranty?")
    tab.drop({"q.csv": questions})
    assert (tab.score, "takes 1 case out" in tab.text, "edits would be gone" in tab.text) == ("2 of 3", True, True)


def test_a_sheet_of_labels_under_other_names_is_a_suite(tab):
    sheet = "Ticket text,True label,Predicted\nmy card broke,Billing,Billing\nwhere is it,Shipping,Billing\n"
    assert tab.drop({"t.csv": sheet}).accept().score == "1 of 2"
