"""A service's fault is never scored against the assistant, and never costs a reply twice."""

import asyncio
import json
import signal
import subprocess
import sys
import time

import pytest

import workflow
from app.core import events
from tests.support.builders import write_files
from tests.support.judge import judging
from tests.support.model_server import Say


def reply(message, finish="stop", **more):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": finish}
    return Say(body=json.dumps({"choices": [choice], **more}))


def error(status, **fields):
    return Say(status=status, body=json.dumps({"error": fields}))


def questions(count):
    return {"s/questions.jsonl": [{"id": n, "question": f"Question {n}?", "must_say": "yes"} for n in range(count)]}


@pytest.fixture
def ask(cli, server, tmp_path):
    def run(script, *flags, cases=1):
        server.script = script
        write_files(tmp_path, questions(cases))
        return cli("run", "s", "--endpoint", server.url, "--model", "m", "--json", *flags)

    return run


def kept(tmp_path):
    return sorted((tmp_path / ".stagecheck-cache").glob("*.json"))


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_rate_limit_slows_every_worker_and_uses_up_no_retries(ask, server):
    result = ask(lambda text: Say(status=429) if time.monotonic() < server.requests[0]["at"] + 0.4 else "yes", cases=12)
    assert result.json["totals"]["passed"] == 12
    assert 12 < result.json["spending"]["failed"] < 40


@pytest.mark.parametrize("say", [Say(status=500), Say(status=429), Say("no", status=400), Say(body="<html>")], ids=str)
@pytest.mark.parametrize("cases", [2, 60])
def test_a_service_that_fails_every_call_gives_no_score(ask, server, say, cases):
    result = ask(say, cases=cases)
    assert (result.status, result.out) == (2, "")
    assert "no score" in result.err
    assert len({sent["text"] for sent in server.requests}) < 20


def test_a_service_that_goes_down_halfway_stops_the_run(ask):
    result = ask(["yes"] * 3 + [Say(status=503)], "--concurrency", 1, cases=30)
    assert (result.status, "5 cases in a row" in result.err) == (2, True)


MODERATED = error(403, code=403, message="Not allowed", metadata={"reasons": ["x"], "flagged_input": "credit balance"})


@pytest.mark.parametrize(
    ("say", "reason"),
    [
        (Say("odd", status=400), "rejected the request (HTTP 400: odd)"),
        (Say(body="<html>"), "not in the openai format"),
        (Say("down", status=503), "failing or overloaded"),
        (Say(status=429), "limiting requests"),
        (Say("yes", delay=1), "time limit of 0.3 s"),
        (MODERATED, "moderation"),
    ],
)
def test_one_unanswered_case_is_counted_apart(ask, say, reason):
    made = ask(lambda text: say if "Question 1?" in text else "yes", "--timeout", 0.3, cases=3).json
    assert [made["totals"][name] for name in ("passed", "failed", "unanswered")] == [2, 0, 1]
    assert reason in made["cases"][1]["trace"]["answer"]["outage"]


def test_faults_that_belong_to_their_questions_never_stop_the_run(ask):
    assert ask([MODERATED] * 6 + ["yes"], "--concurrency", 1, cases=7).json["totals"]["unanswered"] == 6
    one_bad = ask(lambda text: Say(status=400) if "Question 0" in text else "yes", "--trials", 6, "--no-cache", cases=7)
    assert one_bad.json["totals"]["unanswered"] == 1


@pytest.mark.parametrize(
    ("say", "message"),
    [
        (Say("Your credit balance is too low to access the Anthropic API.", status=400), "out of credit"),
        (Say("You have reached your specified API usage limits.", status=400), "out of credit"),
        (error(200, code=402, message="More is needed"), "out of credit"),
        (Say(status=400, body='[{"error": {"message": "API key not valid. Please pass a valid API key."}}]'), "a key"),
        (Say("Forbidden", status=403), "a key"),
    ],
)
def test_an_account_s_fault_stops_the_run_under_any_status(ask, server, say, message):
    result = ask(say, "--concurrency", 1, cases=3)
    assert (result.status, len(server.requests), message in result.err) == (2, 1, True)


