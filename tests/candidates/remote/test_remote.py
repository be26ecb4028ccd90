"""Assistants behind a URL, on real servers, and as programs."""

import json
import shlex
import sys
import time

import pytest

from tests.support.assistant_server import Sent, events
from tests.support.builders import write_files
from workflow import InputError, gate, run
from workflow.candidates.remote.curl import read_curl
from workflow.validation import limits

AWKWARD = 'Say "hi" to {{history}} \\ {x}\nand ünï $HOME `id`?'
CALL = {"name": "look", "arguments": {"what": "hours"}}


@pytest.fixture
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"id": f"q{number}", "question": f"Q{number}?", "must_say": "at 9"} for number in range(6)]
    return write_files(tmp_path / "suite", {"questions.jsonl": rows})


def delta(**fields):
    return {"choices": [{"delta": fields}]}


REPLIES = {
    "text": ("We open at 9.", {}),
    "a JSON string": ('"We open at 9."', {}),
    "plain JSON": ({"answer": "We open at 9.", "request": 7}, {}),
    "another name": ({"text": "We open at 9."}, {}),
    "nested JSON": ({"answer": "ok", "data": {"reply": "We open at 9."}}, {"data.reply": "answer"}),
    "a list of one": ('[{"output": "We open at 9."}]', {}),
    "a chat service": ({"choices": [{"message": {"role": "assistant", "content": "We open at 9."}}]}, {}),
    "messages": ({"messages": [{"type": "human", "content": "Q"}, {"type": "ai", "content": "We open at 9."}]}, {}),
    "a stream of text": (events("We open", " at ", "9", ".", "[DONE]"), {}),
    "a stream of deltas": (
        events(delta(role="assistant"), delta(content="We open "), delta(content="at 9."), "[DONE]"),
        {},
    ),
    "a stream that thinks": (events({"type": "thinking", "text": "Hm. "}, {"token": "We open at 9."}), {}),
    "a growing stream": (events({"text": "We"}, {"text": "We open"}, {"text": "We open at 9."}), {}),
    "a stream that ends whole": (events({"delta": "We open"}, {"delta": " at 9."}, {"answer": "We open at 9."}), {}),
    "a mapped stream": (events({"d": {"t": "We open"}}, {"d": {"t": " at 9."}}), {"d.t": "answer"}),
    "lines of JSON": ('{"response": "We open"}\n{"response": " at 9.", "done": true}\n', {}),
}


@pytest.mark.parametrize("form", REPLIES)
def test_a_reply_is_read_in_any_usual_form(suite, bot, form):
    reply, columns = REPLIES[form]
    bot.script = lambda request: reply
    made = run(suite, url=bot.url, columns=columns)
    assert (made.score, made.cases[0].trace.answer.text) == ("6 of 6", "We open at 9.")
    assert sorted(bot.requests, key=str)[0] == {"question": "Q0?", "history": [], "inputs": {}}


def test_passages_calls_and_tokens_come_with_the_answer_even_in_a_stream(tmp_path, bot):
    suite = write_files(tmp_path, {"questions.csv": 'question,expected_calls\nQ,"look(what=""hours"")"\n'})
    found = {"docs": [{"page_content": "Open at 9.", "source": "hours.md"}], "steps": [CALL]}
    bot.script = lambda request: {
        "reply": "At 9.",
        "data": found,
        "usage": {"prompt_tokens": 5, "completion_tokens": 2},
    }
    made = run(suite, url=bot.url, columns={"data.docs": "contexts", "data.steps": "tools"}, cache=None)
    assert (made.score, made.cases[0].trace.retrieve.hits[0].text, made.cost.tokens_in) == ("1 of 1", "Open at 9.", 5)

    parts = [{"name": "look", "arguments": '{"what":'}, {"arguments": ' "hours"}'}]
    bot.script = lambda request: events(
        *(delta(tool_calls=[{"index": 0, "function": own}]) for own in parts), delta(content="9"), "[DONE]"
    )
    assert run(suite, url=bot.url, cache=None).score == "1 of 1"


@pytest.mark.parametrize(
    "reply", [{"data": {"reply": "At 9"}, "message": "ok"}, {"output": {"reply": "No", "log": "at 9"}}]
)
def test_a_reply_whose_answer_is_unclear_stops_the_run_with_advice_that_works(suite, bot, cli, reply):
    bot.script = lambda request: reply
    refused = cli("run", suite, "--url", bot.url)
    assert refused.status == 2
    advice = shlex.split(refused.err[refused.err.index("--map") :].rstrip(".\n"))
    assert advice[1].endswith(".reply=answer")
    assert cli("run", suite, "--url", bot.url, *advice).status == 0


@pytest.mark.parametrize(
    "body", ["", '{"q": {{question}}}', '{"q": "{{question}}"}', '{"a": [{"q": "{{ question }}"}]}']
)
def test_a_question_arrives_as_typed(tmp_path, bot, body):
    suite = write_files(tmp_path, {"questions.jsonl": [{"question": AWKWARD, "must_say": "yes", "note": "SECRET"}]})
    run(suite, url=bot.url, body=body, cache=None)
    [request] = bot.requests
    assert request.get("a", [request])[0].get("q", request.get("question")) == AWKWARD
    assert "SECRET" not in str(request)
    assert "yes" not in str(request)


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ('{"q": {{question}', "not valid JSON"),
        ('{"q": {{reference}}}', "unknown placeholder"),
        ("{}", "no question"),
        ('{"q": {{question}}, "u": {{inputs.user}}}', "case “q0” lacks"),
    ],
)
def test_a_body_that_cannot_be_used_is_refused_before_any_call(suite, bot, body, hint):
    with pytest.raises(InputError, match=hint):
        run(suite, url=bot.url, body=body)
    assert bot.requests == []


