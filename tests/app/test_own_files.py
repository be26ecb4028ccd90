import pytest

from app.forms import FORMS
from tests.support.builders import CASES, workbook
from tests.support.model_server import judgment
from workflow import run
from workflow.formats.files import Folder, make_zip

QUESTIONS, ANSWERS = "id,question,must_say\n1,Open?,9\n2,Shut?,5\n", "id,answer\n1,At 9\n2,At 6\n"
ROWS = [[line.split(",") for line in text.split()] for text in (QUESTIONS, ANSWERS.replace("At ", ""))]


@pytest.mark.parametrize(
    "drops",
    [
        [{"last week.csv": ANSWERS, "mine.csv": QUESTIONS}],
        [{"mine.csv": QUESTIONS}, {"last week.csv": ANSWERS}],
        [{"last week.csv": ANSWERS}, {"mine.csv": QUESTIONS}],
        [{"shop/questions.csv": QUESTIONS, "shop/monday.csv": ANSWERS, "shop/README.md": "Hi"}],
        [{"book.xlsx": workbook({"Cases": ROWS[0], "Replies": ROWS[1]})}],
        [{"questions.csv": "id,question,must_sya\n1,Open?,9\n", "a.csv": ANSWERS}, {"questions.csv": QUESTIONS}],
    ],
    ids=["together", "questions first", "answers first", "folder", "one workbook", "corrected"],
)
def test_questions_and_answers_meet_however_they_arrive(tab, drops):
    for files in drops:
        tab.drop(files)
    assert (tab.state.run.score, tab.state.route.view, len(tab.state.suites), tab.reopened().state.run.score) == (
        "1 of 2",
        "workbench",
        1,
        "1 of 2",
    )


def downloaded_digest(tab, tmp_path, **options):
    (tmp_path / "suite.zip").write_bytes(tab.do("files.download").host.downloads[-1])
    return run(tmp_path / "suite.zip", **options).digest


def test_pasted_cells_with_unknown_columns_are_previewed_and_remapped(tab, tmp_path):
    tab.do("files.paste", fields={"cells": "Asked\tWanted\tSaid\nOpen?\t9\tAt 9\n"})
    assert (
        tab.state.route.view == "suite"
        and "no `question` column" in str(tab.state.workspace.problems[0])
        and "At 9" in tab.text
    )
    for column, field in {"Asked": "question", "Wanted": "must_say", "Said": "answer"}.items():
        tab.do("files.map_column", f"pasted 1.tsv:{column}", value=field)
    assert tab.reopened().state.run.score == "1 of 1" and downloaded_digest(tab, tmp_path) == tab.state.run.digest


def test_a_zip_runs_like_the_built_in_suite_and_runs_no_code(tab):
    files = {f"c/{name}": data for name, data in Folder(CASES / "campus").items()} | {
        "c/checks.py": b"raise SystemExit"
    }
    assert tab.drop({"mine.zip": make_zip(files)}).state.run.digest == run("campus").digest
    assert not tab.state.workspace.is_built_in and not tab.state.workspace.own_checks.functions


def test_editing_a_built_in_suite_copies_it_and_leaves_frozen_runs_alone(tab, tmp_path):
    tab.do("shelf.freeze").do("editor.open_form", "case:6").edit(faults="printer.queue = explode")
    assert "is not a fault" in tab.state.draft.errors["faults"] and tab.state.workspace.is_built_in
    tab.edit(faults="", answers="printer.queue = 4 jobs").go("tools=1")
    assert (tab.state.run.case("printer").outcome, tab.state.run.suite.name) == ("complete", "campus (copy)")
    assert [own.digest for own in tab.reopened().state.shelf.runs.values()] == [run("campus").digest]
    assert downloaded_digest(tab, tmp_path, tools=True) == tab.state.run.digest


def test_retyping_any_field_as_it_is_shown_changes_nothing(tab):
    fingerprint = tab.state.run.suite.fingerprint
    for target in [*(f"case:{n}" for n in range(9)), "document:12", "document:17", "suite:"]:
        draft = tab.do("editor.open_form", target).state.draft
        tab.edit(
            **{
                field.name: draft.texts[field.name] + " "
                for field in FORMS[draft.kind]
                if field.codec.control != "checkbox"
            }
        )
        assert (draft.errors, tab.state.run.suite.fingerprint) == ({}, fingerprint)


def test_an_empty_suite_grows_by_documents_cases_and_file_policies(tab):
    tab.do("files.start_empty").drop({"old.md": "The ferry leaves at 8."}).do("editor.open_form", "document:").edit(
        text="The ferry leaves at 9."
    )
    tab.do("editor.open_form", "case:").edit(question="When does the ferry leave?")
    assert "has no check" in tab.state.draft.errors["must_say"]
    assert tab.edit(must_say="8").state.run.score == "0 of 1"
    assert "no `as_of`" in str(tab.do("editor.open_form", "document:0").edit(expires="2026-01-01").state.draft.errors)
    tab.do("editor.open_form", "suite:").edit(eligible_sources="desk").do("editor.open_form", "file:old.md").edit(
        source="desk"
    )
    assert tab.state.run.score == "1 of 1"
    assert (
        tab.do("files.remove_file", "documents/old.md").state.run.score == "0 of 1"
        and tab.do("navigation.undo").state.run.score == "1 of 1"
    )
    assert not tab.do("editor.open_form", "case:0").do("editor.remove").state.workspace.suite.cases


