"""Sweeping the user's own assistant in the page."""

import json

from app.core import events
from tests.support.shop import HANDBOOK, QUESTIONS, counting, sums


def swept(tab, bot, axes):
    bot.script = counting
    tab.drop({"q.csv": sums(20, held_out=2)}).go("candidate=url").do(events.TypeAddress(value=bot.url))
    return tab.go("view=diagnose").type("variants url", axes=axes)


def test_it_says_the_calls_first_shows_each_answer_and_survives_a_reload(tab, bot):
    assert ("2 variants × 20 cases: 40 calls" in swept(tab, bot, "k=2,99").text, bot.requests) == (True, [])
    tab = tab.do(events.TryVariants()).reopened()
    assert ("Best: k = 99 passes 20 of 20." in tab.text, "no idea" in tab.text, len(bot.requests)) == (True, True, 40)
    assert "do not confirm a lead. k = 99: 2 of 2; k = 2: 0 of 2" in tab.do(events.ConfirmVariant()).text
    exported = json.loads(tab.do(events.DownloadVariants()).host.downloads[-1])
    assert ([run["params"] for run in exported["runs"]], tab.state.test_scorings) == ([{"k": 2}, {"k": 99}], 1)


def test_a_sweep_that_fails_leaves_the_last_one(tab, bot):
    swept(tab, bot, "k=2,99").do(events.TryVariants()).type("variants url", axes="k=1").do(events.TryVariants())
    assert ("two variants or more" in tab.text, "Best: k = 99" in tab.text) == (True, True)


def test_neither_a_link_nor_another_sweep_downloads_the_search_model(tab):
    tab.go("view=diagnose").do(events.TryVariants()).drop({"handbook.md": HANDBOOK, "questions.jsonl": QUESTIONS})
    tab.go("view=workbench&retriever=dense")
    assert ("Download it (24 MB)" in tab.text, tab.host.is_search_model_stored, tab.state.run) == (True, False, None)


def test_a_sweep_of_an_earlier_assistant_says_so(tab, bot):
    assert "before you changed" not in swept(tab, bot, "k=2,99").do(events.TryVariants()).text
    assert "before you changed the request" in tab.do(events.TypeAddress(value=f"{bot.url}other")).text
