"""An assistant at a URL, its conversations and a log, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.test_whole_jobs import look
from tests.support.assistant_server import Sent, events

QUESTIONS = 'conversation,question,must_say\nhours,"When do you ""open""?",at 9\nhours,And {Sunday}?,at 9\n'


@pytest.fixture
def asking(bench, bot):
    bench.allowed.append(bot.url)
    return bench.drop({"q.csv": QUESTIONS}).view("workbench").set("Answered by", "url")


def test_paste_curl_send_one_question_pick_the_answer_and_run(asking, bot):
    bot.script = lambda request: {"data": {"title": "Hours", "say": "We open at 9.", "docs": ["Open at 9."]}}
    body = json.dumps({"query": "Hi?", "history": []})
    asking.set("URL, or a curl command", f"curl {bot.url} \\\n -H 'Authorization: Bearer sk-0123456789' -d '{body}'")
    expect(asking.field("URL, or a curl command")).to_have_value(bot.url)
    asking.press("Send one question").set("The answer is at", "data.say").shows("We open at 9.", "#tried").shows(
        "With 1 passage"
    )
    look(asking, "url")
    asking.press("Ask every case").shows("2 of 2", "#score").open_case("2").shows(
        'When do you "open"?', ".conversation"
    )
    assert bot.requests[-1] == {
        "query": "And {Sunday}?",
        "history": [
            {"role": "user", "content": 'When do you "open"?'},
            {"role": "assistant", "content": "We open at 9."},
        ],
    }
    stored = asking.page.evaluate(
        """async () => {
            const records = await (await import("./static/storage.js")).read({ prefix: "" });
            return JSON.stringify([records.map(([, bytes]) => new TextDecoder().decode(bytes)), localStorage]);
        }"""
    )
    assert "0123456789" not in stored + asking.page.content()
    asking.reload().shows("2 of 2", "#score")


def test_a_stream_a_slow_server_a_failing_one_and_a_huge_reply(asking, bot):
    bot.script = lambda request: events({"token": "We open "}, {"token": "at 9."})
    asking.set("URL, or a curl command", bot.url).press("Ask every case").shows("2 of 2", "#score")
    for reply, message in (
        (Sent("oops", status=500), "HTTP 500: oops"),
        (Sent("a" * 17_000_000), "larger than the limit of 16 MB"),
    ):
        bot.script = lambda request, reply=reply: reply
        asking.press("Send one question").shows(message, "#assistant")
    bot.script, sent = lambda request: Sent("At 9", delay=2), len(bot.requests)
    asking.set("Time limit (s)", 0.5).press("Ask every case").shows("it was not sent again", "#notice")
    assert len(bot.requests) == sent + 1
    asking.errors.clear()


def test_a_server_without_cors_is_told_from_one_that_is_not_there(asking, bot):
    bot.allows_pages = False
    asking.set("URL, or a curl command", bot.url).press("Ask every case").shows("(CORS)", "#notice")
    asking.shows("Access-Control-Allow-Origin: http://127.0.0.1:", "#notice")
    look(asking, "cors")
    bot.close()
    asking.press("Send one question").shows("Check that it is running", "#assistant").errors.clear()


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (390, 844)])
def test_the_agent_suite_and_a_log(bench, width, height):
    bench.visit("#suite=agent")
    bench.page.set_viewport_size({"width": width, "height": height})
    look(bench.shows("5 of 8", "#score"), "agent")
    look(bench.open_case("summary").shows("not allowed", ".conversation"), "conversation")
    look(bench.view("compare").open_case("refund").shows("first different call", ".differs"), "aligned")
    bench.drop({"log.csv": "time,user message,bot reply\n09:00,Open today?,Until 5.\n09:05,Parking?,No idea.\n"})
    look(bench.shows("2 answers to read", "#score"), "log")
    bench.view("review").press("Pass").press("Make it a case: 1").shows("is now a case of cases from log")
    look(bench, "promoted")
