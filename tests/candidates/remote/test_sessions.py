"""Requests copied from a browser, sessions, retries, and runs that are stopped or that overlap."""

import json
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest

from tests.support.assistant_server import Sent
from tests.support.builders import write_files
from workflow import run
from workflow.candidates.remote.curl import read_curl

TALK = [{"question": text, "must_say": "yes", "conversation": "c"} for text in ("One?", "Two?")]
ROWS = [{"question": f"Question {number}?", "must_say": "yes"} for number in range(8)]


@pytest.fixture
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_files(tmp_path, {"q.jsonl": ROWS}) / "q.jsonl"


@pytest.mark.parametrize(
    "command",
    [
        r"""curl 'http://h/a' -H 'x-key: k' --data-raw $'{"question":"It\'s here\u0021","mode":"it\'s 5%\u0021"}'""",
        r"""curl 'http://h/a' -X POST -H 'x-key: k' --data-raw $'{"question":"Here\041","mode":"it\'s 5%\041"}'""",
        'curl ^"http://h/a^" ^\n  -H ^"x-key: k^" ^\n'
        r"""  --data-raw ^"^{^\^"question^\^":^\^"Here?^\^",^\^"mode^\^":^\^"it's 5^%^!^\^"^}^" """,
    ],
)
def test_copy_as_curl(command):
    assert read_curl(command) == ("http://h/a", ["x-key: k"], """{"question": {{question}}, "mode": "it's 5%!"}""")


def bodies_sent(bot, tmp_path, example):
    sent = []
    bot.script = lambda body: sent.append(body) or Sent({"answer": "yes", "conversation_id": "given"})
    body = read_curl(f"curl {bot.url} -d '{json.dumps(example)}'").body
    for _ in range(2):
        run(write_files(tmp_path, {"talk.jsonl": TALK}) / "talk.jsonl", url=bot.url, body=body, cache=None)
    return sent


def test_use_chat_and_gemini_keep_their_parts(bot, tmp_path):
    message = {"id": "m", "role": "user", "parts": [{"type": "text", "text": "Hi"}]}
    second = bodies_sent(bot, tmp_path, {"id": "x", "messages": [message]})[1]
    assert [turn["parts"] for turn in second["messages"]][1:] == [
        [{"type": "text", "text": t}] for t in ("yes", "Two?")
    ]
    second = bodies_sent(bot, tmp_path, {"contents": [{"parts": [{"text": "Hi"}]}]})[1]
    assert second["contents"][1] == {"role": "model", "parts": [{"text": "yes"}]}


def test_a_session_is_one_conversation_of_one_run(bot, tmp_path):
    sent = bodies_sent(bot, tmp_path, {"question": "Hi?", "overrideConfig": {"sessionId": "abc"}})
    first, second, third, fourth = (UUID(body["overrideConfig"]["sessionId"]) for body in sent)
    assert first == second != third == fourth


def test_dify_gets_the_conversation_that_it_named(bot, tmp_path):
    sent = bodies_sent(bot, tmp_path, {"query": "Hi?", "response_mode": "blocking", "conversation_id": "old"})
    assert [body["conversation_id"] for body in sent] == ["", "given", "", "given"]


@pytest.mark.parametrize(("status", "options", "calls"), [(524, {}, 8), (500, {}, 10), (500, {"retries": 0}, 8)])
def test_what_may_have_acted_need_not_be_sent_again(bot, suite, status, options, calls):
    bot.script = lambda body: Sent("yes", status=status if body["question"] == "Question 3?" else 200)
    assert run(suite, url=bot.url, **options).spending.calls == calls


def test_two_runs_at_once_take_none_of_each_other_s_replies(bot, suite):
    halfway, go_on = threading.Event(), threading.Event()

    def script(body):
        if body["question"] == "Question 5?" and not halfway.is_set():
            halfway.set()
            go_on.wait(30)
        return Sent("yes")

    bot.script = script
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(run, suite, url=bot.url, concurrency=1)
        halfway.wait(30)
        second = run(suite, url=bot.url)
        go_on.set()
    assert [(made.spending.calls, made.spending.reused) for made in (first.result(), second)] == [(8, 0)] * 2


def test_a_cache_that_cannot_be_written_is_said(bot, suite):
    bot.script = lambda body: Sent("yes")
    assert "could not be kept" in run(suite, url=bot.url, cache=suite / "inside a file").warnings[0]


BOT = """import os, time
def answer(task):
    open("asked", "a").write(task["question"] + "\\n")
    if task["question"] == "Question 5?" and not os.path.exists("go on"):
        open("waiting", "w").close()
        time.sleep(60)
    return "yes"
"""


@pytest.mark.parametrize(
    ("stop", "edit", "reused"), [(signal.SIGINT, "", 5), (signal.SIGTERM, "", 5), (signal.SIGINT, "# mended", 0)]
)
def test_a_function_s_answers_outlast_a_stop_unless_it_changes(cli, suite, tmp_path, stop, edit, reused):
    write_files(tmp_path, {"bot.py": BOT})
    command = [sys.executable, "-m", "workflow", "run", suite, "--python", "bot.py:answer", "--concurrency", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "waiting").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert "Kept 5 answers" in process.communicate()[1]
    write_files(tmp_path, {"go on": "", "asked": "", "bot.py": BOT + edit})
    assert "8 of 8" in subprocess.check_output(command, text=True)
    assert len((tmp_path / "asked").read_text().splitlines()) == 8 - reused


def test_a_program_may_print_windows_1252(tmp_path):
    table = write_files(tmp_path, {"q.jsonl": [{"question": "Q", "must_say": "€5"}]}) / "q.jsonl"
    script = "import sys; sys.stdout.buffer.write('It costs €5.'.encode('cp1252'))"
    assert run(table, command=[sys.executable, "-c", script], cache=None).score == "1 of 1"
