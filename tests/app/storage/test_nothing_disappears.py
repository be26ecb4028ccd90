"""What a person did stays, and the verdict never changes without a word."""

import asyncio
import json

import pytest

from app.core import events
from app.features.practice.state.steps import STEPS
from app.features.review.state import key_on_screen
from tests.app.features.test_results import write_notes
from tests.support.judge import judging
from tests.support.model_server import Say
from tests.support.page import Tab, scored_by_the_command
from workflow import load_run

SHEET = "question,must_say,answer\nOpen?,9,At 9\nShut?,5,At five\nWhere?,Leeds,In Hull\n"
NO_DELIVERY = "def check_delivery(answer):\n    return 'days' not in answer.text"
FUNCTION = "def assistant(task):\n    return 'It is 14 days.'"


def decide(tab, case, verdict, **fields):
    return tab.go(f"view=review&show=all&case={case}").do(events.DecideAnswer(verdict, fields=fields))


def test_own_checks_stay_with_their_suite_and_a_score_without_them_says_so_and_holds(tab, tmp_path):
    checked = tab.go("suite=bookshop").type("code", checks=NO_DELIVERY).do(events.UseChecks(True)).score
    assert checked != "18 of 20"
    assert tab.go("suite=routing").state.run.holds == {}
    assert tab.go("suite=bookshop").score == scored_by_the_command(tab, tmp_path / "with")[0].score == checked

    again = tab.reopened().go("view=decide")
    assert (again.score, again.state.loaded_checks) == ("18 of 20", {})
    assert "HOLD: own checks not run" in again.text
    assert scored_by_the_command(again, tmp_path / "without")[1] is False
    assert "own checks not run" in again.freeze().go("view=workbench").host.regions["shelf"]
    assert again.do(events.RunStoredChecks()).score == checked


def test_decisions_belong_to_their_suite_and_the_score_counts_them(tab):
    decide(tab.drop({"q.csv": SHEET}), 3, "pass").open_form("case", 2).edit(note="Odd.", id="where")
    assert "1 of 3 reviewed by a person" in tab.go("view=workbench&edit=").text
    assert tab.score == "3 of 3"
    assert tab.drop({"q.csv": SHEET}).do(events.ChooseDestination("new")).accept().score == "2 of 3"


def test_a_pass_lapses_aloud_when_its_checks_change_and_a_fail_stands(tab):
    decide(decide(tab.drop({"q.csv": SHEET}), 3, "pass"), 1, "fail")
    tab.open_form("case", 2).edit(must_say="York").open_form("case", 0).edit(must_not_say="never")
    assert [case.outcome for case in tab.state.run.cases] == ["failed", "complete", "failed"]
    assert "A person passed 3 before the question or its checks changed" in tab.go("view=workbench&edit=").text


def test_a_reworded_question_keeps_its_answer_and_says_so_and_a_pass_on_it_lapses(tab):
    decide(tab.drop({"q.csv": SHEET}), 3, "pass").open_form("case", 2).edit(question="How long is delivery?")
    assert (tab.score, "reworded after they were answered" in tab.go("view=decide&edit=").text) == ("2 of 3", True)
    assert tab.open_form("case", 2).edit(question="Where?").score == "3 of 3"


def test_a_download_opens_elsewhere_with_all_that_was_done_and_runs_no_code(tab):
    write_notes(decide(tab.drop({"q.csv": SHEET}), 3, "pass"), remarks="Mind this.").type("prices", **{"model-0": "m"})
    tab.type("code", checks=NO_DELIVERY).do(events.UseChecks(True), events.DownloadSuite())
    elsewhere = Tab(tab.loop).drop({"q.zip": tab.host.downloads[-1]}).go("view=decide")
    assert (elsewhere.score, elsewhere.state.loaded_checks) == ("3 of 3", {})
    for kept in ("Mind this.", "HOLD: own checks not run", 'value="m"'):
        assert kept in elsewhere.host.regions["main"]
    assert elsewhere.do(events.UseChecks(False)).state.run.holds == {}


