import pytest

from app.core import events
from app.features.editor.state.open_form import form_at
from tests.support.builders import CASES, workbook, write_files
from workflow import run
from workflow.formats.files import Folder, make_zip

QUESTIONS = "id,question,must_say\n1,Open?,9\n2,Shut?,5\n"
ANSWERS = "id,answer\n1,At 9\n2,At 6\n"
QUESTION_ROWS = [["id", "question", "must_say"], [1, "Open?", 9], [2, "Shut?", 5]]
ANSWER_ROWS = [["id", "answer"], [1, "At 9"], [2, "At 6"]]
ARRIVALS = {
    "together": [{"last week.csv": ANSWERS, "mine.csv": QUESTIONS}],
    "questions first": [{"mine.csv": QUESTIONS}, {"last week.csv": ANSWERS}],
    "answers first": [{"last week.csv": ANSWERS}, {"mine.csv": QUESTIONS}],
    "folder": [{"shop/questions.csv": QUESTIONS, "shop/monday.csv": ANSWERS, "shop/README.md": "Hi"}],
    "one workbook": [{"book.xlsx": workbook({"Cases": QUESTION_ROWS, "Replies": ANSWER_ROWS})}],
    "corrected": [
        {"questions.csv": "id,question,must_say\n1,Open?,9\n2,Shut?,\n", "a.csv": ANSWERS},
        {"questions.csv": QUESTIONS},
    ],
}
FOLDERS = {
    "answers by name": {"questions.csv": QUESTIONS, "answers.csv": ANSWERS},
    "answers by content": {"questions.csv": QUESTIONS, "monday.csv": ANSWERS},
    "both by content": {"mine.csv": QUESTIONS, "monday.csv": ANSWERS},
    "one table": {"mine.csv": "question,must_say,answer\nOpen?,9,At 9\n", "notes.md": "We open at 8."},
    "notes beside answers": {"questions.csv": QUESTIONS, "answers.csv": ANSWERS, "notes.md": "We open at 8."},
    "loose documents": {"questions.csv": QUESTIONS, "hours.md": "We open at 9.", "README.md": "Shut at 5."},
    "documents before answers": {"questions.csv": QUESTIONS, "documents/hours.md": "We open at 9."},
    "rules": {"questions.csv": "question,label\nOpen?,a\n", "rules.json": {"routes": [], "default": "a"}},
}


@pytest.mark.parametrize("arrival", ARRIVALS)
def test_questions_and_answers_meet_however_they_arrive(tab, arrival):
    for files in ARRIVALS[arrival]:
        tab.drop(files)
    assert tab.score == tab.reopened().score == "1 of 2"
    assert tab.state.route.view == "workbench"
    assert len(tab.state.suites) == 1


@pytest.mark.parametrize("layout", FOLDERS)
def test_the_page_and_the_command_read_a_folder_alike(tab, tmp_path, layout):
    tab.drop({f"shop/{name}": content for name, content in FOLDERS[layout].items()})
    assert tab.state.run.digest == run(write_files(tmp_path / "shop", FOLDERS[layout])).digest


def downloaded_digest(tab, tmp_path, **options):
    (tmp_path / "suite.zip").write_bytes(tab.do(events.DownloadSuite()).host.downloads[-1])
    return run(tmp_path / "suite.zip", **options).digest


def test_pasted_cells_with_unknown_columns_are_previewed_with_a_guess_for_each(tab, tmp_path):
    tab.do(events.Paste({"cells": "Asked\tWanted\tSaid\nOpen?\t9\tAt 9\n"}))
    assert tab.state.intake.draft.previews[0].columns == {"Asked": "question", "Wanted": "reference", "Said": "answer"}
    assert "At 9" in tab.text
    assert tab.reopened().state.suites == {}
    assert tab.do(events.MapColumn("pasted.tsv", "Wanted", "must_say")).accept().reopened().score == "1 of 1"
    assert downloaded_digest(tab, tmp_path) == tab.state.run.digest


def test_a_file_s_role_can_be_changed(tab):
    first, second = "question,must_say,answer\nOpen?,9,At 9\n", "question,must_say,answer\nOpen?,8,At 7\n"
    tab.drop({"first.csv": first, "second.csv": second}).go("candidate=table")
    assert tab.state.workspace.source.roles == {"first.csv": "questions", "second.csv": "answers"}
    assert tab.score == "1 of 1"

    tab.do(events.ReadAgain("second.csv"), events.SetRole("second.csv", "questions")).accept()
    assert tab.state.workspace.source.roles == {"first.csv": "answers", "second.csv": "questions"}
    assert tab.reopened().score == "0 of 1"

    tab.do(events.ReadAgain("first.csv"), events.SetRole("first.csv", "documents")).accept()
    assert [document.file for document in tab.state.workspace.suite.corpus.documents] == ["first.csv"]


def test_a_sheet_can_be_chosen_and_chosen_again_and_the_page_says_which_it_read(tab):
    header = ["question", "must_say", "answer"]
    tab.drop(
        {"book.xlsx": workbook({"Monday": [header, ["Open?", 9, "At 8"]], "Friday": [header, ["Open?", 9, "At 9"]]})}
    )
    assert tab.state.intake.draft.previews[0].sheets == ["Monday", "Friday"]
    assert tab.do(events.ChooseSheet("book.xlsx", "Friday")).accept().reopened().score == "1 of 1"
    assert "of the sheet “Friday”" in tab.go("view=suite").text
    assert tab.do(events.ReadAgain("book.xlsx"), events.ChooseSheet("book.xlsx", "Monday")).accept().score == "0 of 1"