@pytest.mark.parametrize(
    "say",
    [
        error(200, code=502, message="Provider returned error"),
        error(200, code=429, message="Slow down"),
        reply({"content": "ye"}, "error"),
        Say(body=reply({"content": "no"}).body, headers={"Content-Length": 9999}),
        Say(body='{"choices": [{"mess'),
        Say("You exceeded your current quota, please check your plan and billing details.", status=429),
    ],
)
def test_a_passing_fault_is_retried(ask, say):
    made = ask([say, reply({"content": "yes"}, error=None)]).json
    assert (made["totals"]["passed"], made["spending"]["calls"]) == (1, 2)


@pytest.mark.parametrize("say", [Say(""), Say("yes", ending="cut_off"), Say("yes", ending="refused")])
def test_an_unusable_reply_is_not_kept(ask, say, tmp_path):
    assert (ask(say).json["totals"]["failed"], kept(tmp_path)) == (1, [])


def test_an_unusable_reply_in_an_old_cache_is_asked_for_again(ask, tmp_path):
    ask("no")
    kept(tmp_path)[0].write_text('{"text":"","ending":"cut_off","requests":[],"tokens_in":1,"tokens_out":1}')
    assert ask("yes").json["totals"]["passed"] == 1


CALL = {"id": "c", "type": "function", "function": {"name": "lookup", "arguments": '{"key":"k"}'}}
SIGNED = {"content": None, "tool_calls": [CALL | {"extra_content": {"google": {"thought_signature": "S"}}}]}
REASONED = {"content": "", "reasoning_content": "Hm.", "tool_calls": [CALL]}


@pytest.mark.parametrize("turn", [SIGNED, REASONED])
def test_the_assistant_s_turn_goes_back_as_it_came(ask, server, turn):
    assert ask([reply(turn, "tool_calls"), "yes"], "--tools").json["totals"]["passed"] == 1
    assert server.requests[1]["body"]["messages"][-2] == {"role": "assistant", **turn}


def test_thinking_blocks_go_back_as_they_came(ask, server):
    blocks = [
        {"type": "thinking", "thinking": "Hm.", "signature": "S"},
        {"type": "tool_use", "id": "c", "name": "lookup", "input": {"key": "k"}},
    ]
    ask([Say(body=json.dumps({"content": blocks})), "yes"], "--tools", "--protocol", "anthropic")
    assert server.requests[1]["body"]["messages"][-2] == {"role": "assistant", "content": blocks}


def test_a_call_that_no_server_would_take_back_is_mended(ask, server):
    ask([reply({"tool_calls": [{"function": {"name": "lookup", "arguments": "{oops"}}]}), "yes"], "--tools")
    (call,) = server.requests[1]["body"]["messages"][-2]["tool_calls"]
    assert call == {"id": "call_0", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}


def test_turns_kept_without_their_signature_are_reused_until_the_service_wants_it(ask, server, tmp_path):
    def script(text):
        if "tool_call_id" not in text:
            return reply(SIGNED)
        return "yes" if "thought_signature" in text else Say("missing a signature", status=400)

    ask(script, "--tools")
    for path in kept(tmp_path):
        path.write_text(json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != "raw"}))
    assert ask(script, "--tools").json["spending"]["calls"] == 0
    next(path for path in kept(tmp_path) if "lookup" not in path.read_text()).unlink()
    assert ask(script, "--tools").json["totals"]["passed"] == 1


def test_thinking_tokens_count(ask):
    usage = {"prompt_tokens": 15, "completion_tokens": 18, "total_tokens": 933}
    made = ask(reply({"content": "yes"}, usage=usage)).json
    assert (made["cost"]["tokens_out"], made["spending"]["tokens"]) == (918, 933)


@pytest.fixture
def judge(cli, server, tmp_path):
    def run(script, *flags, answer="Hi"):
        server.script = script
        write_files(tmp_path, {"q.jsonl": [{"question": "Q?", "rubric": "Be kind", "answer": answer}]})
        cli("run", "q.jsonl", "-o", "r.json", "--force")
        return cli("judge", "r.json", "--endpoint", server.url, "--model", "j", "--json", *flags).json["totals"]

    return run


