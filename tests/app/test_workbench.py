import json

import msgspec
import pytest

from app.route import VIEWS, Route, to_url, updated
from tests.support.builders import ROOT
from tests.support.page import Tab
from workflow import run
from workflow.suite.opening import built_in_names

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize("suite", built_in_names())
def test_every_view_of_every_built_in_suite_renders(tab, suite):
    tab.go(f"suite={suite}").do("shelf.freeze").go("k=3").do("shelf.freeze")
    for view in VIEWS:
        for case in tab.state.run.cases[:9]:
            assert "<h2" in tab.go(f"view={view}&case={case.id}").host.regions["main"]


def test_a_url_reproduces_the_view_and_nonsense_in_it_is_ignored():
    route = updated(Route(), "view=compare&case=a%26b&k=3&tools=1&enforce=0&rates=1,2.5,3&threshold=0.3")
    assert updated(Route(), to_url(route)) == route and (route.case, route.settings.rates) == ("a&b", (1, 2.5, 3))
    assert (
        updated(Route(), "view=nope&k=0&tools=maybe&threshold=nan&rates=1&page=x&model=m&endpoint=http://x&settings=1")
        == Route()
    )


def test_a_freeze_holds_the_settings_of_its_moment_however_fast_events_come(tab):
    for k in "123":
        tab.queue("navigation.change_setting", name="k", value=k).queue("shelf.freeze")
    tab.do("navigation.dismiss")
    assert [own.digest for own in tab.state.shelf.runs.values()] == [run("campus", k=k).digest for k in (1, 2, 3)]


def test_an_invalid_k_is_explained_and_cannot_be_frozen(tab):
    tab.do("navigation.change_setting", name="k", value="0").do("shelf.freeze")
    assert "Use a whole number, 1 or more." in tab.text and not tab.state.shelf.slots


def test_two_tabs_racing_for_the_last_slot_lose_nothing(tab):
    other = tab.reopened()
    for own in (tab, other, tab, other, tab):
        own.do("shelf.freeze")
    tab.queue("shelf.freeze")
    other.do("shelf.freeze")
    assert len(tab.settle().reopened().state.shelf.runs) == 6 and ("All six slots are full" in tab.text) != (
        "All six slots are full" in other.text
    )


def test_remove_undo_and_names_survive_a_reload_in_order(tab):
    first = next(iter(tab.do("shelf.freeze").go("k=1").do("shelf.freeze").state.shelf.runs))
    tab.do("shelf.rename", first, value="Baseline").do("shelf.remove", first)
    assert len(tab.reopened().state.shelf.runs) == 1
    assert [(own.name, own.settings.k) for own in tab.do("navigation.undo").reopened().state.shelf.runs.values()] == [
        ("Baseline", 2),
        ("", 1),
    ]


def test_an_import_that_does_not_fit_or_is_damaged_changes_nothing(tab):
    good = json.loads(run("campus").to_json())
    tab.do("shelf.freeze")
    for runs, message in (([good] * 6, "room for 5"), ([good, good | {"digest": "0"}], "run 2 was changed")):
        assert message in tab.drop({"e.json": {"format": 1, "runs": runs}}, "shelf.import_files").text
        assert len(tab.reopened().state.shelf.slots) == 1


def test_notes_are_exported_beside_the_run_and_come_back(tab):
    fields = dict.fromkeys(
        (
            "missed_sources",
            "wrong_claims",
            "tool_failures",
            "invalid_proposals",
            "unauthorized_effects",
            "failed_checks",
            "ungraded",
        ),
        "false",
    )
    tab.do("shelf.freeze").do(
        "decide.write_notes",
        tab.state.run.digest,
        fields=fields | {"missing_facts": "true", "acceptable": "Yes.", "review": "", "remarks": ""},
    )
    exported = json.loads(tab.reopened().do("shelf.export").host.downloads[0])
    assert (exported["notes"], exported["runs"][0]["digest"]) == (
        [{"block_on": ["missing_facts"], "acceptable": "Yes."}],
        run("campus").digest,
    )
    assert "Yes." in Tab(tab.loop).drop({"e.json": exported}).go("view=decide").text


def test_held_out_cases_are_scored_on_purpose_and_counted_across_copies(tab):
    tab.drop(
        {
            "a.md": "The ferry leaves at 9.",
            "questions.csv": "id,question,must_say,split\na,Ferry leaves?,9,dev\nb,The ferry?,9,test\n",
        }
    )
    assert ([case.id for case in tab.state.run.cases], tab.state.run.test_scorings) == (["a"], 0)
    assert ([case.id for case in tab.do("running.score_held_out").state.run.cases], tab.state.run.test_scorings) == (
        ["b"],
        1,
    )
    assert tab.go("k=3").state.run.suite.split == "dev"
    assert "no longer an independent test" in tab.reopened().do("files.copy").do("running.score_held_out").text


def test_reviews_survive_a_reload_and_can_be_cleared(tab):
    tab.go("suite=tickets&view=review").do("forms.remember", "review", name="by", value="owner")
    tab.do("review.decide", "pass", fields={"case": "brakes", "note": "Good."}).do(
        "review.decide", "fail", fields={"case": "brakes", "note": "Stale."}
    )
    again = tab.reopened()
    assert [
        (case.outcome, case.checks[-1].decided_by, case.checks[-1].note) for case in again.state.run.cases[0:3:2]
    ] == [("complete", "owner", "Good."), ("failed", "owner", "")]
    assert again.go("case=brakes").do("review.decide", "clear").reopened().state.run.cases[0].outcome == "ungraded"


def test_users_text_is_escaped_in_every_view(tab):
    files = {
        f"s/documents/{MARKUP}.md": f"# {MARKUP}\nferry {MARKUP}",
        "s/suite.json": {"format": 1, "name": MARKUP, "description": MARKUP},
        "s/questions.jsonl": [
            {"id": MARKUP, "question": f"ferry {MARKUP}", "must_say": f"{MARKUP} z", "note": MARKUP, MARKUP: MARKUP}
        ],
    }
    tab.drop(files).do("shelf.freeze").do("shelf.freeze").do("editor.open_form", "case:0")
    tab.do("shelf.rename", next(iter(tab.state.shelf.runs)), value=f'"{MARKUP}')
    for view in VIEWS:
        tab.go(to_url(Route(view=view, case=MARKUP)) + f"&view={view}")
        assert MARKUP in tab.text and "<img" not in "".join(tab.host.regions.values())


def test_the_stored_sample_of_browser_storage_opens_whole(tab):
    store = msgspec.msgpack.decode((ROOT / "tests/samples/format-1/browser-storage.msgpack").read_bytes())
    opened = Tab(tab.loop, "", store)
    opened.go(f"suite={next(iter(opened.state.suites))}")
    assert [slot.run.name for slot in opened.state.shelf.slots] == ["Baseline"]
    assert (opened.state.run.score, opened.state.run.cases[0].checks[0].decided_by) == ("1 of 1", "owner")
    assert [notes.remarks for notes in opened.state.notes.values()] == ["Kept."] and opened.state.test_scorings == 1