def test_a_removed_suite_leaves_storage_and_undo_brings_it_back(tab):
    key = tab.drop({"q.csv": QUESTIONS, "a.csv": ANSWERS}).freeze().state.workspace.key
    tab.do(events.RemoveSuite())
    assert tab.state.workspace.key == "campus"
    assert tab.reopened().state.suites == {}
    assert len(tab.state.shelf.runs) == 1

    tab.do(events.Undo())
    assert tab.reopened().state.suites == {key: "q"}
    assert tab.reopened().score == "1 of 2"


def test_a_zip_runs_like_the_built_in_suite_and_runs_no_code(tab):
    files = {f"c/{name}": data for name, data in Folder(CASES / "campus").items()}
    tab.drop({"mine.zip": make_zip(files | {"c/checks.py": b"raise SystemExit"})})
    assert tab.state.run.digest == run("campus").digest
    assert not tab.state.workspace.is_built_in
    assert not tab.state.workspace.own_checks.functions


def test_editing_a_built_in_suite_copies_it_and_leaves_frozen_runs_alone(tab, tmp_path):
    tab.freeze().open_form("case", 6).edit(faults="printer.queue = explode")
    assert "is not a fault" in tab.errors["faults"]
    assert tab.state.run.case("printer").is_flagged

    tab.edit(faults="", answers="printer.queue = 4 jobs").go("tools=1")
    assert tab.state.run.case("printer").outcome == "complete"
    assert tab.state.run.suite.name == "campus (copy)"
    assert [own.digest for own in tab.reopened().state.shelf.runs.values()] == [run("campus").digest]
    assert downloaded_digest(tab, tmp_path, tools=True) == tab.state.run.digest


def test_retyping_any_field_as_it_is_shown_changes_nothing(tab):
    fingerprint = tab.state.run.suite.fingerprint
    cases = [("case", position) for position in range(9)]
    for kind, target in [*cases, ("document", 12), ("document", 17), ("suite", "")]:
        form = form_at(tab.state, tab.open_form(kind, target).state.route.edit)
        typed = [field for field in form.fields if field.codec.control != "checkbox"]
        tab.edit(**{field.name: field.text_in(form.row) + " " for field in typed})
        assert tab.errors == {}
        assert tab.state.run.suite.fingerprint == fingerprint


def test_an_empty_suite_grows_by_documents_cases_and_file_policies(tab):
    tab.do(events.StartEmpty()).drop({"old.md": "The ferry leaves at 8."})
    tab.open_form("document").edit(text="The ferry leaves at 9.")
    tab.open_form("case").edit(question="When does the ferry leave?")
    assert "has no check" in tab.errors["must_say"]
    assert tab.edit(must_say="8").score == "0 of 1"

    assert "no `as_of`" in str(tab.open_form("document", 0).edit(expires="2026-01-01").errors)
    tab.open_form("suite").edit(eligible_sources="desk")
    assert tab.open_form("file", "old.md").edit(source="desk").score == "1 of 1"

    assert tab.do(events.RemoveFile("documents/old.md")).score == "0 of 1"
    assert tab.do(events.Undo()).score == "1 of 1"
    assert not tab.open_form("case", 0).do(events.RemoveRow()).state.workspace.suite.cases


def test_two_tabs_editing_one_suite_keep_both_versions(tab):
    other = tab.do(events.CopySuite()).reopened()
    tab.open_form("case", 0).edit(note="mine")
    other.open_form("case", 0).edit(note="theirs")
    notes = [own.reopened().state.workspace.suite.cases[0].expected.note for own in (tab, other)]
    assert notes == ["mine", "theirs"]


def test_a_suite_outlasts_full_storage_for_as_long_as_the_tab(tab):
    tab.host.fault = "it is full"
    key = tab.drop({"q.csv": QUESTIONS, "a.csv": ANSWERS}).state.workspace.key
    assert tab.go("suite=campus").go(f"suite={key}").score == "1 of 2"
    assert "storage is full" in tab.text


def test_an_audit_s_suggestion_is_one_click(tab):
    diagnostics = tab.go("suite=bookshop&view=diagnose").state.audit.value
    assert [item.must_not_say for item in diagnostics if item.id == "5"] == ["cannot", "except | unless"]
    tab.do(events.AddMustNotSay(4, "except | unless"))
    assert [item.probe for item in tab.state.audit.value if item.id == "5"] == ["negation"]
    assert tab.score == "18 of 20"


def test_a_copy_keeps_its_name_through_later_edits_and_undo_leads_back_to_it(tab):
    tab.open_form("case", 0).edit(note="a").edit(note="ab")
    tab.open_form("suite").edit(refusals="No.").edit(refusals="")
    assert list(tab.state.suites.values()) == ["campus (copy)"]
    assert tab.state.workspace.suite.policy.refusals == []

    tab.open_form("case", 0).do(events.RemoveRow()).go("suite=routing").do(events.Undo())
    assert tab.score == "7 of 9"
    assert len(tab.state.suites) == 1
    assert tab.open_form("suite").edit(name="Mine").state.run.suite.name == "Mine"