@pytest.mark.parametrize("text", ["Five stars!", judging(9)])
def test_an_unreadable_verdict_is_asked_for_again(judge, text):
    assert (judge(text)["ungraded"], judge(judging(5))["passed"]) == (1, 1)


@pytest.mark.parametrize(("given", "sent"), [(100, 2048), (8000, 8000)])
def test_the_judge_s_limit_follows_a_higher_one(judge, cli, server, tab, given, sent):
    flags = ["--max-reply-tokens", given, "--no-cache"]
    judge(judging(5), *flags)
    cli("run", "q.jsonl", "--endpoint", server.url, "--judge-model", "j", *flags)
    first = workflow.load_run("r.json")
    second = workflow.run("q.jsonl", assistant=lambda task: "Hello")
    workflow.pairwise(first, second, endpoint=server.url, model="j", max_reply_tokens=given, cache=None)
    tab.go("suite=tickets").connect(server.url)
    tab.do(events.Remember("assistant tickets", fields={"max_reply_tokens": str(given)}), events.Judge())
    assert [request["body"]["max_tokens"] for request in server.requests] == [sent] * len(server.requests)
    assert len(server.requests) >= 4


def test_a_verdict_kept_under_the_lower_limit_is_reused(judge, server):
    judge(judging(5))
    assert (judge("?", "--max-reply-tokens", 8000)["passed"], len(server.requests)) == (1, 1)


def test_pairwise_keeps_no_unreadable_preference_and_scores_no_outage(ask, cli, server):
    ask("yes", "-o", "a.json", "--no-cache", cases=2)
    ask(lambda text: Say(status=500) if "Question 0" in text else "no", "-o", "b.json", "--no-cache", cases=2)
    for script, ungraded in ((judging({"better": "both"}), 2), (judging({"better": "tie"}), 1)):
        server.script = script
        result = cli("pairwise", "a.json", "b.json", "--endpoint", server.url, "--model", "j", "--json")
        assert result.json["ungraded"] == ungraded


def test_a_judge_that_stops_does_not_lose_a_function_s_answers(cli, server, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    questions = "question,rubric\n" + "".join(f"Question {n}?,Is polite\n" for n in range(8))
    write_files(tmp_path, {"bot.py": "def f(task):\n    return task.question", "q.csv": questions})
    server.script = Say(status=401)
    result = cli("run", "q.csv", "--python", "bot.py:f", "--endpoint", server.url, "--model", "j")
    (kept,) = tmp_path.glob("stagecheck-run-*.json")
    assert (result.status, str(kept) in result.err, workflow.load_run(kept).totals.cases) == (2, True, 8)


@pytest.mark.parametrize(("presses", "delay", "replies"), [(1, 1, 4), (2, 20, 0)])
def test_ctrl_c_keeps_the_calls_under_way_unless_pressed_again(server, tmp_path, presses, delay, replies):
    server.script = Say("yes", delay=delay)
    write_files(tmp_path, questions(8))
    command = [sys.executable, "-m", "workflow", "run", "s", "--endpoint", server.url, "--model", "m"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: len(server.requests) == 4)
        process.send_signal(signal.SIGINT)
        assert any("Waiting" in line for line in process.stderr)
        if presses == 2:
            process.send_signal(signal.SIGINT)
        assert process.wait(5) == 130
        said = process.stderr.read()
    assert (len(kept(tmp_path)), len(server.requests), "Traceback" in said) == (replies, 4, False)
    assert presses == 2 or "calls sent 4 (failed 0), replies reused 0, tokens 440" in said


@pytest.mark.parametrize("pause", [0, 1])
def test_cancel_in_the_page_keeps_the_calls_under_way(tab, server, pause):
    server.script = Say("review", delay=0.7)
    tab.go("suite=routing").connect(server.url).queue(events.AskModel())
    while len(server.requests) < 4:
        tab.loop.run_until_complete(asyncio.sleep(0.01))
    tab.queue(events.Cancel()).loop.run_until_complete(asyncio.sleep(pause))
    assert not pause or "calls sent 4 (failed 0), replies reused 0, tokens 440" in tab.text
    spending = tab.do(events.AskModel()).state.run.spending
    assert (len(server.requests), spending.reused) == (6, 4)
