import html
import json
import re
from typing import get_type_hints

import msgspec
import pytest

from app.core import events
from app.features.decide.state import decided
from app.route import VIEWS, Route, to_url, updated
from tests.support.builders import ROOT
from tests.support.page import Tab
from workflow import run
from workflow.reports.findings import finding_of
from workflow.reports.wording import reason_of
from workflow.suite.built_in import built_in_names
from workflow.suite.policy import BLOCKABLE

MARKUP = "<img src=x onerror=alert(1)>"


def what_each_view_shows(live, case):
    finding, reason = finding_of(live, case), reason_of(case, case.checks[0])
    why = finding.why if finding else reason
    return {
        "workbench": [f"{live.score} cases pass", case.question, why, live.digest],
        "compare": ["Is the gain real?", live.score, case.question, why],
        "review": [f"The score is now {live.score}", case.question, reason],
        "diagnose": ["Would a wrong answer pass?"],
        "decide": [f"Score: {live.score}", "What a month would cost", "Which errors block deployment?"],
        "suite": [f"{live.totals.cases} cases", f"It scores {live.score}", case.id],
        "model": ["Endpoint", "A model as the assistant", "A model as the judge"],
    }


@pytest.mark.parametrize("suite", built_in_names())
def test_every_view_shows_its_part_of_every_built_in_suite(tab, suite):
    live = tab.go(f"suite={suite}").freeze().go("k=3").freeze().state.run
    for view in VIEWS:
        for case in live.cases[:9]:
            text = tab.go(f"view={view}&case={case.id}&show=all").text
            missing = [part for part in what_each_view_shows(live, case)[view] if part not in text]
            assert missing == [], view


def test_every_action_has_a_handler_of_its_type():
    for kind in events.ACTIONS.values():
        handler = events.handler_of(kind)
        assert get_type_hints(handler)["action"] is kind


def test_every_control_holds_an_action_that_can_be_read(tab):
    tab.drop({"q.csv": "question,must_say,answer\nOpen?,9,At 8\n"}).freeze().freeze().open_form("case", 0)
    sent = []
    for view in VIEWS:
        page = "".join(tab.go(f"view={view}&case=1&practice=1").host.regions.values())
        sent += re.findall(r'data-(?:click|input|change|submit|files)="([^"]*)"', page)
    kinds = {type(events.read_action(json.loads(html.unescape(action)))) for action in sent}
    assert {events.ReadAgain, events.ChangeForm, events.ToggleCompared, events.DecideAnswer, events.WriteNotes} <= kinds


def test_a_url_reproduces_the_view_and_nonsense_in_it_is_ignored():
    route = updated(Route(), "view=compare&case=a%26b&k=3&tools=1&enforce=0&rates=1,2.5,3&threshold=0.3")
    assert updated(Route(), to_url(route)) == route
    assert (route.case, route.settings.rates) == ("a&b", (1, 2.5, 3))
    nonsense = "view=nope&k=0&tools=maybe&threshold=nan&rates=1&retriever=x&page=x&model=m&endpoint=http://x&settings=1"
    assert updated(Route(), nonsense) == Route()


def test_a_freeze_holds_the_settings_of_its_moment_however_fast_events_come(tab):
    for k in "123":
        tab.queue(events.ChangeSetting("k", k)).queue(events.Freeze())
    tab.do(events.Dismiss())
    assert [own.digest for own in tab.state.shelf.runs.values()] == [run("campus", k=k).digest for k in (1, 2, 3)]


def test_an_invalid_k_is_explained_and_cannot_be_frozen(tab):
    tab.do(events.ChangeSetting("k", "0")).freeze()
    assert "Use a whole number from 1 to 1,000,000." in tab.text
    assert not tab.state.shelf.slots


def test_one_of_several_numbers_changes_its_setting(tab):
    tab.do(events.ChangeSetting("rates-1", "5", {"rates-0": "1", "rates-1": "5", "rates-2": "12"}))
    assert tab.state.run.digest == run("campus", rates=(1, 5, 12)).digest


def test_analyses_follow_what_they_describe(tab):
    assert set(tab.state.explained) == {"robotics", "notebooks"}
    assert tab.go("tools=1").state.explained == {}

    diagnostics = tab.go("view=diagnose").state.audit.value
    assert "saturated" not in {item.kind for item in diagnostics}
    assert "saturated" in {item.kind for item in tab.freeze().freeze().state.audit.value}
    assert tab.go("suite=routing").state.sweep.value is None


def test_two_tabs_racing_for_the_last_slot_lose_nothing(tab):
    other = tab.reopened()
    for own in (tab, other, tab, other, tab):
        own.freeze()
    tab.queue(events.Freeze())
    other.freeze()
    assert len(tab.settle().reopened().state.shelf.runs) == 6
    assert sorted("All six slots are full" in own.text for own in (tab, other)) == [False, True]


def test_remove_undo_and_names_survive_a_reload_in_order(tab):
    first, _ = tab.freeze().go("k=1").freeze().state.shelf.runs
    tab.do(events.RenameRun(first, "Baseline"), events.RemoveRun(first))
    assert len(tab.reopened().state.shelf.runs) == 1
    runs = tab.do(events.Undo()).reopened().state.shelf.runs.values()
    assert [(own.name, own.settings.k) for own in runs] == [("Baseline", 2), ("", 1)]


def test_a_run_can_be_left_out_of_the_comparison_and_taken_back(tab):
    _, second, third = tab.freeze().go("k=1").freeze().go("k=2&tools=1").freeze().go("view=compare").state.shelf.runs
    assert "More than one setting differs" in tab.text
    assert "More than one setting differs" not in tab.do(events.ToggleCompared(second, "false")).reopened().text
    assert "Tick two runs or more." in tab.do(events.ToggleCompared(third, "false")).text
    tab.do(events.ToggleCompared(second, "true"), events.ToggleCompared(third, "true"))
    assert "More than one setting differs" in tab.text


