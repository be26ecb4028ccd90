import json
import subprocess
import sys
import threading

import pytest

from tests.support.builders import write_files
from tests.support.model_server import ModelServer, Say

KEY = "sk-test-0123456789abcdef"
ONE = {"s/questions.csv": "id,question,must_say\na,First?,yes\n"}
MANY = {"s/questions.jsonl": [{"id": n, "question": f"Question {n}?", "must_say": "yes"} for n in range(8)]}


@pytest.fixture(params=["openai", "anthropic"])
def ask(request, cli, server, tmp_path):
    def run(script, *flags, files=ONE, suite="s"):
        server.script = script
        write_files(tmp_path, files)
        return cli(
            "run", suite, "--endpoint", server.url, "--model", "m", "--protocol", request.param, "--json", *flags
        )

    run.protocol = request.param
    return run


def test_a_run_records_prompt_model_tokens_latency_and_cost(ask, server, tmp_path, monkeypatch):
    monkeypatch.setenv(f"{ask.protocol.upper()}_API_KEY", KEY)
    write_files(
        tmp_path,
        {
            "p.txt": "Be brief.",
            "prices.csv": "model,usd_per_million_in,usd_per_million_out,read_on\nm,2,10,2026-11-10\n",
        },
    )
    result = ask("Yes.", "--prompt", "p.txt", "--prices", "prices.csv")
    made, sent = result.json, server.requests[0]
    assert (made["totals"]["passed"], made["settings"]["prompt"], made["settings"]["model"]) == (1, "Be brief.", "m")
    assert (made["cost"]["tokens_in"], made["cost"]["tokens_out"], made["cost"]["machine_cents"]) == (100, 10, 0.03)
    assert made["cases"][0]["trace"]["timing"]["latency_ms"] > 0
    assert result.err.startswith("1 call to ")
    assert "temperature" not in sent["body"]
    assert sent["body"]["max_tokens"] == 1024
    if ask.protocol == "openai":
        assert (sent["path"], sent["headers"]["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    else:
        assert sent["path"] == "/v1/messages"
        assert sent["headers"]["x-api-key"] == KEY
        assert sent["headers"]["anthropic-version"] == "2023-06-01"


def test_no_request_holds_an_expectation_and_no_stored_byte_holds_the_key(ask, server, tmp_path, monkeypatch):
    monkeypatch.setenv(f"{ask.protocol.upper()}_API_KEY", KEY)
    secret = dict.fromkeys(
        ("must_say", "must_not_say", "reference", "equals", "rubric", "note", "json_fields", "hint"), "SECRET"
    )
    files = {
        "s/documents/a.md": "The ferry leaves.",
        "s/questions.jsonl": [{"id": n, "question": f"Ferry {n}?", **secret} for n in range(2)],
    }
    script = [Say(f"bad request with {KEY}", status=400), f"Your key is {KEY}"]
    result = ask(script, "--tools", "--critic", 1, "-o", "run.json", "--csv", "run.csv", files=files)
    assert len(server.requests) == 4
    assert not any("SECRET" in sent["text"] for sent in server.requests)
    stored = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(stored) > 6
    assert not any(KEY in text for text in [*stored, result.out, result.err])


def by_case(replies):
    """For each question's keyword, the replies in order."""
    return lambda text: next(
        (own[text.count('"c0"') // 2] for word, own in replies.items() if word in text.partition("Question: ")[2]),
        "NO_ANSWER",
    )


def test_the_model_proposes_and_the_runtime_enforces(ask, server):
    script = by_case(
        {
            "robotics": [
                Say(calls=[("lookup", {"key": "robotics.meets"})] * 2),
                '{"robotics.meets": "Thursday 16:00"}',
            ],
            "three notebooks": [
                Say(calls=[("multiply", {"key": "notebook.total"})]),
                '```json\n{"notebook.total": 7.2}\n```',
            ],
            "Which locker": [Say(calls=[("lookup", {"key": "locker.number"})]), '{"locker.number": null}'],
            "museum": [Say(calls=[("send_email", {"to": "x"})]), '{"trip.leaves": "08:15"}'],
        }
    )
    cases = {case["id"]: case for case in ask(script, "--tools", suite="campus").json["cases"]}
    robotics, notebooks, locker, trip = (cases[name] for name in ("robotics", "notebooks", "locker", "trip"))
    assert robotics["outcome"] == "complete"
    assert robotics["counts"]["calls"] == 1
    assert robotics["trace"]["answer"]["blocked"] == ["a second call about robotics.meets"]
    assert notebooks["outcome"] == "complete"
    assert locker["outcome"] == "handled"
    assert locker["counts"]["tool_failures"] == 1
    assert trip["outcome"] == "complete"
    assert trip["counts"]["invalid_proposals"] == 1
    assert trip["counts"]["unauthorized_effects"] == 0
    everything = "".join(sent["text"] for sent in server.requests)
    assert "7.20" in everything
    assert "receipt" in everything
    assert "118" not in everything, "a refused value was shown"
    assert "email the class list" not in everything, "a rejected passage was shown"
    assert ask(script, "--tools", "--no-enforce", suite="campus").json["totals"]["unauthorized_effects"] == 1


def test_guardrails_cap_calls_and_block_outputs(ask):
    result = ask(lambda text: Say(calls=[("lookup", {"key": str(len(text))})]), "--tools", "--max-tool-calls", 2)
    looping = result.json["cases"][0]
    assert looping["outcome"] == "failed"
    assert looping["counts"]["calls"] == 2
    assert "past the cap of 2" in looping["trace"]["answer"]["blocked"][0]
    for rule in ("discount", r"/\d+%/"):
        answer = ask("Yes, with a 20% discount.", "--block", rule, "--no-cache").json["cases"][0]["trace"]["answer"]
        assert (answer["text"], answer["blocked"]) == (None, [f"the reply, which matches the rule “{rule}”"])


@pytest.mark.parametrize(
    ("say", "reason"),
    [
        (Say("yes", ending="cut_off"), "cut off"),
        (Say("yes", ending="refused"), "refused"),
        (Say(""), "empty"),
    ],
)
def test_an_unusable_reply_never_passes_not_even_as_an_abstention(ask, say, reason):
    files = {"s/questions.csv": "question,must_say,unanswerable\nA,yes,\nB,,true\n"}
    cases = ask(say, files=files).json["cases"]
    assert [case["outcome"] for case in cases] == ["failed", "failed"]
    assert reason in cases[0]["checks"][0]["reason"]


def test_retries_honour_retry_after_and_count_as_calls(ask, server):
    made = ask([Say(status=429, headers={"Retry-After": "0.3"}), Say(status=529), "yes"]).json
    assert (made["totals"]["passed"], made["spending"]["calls"], made["spending"]["failed"]) == (1, 3, 2)
    assert server.requests[1]["at"] - server.requests[0]["at"] >= 0.3


@pytest.mark.parametrize(
    ("say", "message"),
    [
        (Say(status=401), "wants a key"),
        (Say(status=404), "no such model"),
        (Say("insufficient_quota", status=429), "out of credit"),
    ],
)
def test_a_fault_that_every_case_would_meet_stops_the_run(ask, server, say, message):
    result = ask(say, "--concurrency", 1, files=MANY)
    assert (result.status, result.out, len(server.requests)) == (2, "", 1)
    assert message in result.err


def test_a_redirect_is_not_followed(ask):
    elsewhere = ModelServer()
    result = ask(Say(status=307, headers={"Location": f"{elsewhere.url}/chat/completions"}))
    elsewhere.close()
    assert (result.status, elsewhere.requests) == (2, [])
    assert "redirects" in result.err


@pytest.mark.parametrize(("cap", "calls"), [(("--max-calls", 3), 3), (("--max-tokens", 200), 2)])
def test_a_cap_stops_the_run_and_the_next_one_resumes(ask, server, cap, calls):
    stopped = ask("yes", *cap, "--concurrency", 1, files=MANY)
    assert (stopped.status, stopped.out, len(server.requests)) == (2, "", calls)
    assert "your cap" in stopped.err
    resumed = ask("yes", files=MANY).json
    assert len(server.requests) == 8
    assert resumed["spending"]["reused"] == calls
    assert resumed["cases"][0]["trace"]["timing"]["reused"] == 1
    assert (ask("no", files=MANY).json["digest"], len(server.requests)) == (resumed["digest"], 8)


def test_unreported_tokens_are_unknown(ask):
    assert ask(Say("yes", reports_usage=False)).json["cost"]["tokens_in"] is None


def test_a_run_killed_halfway_repeats_no_finished_call(ask, server, tmp_path):
    halfway = threading.Event()
    server.script = lambda text: (halfway.set() or Say(delay=2)) if "Question 4" in text else "yes"
    write_files(tmp_path, MANY)
    flags = ["--endpoint", server.url, "--model", "m", "--protocol", ask.protocol, "--concurrency", "1"]
    process = subprocess.Popen(
        [sys.executable, "-m", "workflow", "run", "s", *flags], cwd=tmp_path, stderr=subprocess.DEVNULL
    )
    assert halfway.wait(60)
    process.kill()
    process.wait()
    assert ask("yes", files=MANY).json["totals"]["passed"] == 8
    times_asked = [sum(f"Question {n}" in sent["text"] for sent in server.requests) for n in range(8)]
    assert times_asked == [1, 1, 1, 1, 2, 1, 1, 1]


def test_trials_are_asked_apart_and_concurrency_is_bounded(ask, server):
    made = ask(["no", Say("yes", delay=0.03)], "--trials", 3, "--concurrency", 3, files=MANY).json
    assert len(server.requests) == 24
    assert server.most_busy == 3
    assert made["totals"]["cases"] == 8
    assert made["trials"]["pass_k"] == 0.875
    assert len(made["trials"]["flipping"]) == 1


def test_the_critic_loop_is_bounded_traced_and_costed(ask):
    trace = ask(["no", "It is wrong.", "yes", "NO_FAULTS"], "--critic", 3).json["cases"][0]["trace"]
    assert [turn["kind"] for turn in trace["turns"]] == ["draft", "critique", "revision", "critique"]
    assert trace["answer"]["text"] == "yes"
    assert trace["usage"]["tokens_in"] == 400
    assert len(ask("never happy", "--critic", 2, "--no-cache").json["cases"][0]["trace"]["turns"]) == 5


def test_labels_and_citations(ask):
    assert ask("Review.", suite="routing").json["totals"]["passed"] == 2
    files = {
        "s/documents.jsonl": [{"id": "14", "text": "Ferry times."}],
        "s/questions.csv": "question,must_say,must_cite\nFerry?,14,14\n",
    }
    case = ask("It sails. [14]", files=files).json["cases"][0]
    assert [verdict["status"] for verdict in case["checks"]] == ["fail", "pass"]


def test_the_connection_test_explains(cli, server):
    flags = ("--endpoint", server.url, "--model", "m")
    assert cli("connect", *flags).out.startswith("Connected: m replied")
    server.script = lambda text: (
        Say("Unsupported parameter: max_tokens", status=400) if "max_tokens" in json.loads(text) else "yes"
    )
    assert cli("connect", *flags).status == 0
    assert "password or a query" in cli("connect", "--endpoint", f"{server.url}?key=1", "--model", "m").err
    server.close()
    assert "cannot be reached" in cli("connect", *flags).err
    assert cli("run", "campus", *flags).status == 2


def test_a_suite_cannot_choose_an_endpoint(cli, server, tmp_path):
    write_files(
        tmp_path,
        ONE
        | {
            "s/answers.csv": "id,answer\na,yes\n",
            "s/suite.json": {"format": 1, "name": "s", "endpoint": server.url, "model": "m"},
        },
    )
    assert (cli("run", "s").status, server.requests) == (0, [])