@pytest.mark.parametrize("query", ["k=3&tools=1&enforce=0&rates=1,2,3", "suite=routing&candidate=rules.json"])
def test_the_download_has_the_settings_and_the_candidate(tab, tmp_path, query):
    again, _ = scored_by_the_command(tab.go(query), tmp_path / "here")
    assert again.digest == tab.state.run.digest


def test_a_function_s_answers_and_the_prices_outlast_the_audit_s_fix_which_can_be_undone(tab, tmp_path):
    tab.go("suite=bookshop&candidate=python").type("code", assistant=FUNCTION).type("prices", **{"model-0": "mine"})
    score = tab.do(events.RunFunction()).score
    assert tab.do(events.AddMustNotSay(4, "except")).reopened().score == score
    assert f"The score was {score}" in tab.text
    assert 'value="mine"' in tab.go("view=decide").host.regions["main"]
    assert scored_by_the_command(tab, tmp_path / "here")[0].score == score
    assert tab.do(events.Undo()).state.workspace.is_built_in


def test_an_edited_function_marks_its_score_as_stale(tab, tmp_path):
    tab.go("suite=routing&candidate=python").type("code", assistant=FUNCTION).do(events.RunFunction())
    assert "given before you changed the function" in tab.type("code", assistant=FUNCTION + " # mended").text
    assert "stale answers" in scored_by_the_command(tab, tmp_path / "here")[0].holds
    assert tab.do(events.RunFunction()).state.run.holds == {}


def test_the_audit_spares_an_answer_that_passes_and_uses_own_checks(tab):
    tab.drop({"q.csv": 'question,must_say,answer\nReturns?,14 days,"It is 14 days, unless the book is damaged."\n'})
    diagnostics = tab.go("view=diagnose").state.audit.value
    assert diagnostics
    assert "except | unless" not in [own.must_not_say for own in diagnostics]
    exact = "def check_end(answer):\n    return answer.text == 'It is 14 days, unless the book is damaged.'"
    assert tab.type("code", checks=exact).do(events.UseChecks(True)).state.audit.value == []


def test_the_sweep_is_offered_only_for_the_workflow(tab):
    tab.drop({"q.csv": SHEET, "hours.md": "Open at 9."}).go("view=diagnose")
    assert (tab.state.sweep.value, "no bearing on “Answers in q.csv”" in tab.text) == (None, True)


def test_a_judged_score_and_a_pairwise_result_outlast_a_reload_and_an_edit(tab, server, tmp_path):
    server.script = judging(5)
    tab.go("suite=tickets").connect(server.url).freeze().do(events.Judge()).freeze()
    judged, calls = tab.score, len(server.requests)
    assert tab.open_form("case", 0).edit(note="Seen.").reopened().score == judged != "0 of 8"
    assert scored_by_the_command(tab, tmp_path / "here")[0].score == judged
    assert tab.open_form("case", 0).edit(rubric="Is it kind?").state.run.cases[0].outcome == "ungraded"
    assert len(server.requests) == calls

    tab.go("view=compare").do(events.JudgePair(*tab.state.shelf.runs))
    assert "Pairwise: " in tab.reopened().text


def test_a_keystroke_in_the_prompt_lets_the_run_end_and_marks_it(tab, server):
    server.script = Say("review", delay=0.3)
    tab.go("suite=routing&candidate=model").connect(server.url).queue(events.AskModel())
    tab.loop.run_until_complete(asyncio.sleep(0.1))
    assert tab.type("assistant", prompt="Be terse.").score == "2 of 6"
    assert "given before you changed the prompt" in tab.text


def test_every_change_is_undone_in_turn_across_suites_and_a_reload_and_can_be_redone(tab):
    decide(tab.drop({"q.csv": SHEET}).freeze(), 3, "pass").open_form("case", 0).do(events.RemoveRow())
    tab = tab.do(events.RemoveRun(*tab.state.shelf.runs), events.Choose("suite", "routing")).reopened()
    seen = [(tab.do(events.Undo()).score, len(tab.state.shelf.runs)) for _ in range(5)]
    assert seen == [("4 of 6", 1), ("3 of 3", 1), ("2 of 3", 1), ("2 of 3", 0), ("7 of 9", 0)]
    assert tab.state.suites == {}
    assert tab.do(*[events.Redo()] * 4).score == "2 of 2"


