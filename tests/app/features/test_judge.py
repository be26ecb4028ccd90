"""The person's own chat as the judge, in the page's Python."""

import pytest

from app.core import events
from app.features.grading.state import packs_left
from tests.support.judge import judging, own_cases, reply_lines, reply_to
from tests.support.page import scored_by_the_command

REFERENCE = "Books can be returned within 14 days of purchase. The refund goes back to the original payment card."


def rows(number=25, answer="Bring it back soon."):
    return [
        {"question": f"Can I return book {n}?", "reference": REFERENCE, "answer": answer, "contexts": [REFERENCE]}
        for n in range(number)
    ]


@pytest.fixture
def asking(tab):
    return tab.drop({"q.jsonl": rows()}).go("judge=run")


def paste(tab, decide=4):
    return tab.do(events.PasteReply(reply_to(packs_left(tab.state)[0].text, decide)))


def test_one_copy_and_one_paste_confirm_25_paragraphs(asking, tmp_path):
    assert "Ask an AI judge about 25 cases" in asking.text
    assert "1 pack left, with 25 answers." in asking.text
    assert paste(asking).score == "25 of 25"
    for words in ("Read 25 verdicts.", "Nothing is left to judge.", "25 decided by a judge"):
        assert words in asking.text
    assert asking.reopened().score == "25 of 25"
    assert scored_by_the_command(asking, tmp_path / "ci")[0].score == "25 of 25"


def test_a_longer_run_survives_a_reload_and_asks_about_each_answer_once(tab):
    tab.drop({"q.jsonl": rows(45, "Soon. " * 350)}).go("judge=run")
    asked = []
    for left in range(len(packs_left(tab.state)), 0, -1):
        assert f"{left} pack" in tab.text
        asked += [case["question"] for case in own_cases(packs_left(tab.state)[0].text)]
        tab = paste(tab).reopened()
    assert (left, tab.score, len(asked), len(set(asked))) == (1, "45 of 45", 45, 45)


def test_after_an_edit_only_the_changed_answer_is_asked_about(asking):
    paste(asking).open_form("case", 3).edit(answer="Never.").go("edit=&judge=run")
    assert [case["answer"] for case in own_cases(packs_left(asking.state)[0].text)] == ["Never."]


def test_a_reply_that_cannot_be_used_says_what_to_paste_and_changes_nothing(asking):
    pack = packs_left(asking.state)[0].text
    asking.do(events.PasteReply("\n".join(reply_lines(pack)[:12])))
    before = asking.state.run
    assert (before.totals.passed, "with 15 answers" in asking.text) == (10, True)
    for reply, words in (("They all look fine.", "There is no verdict in it. Paste"), (pack, "This is the pack")):
        assert words in asking.do(events.PasteReply(reply)).text
        assert asking.state.run == before


def test_the_check_of_claims_changes_the_score_only_once_it_is_judged_and_loses_no_verdict(asking):
    paste(asking).do(events.CheckClaims("true"))
    assert asking.score == "25 of 25"
    paste(asking, lambda case: 1 if "book 7" in case["question"] else 4)
    assert (asking.score, asking.reopened().score) == ("24 of 25", "24 of 25")
    assert asking.do(events.CheckClaims("false")).score == "25 of 25"
    assert asking.do(events.CheckClaims("true")).score == "24 of 25"
    assert packs_left(asking.state) == []


def test_an_endpoint_that_replies_in_prose_is_an_error_and_takes_nothing_away(asking, server):
    paste(asking, lambda case: 4 if case["question"] < "Can I return book 2" else None)
    before, server.script = asking.state.run, "Looks good to me!"
    asking.connect(server.url).do(events.CheckClaims("true"), events.Judge())
    assert (asking.state.run, asking.state.notice.is_error) == (before, True)
    assert "12 decided by a judge" in asking.text
    server.script = judging()
    assert asking.do(events.Judge()).score == "25 of 25"


def test_a_person_s_decisions_are_not_asked_about(asking):
    asking.go("view=review").do(events.DecideAnswer("fail")).go("view=workbench&case=&judge=run")
    assert "with 24 answers" in asking.text
    assert paste(asking).score == "24 of 25"


def test_verdicts_can_be_removed_for_a_second_opinion_and_brought_back(asking):
    assert paste(asking).do(events.ForgetVerdicts()).score == "0 of 25"
    assert asking.reopened().score == "0 of 25"
    assert asking.do(events.Undo()).score == "25 of 25"


def test_the_judge_s_quotes_are_marked_as_text(tab):
    tab.drop({"q.jsonl": rows(1, "Send <b>pigeons</b> soon.")}).go("judge=run").do(events.CheckClaims("true"))
    said = {"correct": 1, "grounded": 1, "missing": ["within 14 days"], "unsupported": ["soon"], "reason": "<i>No</i>"}
    shown = "".join(paste(tab, said).go("case=1").host.regions.values())
    assert (">within 14 days</mark>" in shown, ">soon</mark>" in shown) == (True, True)
    assert "<b>" not in shown
    assert "<i>" not in shown


def test_pairwise_by_chat(tab):
    tab.drop({"q.jsonl": rows(6, "Roses")}).freeze().drop({"other.jsonl": rows(6, "Lilies")})
    if tab.state.intake:
        tab.accept()
    second = list(tab.freeze().state.shelf.runs)[1]
    assert "Ask an AI judge which is better" in tab.go("view=compare&among=frozen").text
    paste(tab.go(f"judge={second}"), lambda case: {"better": "first" if case["first"] == "Lilies" else "second"})
    assert "The second run wins 6" in tab.reopened().text


def test_undo_takes_back_one_reply_and_redo_brings_it_again(asking):
    assert paste(asking).do(events.Undo()).score == "0 of 25"
    assert asking.do(events.Redo()).score == "25 of 25"


def test_a_reply_may_be_dropped_as_a_file(asking):
    assert asking.drop({"reply.txt": reply_to(packs_left(asking.state)[0].text)}).score == "25 of 25"
    assert asking.state.workspace.source.having("document") == []