def test_an_import_that_does_not_fit_or_is_damaged_changes_nothing(tab):
    good = json.loads(run("campus").to_json())
    tab.freeze()
    for runs, message in (([good] * 6, "room for 5"), ([good, good | {"digest": "0"}], "run 2 was changed")):
        assert message in tab.drop({"e.json": {"format": 1, "runs": runs}}, events.ImportRuns).text
        assert len(tab.reopened().state.shelf.slots) == 1


def write_notes(tab, **fields):
    empty = dict.fromkeys(BLOCKABLE, "false") | {"acceptable": "", "review": "", "remarks": ""}
    return tab.do(events.WriteNotes(decided(tab.state).keys, "", empty | fields))


def test_notes_are_exported_beside_the_run_and_come_back(tab):
    write_notes(tab.freeze(), missing_facts="true", acceptable="Yes.")
    exported = json.loads(tab.reopened().do(events.ExportRuns()).host.downloads[0])
    assert exported["notes"] == [{"block_on": ["missing_facts"], "acceptable": "Yes."}]
    assert exported["runs"][0]["digest"] == run("campus").digest

    elsewhere = Tab(tab.loop).drop({"e.json": exported})
    [slot] = elsewhere.state.shelf.runs
    assert "Yes." in elsewhere.go(f"view=decide&run={slot}").text


def test_notes_and_blocking_errors_stay_with_the_suite_when_its_score_changes(tab):
    write_notes(tab.go("suite=bookshop&view=decide"), wrong_claims="true", remarks="Mind the fees.")
    tab.do(events.DecideAnswer("pass")).open_form("case", 0).edit(note="Checked.")
    text = tab.reopened().go("view=decide").text
    assert "Mind the fees." in text
    assert "HOLD: blocking errors" in text
    assert "Mind the fees." not in tab.go("suite=routing&view=decide").text


def test_a_frozen_run_keeps_its_own_notes_and_blocking_errors(tab):
    write_notes(tab.go("enforce=0"), unauthorized_effects="true", remarks="Do not ship.").freeze()
    write_notes(tab.go("enforce=1"), remarks="Ship.").freeze()
    exported = json.loads(tab.do(events.ExportRuns()).host.downloads[0])
    assert exported["notes"] == [{"remarks": "Do not ship."}, {"block_on": [], "remarks": "Ship."}]


def test_held_out_cases_are_scored_on_purpose_and_counted_across_copies(tab):
    def scored():
        return [case.id for case in tab.state.run.cases], tab.state.run.test_scorings

    questions = "id,question,must_say,split\na,Ferry leaves?,9,dev\nb,The ferry?,9,test\n"
    tab.drop({"a.md": "The ferry leaves at 9.", "questions.csv": questions})
    assert scored() == (["a"], 0)
    tab.do(events.ScoreHeldOut())
    assert scored() == (["b"], 1)
    tab.go("k=3").go("k=2")
    assert scored() == (["a"], 1)
    assert "no longer an independent test" in tab.reopened().do(events.CopySuite(), events.ScoreHeldOut()).text


def test_reviews_survive_a_reload_and_can_be_cleared(tab):
    tab.go("suite=tickets&view=review").do(events.Remember("review", "by", "owner"))
    tab.do(events.DecideAnswer("pass", fields={"case": "brakes", "note": "Good."}))
    tab.do(events.DecideAnswer("fail", fields={"case": "brakes", "note": "Stale."}))
    assert tab.state.run.cases[2].outcome == "ungraded"
    tab.do(events.DecideAnswer("fail"))
    again = tab.reopened()
    first, _, third, *_ = again.state.run.cases
    assert (first.outcome, first.checks[-1].decided_by, first.checks[-1].note) == ("complete", "owner", "Good.")
    assert (third.outcome, third.checks[-1].decided_by, third.checks[-1].note) == ("failed", "owner", "")
    assert again.go("case=brakes").do(events.DecideAnswer("clear")).reopened().state.run.cases[0].outcome == "ungraded"


def test_users_text_is_escaped_in_every_view(tab):
    case = {"id": MARKUP, "question": f"ferry {MARKUP}", "must_say": f"{MARKUP} z", "note": MARKUP, MARKUP: MARKUP}
    files = {
        f"s/documents/{MARKUP}.md": f"# {MARKUP}\nferry {MARKUP}",
        "s/suite.json": {"format": 1, "name": MARKUP, "description": MARKUP},
        "s/questions.jsonl": [case],
    }
    first, _ = tab.drop(files).freeze().freeze().open_form("case", 0).state.shelf.runs
    tab.do(events.RenameRun(first, f'"{MARKUP}'))
    for view in VIEWS:
        tab.go(to_url(Route(view=view, case=MARKUP)) + f"&view={view}")
        assert MARKUP in tab.text
        assert "<img" not in "".join(tab.host.regions.values())


def test_the_stored_sample_of_browser_storage_opens_whole(tab):
    store = msgspec.msgpack.decode((ROOT / "tests/samples/format-1/browser-storage.msgpack").read_bytes())
    opened = Tab(tab.loop, "", store)
    [suite], [frozen] = opened.state.suites, opened.state.shelf.slots
    state = opened.go(f"suite={suite}").state
    assert frozen.run.name == "Baseline"
    assert (state.run.score, state.run.cases[0].checks[0].decided_by) == ("1 of 1", "owner")
    assert state.test_scorings == 1
    assert "Kept." in opened.go(f"view=decide&run={frozen.key}").text