def test_typing_in_one_field_is_one_step(tab):
    tab.open_form("case", 0).edit(note="a").edit(note="ab").edit(note="abc").do(events.Undo())
    assert (tab.state.workspace.key, tab.state.history.label("undo")) == ("campus", "")
    assert tab.do(events.Redo()).state.workspace.suite.cases[0].expected.note == "abc"


def test_a_case_that_undo_brought_back_stays_and_one_bad_field_drops_no_other(tab):
    tab.drop({"q.csv": SHEET}).open_form("case", 0).do(events.RemoveRow()).open_form("case", 1).do(events.Undo())
    tab.open_form("case", 1).edit(records="no pair", note="Kept.").do(events.CloseForm())
    again = tab.reopened().open_form("case", 1)
    assert [case.expected.note for case in again.state.run.cases] == ["", "Kept.", ""]
    assert "no pair" in again.text
    assert list(again.errors) == ["records"]


def test_a_review_s_note_is_shown_kept_and_can_be_added_later(tab):
    def note_field():
        return tab.go("view=review&show=all&case=3").host.regions["main"]

    key = key_on_screen(tab.drop({"q.csv": SHEET}).state.run.cases[2])
    tab.do(events.WriteReviewNote(tab.state.scope, key, "note", "Early."))
    assert 'value="Early."' in note_field()
    tab.do(events.DecideAnswer("pass"), events.WriteReviewNote(tab.state.scope, key, "note", "Later."))
    assert 'value="Later."' in note_field()
    assert tab.do(events.DecideAnswer("pass")).reopened().state.run.cases[2].checks[0].note == "Later."


def test_saved_runs_have_their_notes_and_decisions_and_import_once(tab, tmp_path):
    write_notes(tab.drop({"q.csv": SHEET}), remarks="Old.").freeze().do(events.DownloadRun("json"))
    (tmp_path / "run.json").write_bytes(single := tab.host.downloads[-1])
    assert (json.loads(single)["notes"]["remarks"], load_run(tmp_path / "run.json").score) == ("Old.", "2 of 3")

    exported = decide(tab, 3, "pass", note="Near enough.").do(events.ExportRuns()).host.downloads[-1]
    assert b"Near enough." in exported
    elsewhere = Tab(tab.loop).drop({"e.json": exported})
    elsewhere.go(f"run={next(iter(elsewhere.state.shelf.runs))}")
    write_notes(elsewhere, remarks="New.").drop({"e.json": exported})
    assert (len(elsewhere.state.shelf.runs), elsewhere.score) == (2, "3 of 3")  # The frozen run, and the one on screen.
    assert "Old." not in elsewhere.go("view=decide").text


def test_the_brief_has_the_priced_month_though_another_row_is_unfinished(tab):
    tab.go("suite=bookshop&view=decide").type("prices", **{"model-3": "new"}).do(events.DownloadRun("html"))
    brief = tab.host.downloads[-1].decode()
    assert "$9.00" in tab.text
    assert "Row 4 is not priced" in tab.text
    assert ("$9.00" in brief, "<svg" in brief, "<blockquote" in brief) == (True, True, True)
    assert (brief.count("unknown"), brief.count("`")) == (1, 0)


def test_practice_sets_up_each_step_and_says_only_what_is_so(tab):
    assert tab.go("tools=1&suite=routing").do(events.ResetStep(keeps_work=True)).score == "7 of 9"
    tab.do(events.JumpToStep(1), events.ChangeSetting("tools", "true"), events.CheckStep())
    assert "predicted" not in tab.text
    tab.do(events.Remember("practice", fields={"failed": "retrieve", "recovered": "tools"}), events.CheckStep())
    assert "Step 4" in tab.text

    tab.do(events.JumpToStep(7), events.Remember("practice", "receipt", "oops"), events.ResetStep())
    assert "def accept" in tab.text
    write_notes(tab.do(events.JumpToStep(10)), acceptable="a", review="b").do(events.DownloadRun("html"))
    assert f"Step 12 of {len(STEPS)}" in tab.reopened().do(events.CheckStep()).text