def test_two_tabs_editing_one_suite_keep_both_versions(tab):
    other = tab.do("files.copy").reopened()
    tab.do("editor.open_form", "case:0").edit(note="mine")
    other.do("editor.open_form", "case:0").edit(note="theirs")
    assert [own.reopened().state.workspace.suite.cases[0].expected.note for own in (tab, other)] == ["mine", "theirs"]


def test_a_suite_outlasts_full_storage_for_as_long_as_the_tab(tab):
    tab.host.fault = "it is full"
    key = tab.drop({"q.csv": QUESTIONS, "a.csv": ANSWERS}).state.workspace.key
    assert tab.go("suite=campus").go(f"suite={key}").state.run.score == "1 of 2" and "storage is full" in tab.text


def test_an_audit_s_suggestion_is_one_click(tab):
    tab.go("suite=bookshop&view=diagnose").do("editor.add_must_not_say", "4:except | unless")
    assert [item.probe for item in tab.state.audit if item.id == "5"] == [
        "negation"
    ] and tab.state.run.score == "18 of 20"


def test_own_code_runs_only_at_the_press_of_its_button(tab):
    tab.go("suite=routing&candidate=python").drop(
        {"bot.py": "def route(task):\n    return 'review'"}, "code.load_file", "assistant"
    )
    assert (
        tab.state.run is None
        and tab.do("code.run_assistant").state.run.score == "2 of 6"
        and tab.reopened().state.run is None
    )
    tab.do("forms.remember", "code", fields={"checks": "def check_never(answer):\n    return False"})
    assert (tab.do("code.use_checks", "on").state.run.score, tab.do("code.use_checks").state.run.score) == (
        "0 of 6",
        "2 of 6",
    )


def test_hill_climbing_shows_the_prompt_s_diff_and_each_dimension(tab, server):
    server.script = lambda text: (
        judgment(faithful=5, actionable=4 if "better" in text else 2)
        if "You judge" in text
        else "better"
        if "Be exact" in text
        else "worse"
    )
    tab.go("suite=tickets&candidate=model").do(
        "model.change", "connection", fields={"endpoint": server.url, "model": "m"}
    )
    assert server.requests == [] and "8 calls to" in tab.text
    for prompt in ("Triage it.", "Triage it. Be exact."):
        tab.do("model.change", "assistant tickets", fields={"prompt": prompt}).do("model.answer").do("model.judge").do(
            "shelf.freeze"
        )
    detail = tab.go("view=compare").host.regions["detail"]
    assert (
        "<ins>Be exact.</ins>" in detail
        and "<svg" in detail
        and "2.00 (of 8 judged)" in detail
        and "4.00 (of 8 judged)" in detail
    )
    assert "8 ungraded" in tab.do("model.judge_pair", " ".join(tab.state.shelf.runs)).text


def test_a_key_goes_to_the_endpoint_that_it_was_given_for(tab, server):
    tab.do("model.change", "connection", fields={"endpoint": server.url, "model": "m"}).do(
        "model.set_key", value="sk-0123456789"
    ).do("model.test")
    tab.do("model.change", "connection", fields={"endpoint": server.url.replace("127.0.0.1", "localhost")}).do(
        "model.test"
    )
    assert len(server.requests) == 1 and "is sent nowhere else" in tab.text


def test_a_copy_keeps_its_name_through_later_edits_and_undo_never_reaches_another_suite(tab):
    tab.do("editor.open_form", "case:0").edit(note="a").edit(note="ab")
    tab.do("editor.open_form", "suite:").edit(refusals="No.").edit(refusals="")
    assert (list(tab.state.suites.values()), tab.state.workspace.suite.policy.refusals) == (["campus (copy)"], [])
    tab.do("editor.open_form", "case:0").do("editor.remove").go("suite=routing").do("navigation.undo")
    assert (tab.state.workspace.key, len(tab.state.suites)) == ("routing", 1)
    assert tab.do("editor.open_form", "suite:").edit(name="Mine").state.run.suite.name == "Mine"


def test_questions_without_recognised_answers_lead_to_the_preview(tab):
    tab.drop({"faq.csv": "Question,Expected answer,What it said\nOpen?,nine,At 9\n"})
    assert tab.state.route.view == "suite" and "Nothing has answered these cases yet" in tab.text
    assert "It scores 1 of 1" in tab.do("files.map_column", "faq.csv:What it said", value="answer").text
