"""A second file or a second tab takes nothing away unsaid."""

import pytest

from app.core import events
from app.features.decide.actions import BLOCKABLE, PROMPTS
from tests.support.page import Tab

HEADINGS = {
    "Ticket": "id",
    "What the customer asked": "question",
    "What we should say": "reference",
    "What Fin replied": "answer",
}


def month(answers, columns=(0, 1, 2, 3)):
    rows = [
        list(HEADINGS),
        *([f"T-{n}", f"How long is plan {n}?", f"{n + 2} days", said] for n, said in enumerate(answers)),
    ]
    return "".join(",".join(row[column] for column in columns) + "\n" for row in rows)


@pytest.fixture
def mapped(tab):
    tab.drop({"may.csv": month(["2 days", "9 days"])})
    tab.do(*(events.MapColumn(file="may.csv", column=column, value=field) for column, field in HEADINGS.items()))
    assert tab.accept().score == "1 of 2"
    return tab


@pytest.mark.parametrize(
    ("name", "columns"), [("june.csv", (0, 1, 2, 3)), ("june.csv", (1, 3)), ("may.csv", (0, 1, 2, 3))]
)
def test_next_month_s_file_is_another_set_of_answers(mapped, name, columns):
    mapped.drop({name: month(["2 days", "3 days"], columns)})
    if mapped.state.intake:
        assert mapped.state.intake.destination == "answers"
        mapped.accept()
    assert mapped.state.route.view == "compare"
    assert [live.run.score for live in mapped.state.set_runs.value.values()] == ["1 of 2", "2 of 2"]


def test_new_questions_say_which_answers_they_replace(mapped):
    mapped.drop({"june.csv": month(["2 days", "3 days"])}).do(events.ChooseDestination(value="questions"))
    assert "This replaces 1 answer that the table had." in mapped.text


def test_the_next_day_s_log_is_a_log_of_its_own(tab):
    for day, question in (("monday", "Open?"), ("tuesday", "Price?")):
        tab.drop({f"{day}.jsonl": [{"question": "Hi", "answer": "Hello."}, {"question": question, "answer": "Yes."}]})
    assert (len(tab.state.suites), [case.question for case in tab.state.run.cases]) == (2, ["Hi", "Price?"])


def form(name, **typed):
    fields = dict.fromkeys(BLOCKABLE, "false") | dict.fromkeys(PROMPTS, "") | typed
    return events.WriteNotes(["suite:campus"], name, fields)


def test_a_tick_in_one_tab_leaves_the_note_from_another(tab):
    other = Tab(tab.loop)
    other.host.store = tab.host.store
    tab.go("view=decide").do(form("remarks", remarks="First."))
    other.go("view=decide").do(form("remarks", remarks="Second."))
    tab.do(form("wrong_claims", remarks="First.", wrong_claims="true"))
    notes = tab.reopened().state.notes["suite:campus"]
    assert (notes.remarks, notes.block_on) == ("Second.", ["wrong_claims"])


def test_the_columns_outlast_an_edit_and_a_download(mapped):
    mapped.open_form("case", 0).edit(note="Checked.").go("edit=").do(events.DownloadSuite())
    elsewhere = Tab(mapped.loop).drop({"may.zip": mapped.host.downloads[-1]})
    for tab in (mapped, elsewhere):
        tab.drop({"june.csv": month(["2 days", "3 days"])}).accept()
        assert "Looks better: 1 case fixed" in tab.text


def test_a_downloaded_suite_compares_in_the_same_direction(mapped):
    mapped.drop({"june.csv": month(["2 days", "3 days"])}).accept().do(events.DownloadSuite())
    assert "1 case fixed" in Tab(mapped.loop).drop({"may.zip": mapped.host.downloads[-1]}).go("view=compare").text


def test_the_first_preview_guesses_each_column_and_no_code(tab):
    tab.drop({"may.csv": month(["2 days", "9 days"])})
    assert tab.state.intake.draft.previews[0].columns == HEADINGS | {"Ticket": "ignore"}
    assert "must_say" not in tab.text
    assert tab.accept().score == "1 of 2"


def test_changed_right_answers_and_new_questions_are_named_and_can_be_taken(mapped):
    june = month(["2 days", "3 days", "4 days"]).replace(",2 days,2 days", ",7 days,2 days")
    told = "This file changes the right answer of T-0 from “2 days” to “7 days”, and adds 1 question."
    assert f"{told} As answers alone, none of that is taken." in mapped.drop({"june.csv": june}).text
    mapped.do(events.ChooseDestination("update")).accept()
    assert [live.run.score for live in mapped.state.set_runs.value.values()] == ["0 of 3", "2 of 3"]
    assert "Looks better: 1 case fixed" in mapped.text
    assert "neither fixed nor broken: T-2." in mapped.text


def test_a_ticket_s_ref_is_no_right_answer(tab):
    tab.drop({"may.csv": month(["2 days", "9 days"]).replace("Ticket", "Ticket ref")})
    assert tab.state.intake.draft.previews[0].columns["What we should say"] == "reference"
