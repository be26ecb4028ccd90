"""Each screen begins with the answer, says a thing once, and leads somewhere."""

import html
import re

import pytest

from app.core import events
from app.features.practice.state.steps import STEPS
from app.features.results.state import listed
from tests.support.builders import ROOT
from tests.support.model_server import Say

POOL = {"monday.csv": (ROOT / "docs/examples/pool/monday.csv").read_bytes()}


def between(tab, start, end):
    """The words of the main region from one element to another."""
    markup = tab.host.regions["main"].partition(start)[2].partition(">")[2].partition(end)[0]
    return " ".join(html.unescape(re.sub("<[^>]*(>|$)", " ", markup)).split())


@pytest.mark.parametrize("suite", ["agent", "bookshop", "helpdesk", "routing", "support", "tickets", ""])
def test_the_summary_has_at_most_fifty_words_and_no_zero(tab, suite):
    summary = between(tab.go(f"suite={suite}") if suite else tab.drop(POOL), 'id="summary"', 'class="row next"')
    assert summary.startswith(f"{tab.score} cases pass")
    assert len(summary.split()) <= 50
    assert not re.search(r" 0 |unknown|complete|handled|--", summary.removeprefix(tab.score))


def test_a_cause_is_a_filter(tab):
    tab.drop(POOL).go("cause=contradicted")
    assert [case.id for case in listed(tab.state, tab.state.run)] == ["6"]


def test_a_case_begins_with_verdict_stage_and_step_and_has_its_answer_once(tab):
    case = between(tab.drop(POOL).go("case=1"), 'id="trace"', "</tr>")
    assert case.startswith("✕ Failed at Retrieve")
    assert case.index("Next:") < case.index("Expected")
    assert case.count("The pool closes at 9 pm.") == 1
    assert "ranked 3rd, and 2 were read" in between(tab.go("suite=campus&case=robotics"), 'id="trace"', "Apply k = 3")


def test_a_wrong_call_has_the_expected_argument_beside_it(tab):
    assert (
        "<del>&quot;low&quot;</del> expected <ins>&quot;high&quot;</ins>"
        in tab.go("suite=agent&case=outage").host.regions["main"]
    )


def test_a_model_s_results_show_its_answers(tab, server):
    server.script = lambda request: Say("Noon, I think.")
    tab.connect(server.url).go("suite=bookshop&candidate=model").do(events.AskModel())
    assert "Noon, I think." in between(tab, 'id="cases"', "</table>")


def test_an_agent_with_no_passages_is_given_no_share_of_support(tab):
    assert "supported" not in tab.go("suite=agent").text.lower()


def test_choosing_a_url_shows_its_form_and_one_s_own_questions_keep_it(tab):
    assert "Send one question" in tab.go("view=suite").do(events.Choose("candidate", "url")).text
    tab.drop({"q.csv": "question,reference\nOpen?,At 9\n"})
    assert ("It will be asked 1 question" in tab.text, "Send one question" in tab.text) == (True, True)


@pytest.mark.parametrize(
    ("address", "warns"),
    [
        ("https://bot.test/ask?api_key=abc123", True),
        ("https://bot.test/ask?v=2&access-token=abc", True),
        ("https://me:hunter2@bot.test/", True),
        ("https://bot.test:8443/ask?lang=en&keyword=x", False),
    ],
)
def test_a_key_in_a_url_gets_a_warning(tab, address, warns):
    assert ("This looks like a key" in tab.go("candidate=url").do(events.TypeAddress(address)).text) == warns


def test_what_code_prints_is_shown(tab):
    code = "print('loaded')\ndef assistant(task):\n    print('<b>', task['id'])\n    return 'x'\n"
    tab.go("candidate=python").type("code", assistant=code).do(events.RunFunction())
    assert {"loaded", "robotics"} <= set(between(tab, 'class="printed"', "</pre>").split())
    assert "<b>" not in tab.host.regions["main"]


def test_the_sweep_s_apply_leaves_a_frozen_run_and_its_yardsticks_stay(tab):
    [slot] = tab.freeze().state.shelf.runs
    references = tab.go(f"view=diagnose&run={slot}").state.sweep.value.references
    best = re.search(r'data-click="([^"]*)"[^>]*>Apply the best', tab.host.regions["main"])[1]
    assert tab.go(re.search('"changes":"(.*)"', html.unescape(best))[1]).score == "9 of 9"
    assert tab.go("view=diagnose").reopened().state.sweep.value.references == references
    assert "k = 3 · tools on</text>" in tab.host.regions["main"]


def test_an_audit_s_finding_has_its_question_a_link_and_one_cure(tab):
    main = tab.go("suite=bookshop&view=diagnose").host.regions["main"]
    assert re.search(r"edit=case%3A4[^>]*>5: How long do I get", main)
    assert not any("must_say" in finding and "Forbid" in finding for finding in main.split("<h3>"))


def test_review_marks_the_rows_that_are_cases_already(tab):
    tab.drop({"log.jsonl": [{"question": "Open?", "answer": "At 9."}, {"question": "Free?", "answer": "No."}]})
    text = tab.go("view=review").text
    assert text.index("Pass") < text.index("Open?")
    tab.do(events.DecideAnswer("pass"), events.DecideAnswer("pass"), events.MakeCase("1"))
    assert (tab.reopened().text.count("a case of cases from log"), tab.text.count("Make it a case")) == (1, 1)


def test_practice_keeps_the_added_case_and_closes_over_one_s_own_suite(tab):
    adding = next(number for number, step in enumerate(STEPS) if step.uses_own_copy)
    tab.do(events.JumpToStep(adding)).open_form("case").edit(question="Is there a pool?", must_say="no")
    tab.do(events.CheckStep(), events.JumpToStep(adding), events.JumpToStep(adding - 1), events.JumpToStep(adding))
    assert "Is there a pool?" in tab.text
    assert all(("needs a few lines of Python" in step.text) == any(ask.code for ask in step.asks) for step in STEPS)
    assert not tab.drop(POOL).state.route.practice


def test_a_document_with_a_comma_can_be_a_source(tab):
    documents = {"documents/Warranty, 2026.md": "It lasts two years.", "documents/Returns.md": "Within 14 days."}
    tab.drop(
        {"questions.csv": 'question,must_say,sources\nHow long does it last?,two,"Warranty, 2026.md, Returns.md"\n'}
        | documents
    )
    assert tab.state.run.cases[0].expected.sources == ["Warranty, 2026.md", "Returns.md"]
    tab.open_form("case", 0).edit(sources="Warranty, 2026.md")
    assert (tab.errors, tab.state.run.cases[0].expected.sources) == ({}, ["Warranty, 2026.md"])


def test_a_web_page_saved_as_a_workbook_is_named_as_one(tab):
    assert (
        "this is a web page" in tab.drop({"q.xlsx": "<!DOCTYPE html>\n<html><body><table></table></body></html>"}).text
    )
