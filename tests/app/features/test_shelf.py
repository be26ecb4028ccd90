"""Export JSON has what is on screen, an import takes what is newer, and History outlasts a reload."""

import json

from msgspec.structs import replace

from app.core import events
from app.features.compare.state import frozen_names
from app.features.decide.state import decided
from tests.support.builders import ROOT
from tests.support.page import Tab
from workflow import run
from workflow.runs.run import PROMPTS
from workflow.suite.policy import BLOCKABLE


def write(tab, remarks):
    fields = dict.fromkeys(BLOCKABLE, "false") | dict.fromkeys(PROMPTS, "") | {"remarks": remarks}
    return tab.do(events.WriteNotes(decided(tab.state).keys, "remarks", fields))


def export(tab):
    return tab.do(events.ExportRuns()).host.downloads[-1]


def passed(exported):
    return [stored["totals"]["passed"] for stored in json.loads(exported)["runs"]]


def test_the_export_ends_with_the_run_on_screen_and_its_notes(tab):
    assert json.loads(export(write(tab, "Live.")))["notes"][0]["remarks"] == "Live."
    assert passed(export(tab.freeze())) == [7]
    assert passed(export(tab.go("tools=1"))) == [7, 9]
    assert "Exported 1 frozen run and the run on screen (9 of 9)." in tab.text


def test_beside_a_full_shelf_it_has_a_file_of_its_own_so_that_both_can_be_imported(tab):
    export(tab.do(*[events.Freeze()] * 6).go("tools=1"))
    assert list(map(passed, tab.host.downloads)) == [[9], [7] * 6]


def opened(tab):
    return tab.go(f"view=decide&run={next(iter(tab.state.shelf.runs))}")


def test_a_newer_copy_brings_its_name_and_notes_and_loses_none_of_ours(tab):
    first = export(write(tab, "First.").freeze())
    other = opened(Tab(tab.loop).drop({"e.json": first}))
    second = export(write(other, "Second.").do(events.RenameRun(other.state.slot, "Release")))
    opened(tab).drop({"e.json": second})
    assert (list(frozen_names(tab.state).values()), decided(tab.state).notes.remarks) == (["Release"], "Second.")

    write(tab, "Ours.").drop({"e.json": export(write(other, "Theirs."))})
    assert decided(opened(tab.reopened()).state).notes.remarks == "Ours.\n\nTheirs."
    assert decided(tab.do(events.Undo()).state).notes.remarks == "Ours."


def test_removing_a_run_leaves_the_others_their_numbers(tab):
    first, *_ = tab.freeze().freeze().freeze().state.shelf.runs
    assert list(frozen_names(tab.do(events.RemoveRun(first)).reopened().state).values()) == ["Run 2", "Run 3"]
    assert list(frozen_names(tab.freeze().state).values()) == ["Run 2", "Run 3", "Run 1"]
    assert list(frozen_names(tab.do(events.Undo(), events.Undo()).state).values()) == ["Run 1", "Run 2", "Run 3"]


def nights(*answers, start=0):
    return {
        f"night-{number}.json": run("agent", answers=f"answers-{name}.jsonl", name=f"night {number}").to_json()
        for number, name in enumerate(answers, start)
    }


def test_history_outlasts_a_reload_and_takes_one_more_run(tab):
    tab = tab.drop(nights(*["after"] * 5, "before", "before")).reopened()
    assert "The latest of 7 runs passed 5 of 8." in tab.text
    tab.drop({"night-0.json": nights("after", start=7)["night-7.json"]})
    assert ("The latest of 8 runs passed 8 of 8." in tab.reopened().text, tab.state.shelf.runs) == (True, {})
    assert tab.reopened().go(f"view=workbench&run={tab.state.run_files.history.runs[5].key}").score == "5 of 8"
    assert tab.do(events.CloseHistory()).reopened().state.run_files is None


def test_failing_since_has_a_date_and_opens_that_run(tab):
    runs = tab.drop(nights(*["after"] * 5, "before", "before")).state.run_files.history.runs
    link = tab.host.regions["main"].partition(f">night 5 ({runs[5].made_at[:10]})<")[0].rpartition("<a ")[2]
    assert f"run={runs[5].key}" in link


def test_history_has_each_group_s_scores(tab):
    stored = run(ROOT / "docs/examples/pool/monday.csv")
    tab.drop({f"{number}.json": replace(stored, name=f"run {number}").to_json() for number in range(7)})
    assert "lessons" + "0 of 1" * 5 in tab.text


def test_a_copy_that_was_reviewed_elsewhere_is_still_the_same_run(tab):
    other = opened(Tab(tab.loop).drop({"e.json": export(tab.freeze())}))
    other.go("view=review&show=failed").do(events.DecideAnswer("pass"))
    tab.drop({"e.json": export(other)})
    assert [frozen.score for frozen in tab.state.frozen.values()] == ["8 of 9"]