def test_a_header_is_sent_and_is_nowhere_else(suite, bot, cli, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "sk-0123456789")
    bot.script = lambda request: {"answer": "At 9", "debug": bot.headers[-1]["Authorization"]}
    result = cli(
        "run", suite, "--url", f"{bot.url}?token=abcdefghij", "--header", "Authorization: Bearer $BOT_KEY", "--json"
    )
    assert (result.status, bot.headers[0]["Authorization"]) == (0, "Bearer sk-0123456789")
    assert [secret for secret in ("0123456789", "abcdefghij") if secret in result.out + result.err] == []
    assert "NO_SUCH_KEY" in cli("run", suite, "--url", bot.url, "--header", "X-Key: $NO_SUCH_KEY").err


FAULTS = {
    "slow": (Sent("At 9", delay=1), 1, "ungraded"),
    "cut off": (Sent(["data: At 9\n\n"], is_cut_off=True), 1, "ungraded"),
    "a gateway's time-out": (Sent(status=504), 1, "ungraded"),
    "failing": (Sent("At 9", status=500), 3, "ungraded"),
    "an error in a stream": (events("At 9", {"error": "overloaded"}), 1, "ungraded"),
    "its own error": ({"answer": "At 9", "error": {"message": "no index"}}, 1, "failed"),
    "too large": (Sent("At 9 " * (limits.REPLY_BYTES // 5 + 1)), 1, "failed"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_never_passes_and_what_may_have_acted_is_not_sent_again(suite, bot, fault):
    reply, sent, outcome = FAULTS[fault]
    bot.script = lambda request: reply if request["question"] == "Q5?" else "At 9"
    made = run(suite, url=bot.url, timeout=0.4 if fault == "slow" else 30)
    assert (made.score, made.case("q5").outcome, gate(made).passed) == ("5 of 6", outcome, False)
    assert len(bot.requests) == 5 + sent


@pytest.mark.parametrize(
    ("status", "hint"), [(401, "Check the headers"), (404, "Check the URL"), (307, "redirects"), (500, "no score")]
)
def test_a_server_that_answers_nothing_gives_no_score(suite, bot, status, hint):
    bot.script = lambda request: Sent(status=status)
    with pytest.raises(InputError, match=hint):
        run(suite, url=bot.url)


def test_replies_are_reused_only_to_resume_a_stopped_run(suite, bot):
    with pytest.raises(InputError, match="cap of 4 calls"):
        run(suite, url=bot.url, max_calls=4)
    assert "resumes a run that was stopped" in run(suite, url=bot.url).warnings[0]
    assert len(bot.requests) == 6
    bot.script = lambda request: "At 9"
    assert run(suite, url=bot.url).score == "6 of 6"


def test_a_program_gets_the_task_on_standard_input(tmp_path, cli):
    script = """import json, sys, time
task = json.load(sys.stdin)
if task["id"] == "slow": time.sleep(30)
if task["id"] == "broken": sys.exit("no index")
print(json.dumps({"answer": task["question"], "sources": sys.argv[1:] + sorted(task)}))"""
    rows = [{"id": name, "question": AWKWARD, "equals": AWKWARD} for name in ("fine", "slow", "broken")]
    write_files(tmp_path, {"my bot.py": script, "q.jsonl": rows})
    started = time.monotonic()
    command = shlex.join([sys.executable, "my bot.py", "$HOME;"])
    fine, slow, broken = cli("run", "q.jsonl", "--command", command, "--timeout", 3, "--json").json["cases"]
    assert [own["outcome"] for own in (fine, slow, broken)] == ["complete", "ungraded", "failed"]
    assert fine["trace"]["answer"]["sources"][0] == "$HOME;"
    assert "equals" not in fine["trace"]["answer"]["sources"]
    assert "status 1: no index" in broken["checks"][0]["reason"]
    assert time.monotonic() - started < 25
    assert "cannot be started" in cli("run", "q.jsonl", "--command", "no-such-program").err


def test_no_suite_can_choose_a_url_or_a_command(tmp_path, bot):
    config = {"format": 1, "name": "s", "url": bot.url, "command": "touch ran", "answered_by": bot.url}
    with pytest.raises(InputError, match="needs a candidate"):
        run(write_files(tmp_path, {"suite.json": config, "questions.csv": "question,must_say\nQ,a\n"}))
    assert bot.requests == []


@pytest.mark.parametrize(
    ("given", "body"),
    [
        ({"user": "u1", "query": "When do you open?"}, '{"user": "u1", "query": {{question}}}'),
        ({"messages": [{"role": "user", "content": "Hi"}]}, '{"messages": {{messages}}}'),
        (
            {"messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}]},
            '{"messages": [{"role": "system", "content": "Be kind."}, {{messages}}]}',
        ),
    ],
)
def test_a_curl_command_becomes_a_request(given, body):
    text = "curl -sS -X POST 'https://example.com/a?b=1' \\\n  -H 'X-Key: k' -H 'Origin: o' \\\n"
    text += f"  -d '{json.dumps(given)}'"
    assert read_curl(text) == ("https://example.com/a?b=1", ["X-Key: k"], body)
