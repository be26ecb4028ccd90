"""Damaged conversations, replies and other tools' files give a result or an error that names the fault."""

import json

import pytest

from tests.formats.importers.test_tool_files import RECORDED
from tests.formats.messages.test_no_call_is_missed import ASKED, MESSAGES, REPLIES, SAID
from tests.formats.test_fuzz import assert_read_or_refused, round_trip
from tests.support.assistant_server import Sent
from tests.support.builders import as_bytes, run_answers, suite_of
from workflow import run
from workflow.analysis.history import HistoryBuilder
from workflow.candidates.remote.curl import read_curl
from workflow.candidates.remote.replies import NoAnswer, likely_paths, read_reply
from workflow.candidates.remote.target import Received
from workflow.candidates.remote.template import Template
from workflow.formats.messages.events import StreamFailed
from workflow.runs.decisions import apply_table
from workflow.trace.task import Task

BOOKSHOP = run("bookshop")
CALLS = {"expected_calls": [{"name": "a", "arguments": {"b": [1]}}], "must_not_call": ["c"], "call_order": ["a"]}
TURN = {"question": "Q", "history": [ASKED, SAID], "conversation": "a", "inputs": {"n": [1.5]}, "tags": ["x"]}
YAML = b"defaultTest: {assert: [{type: contains, value: a}]}\ntests:\n- vars: &v {q: Who}\n- vars: *v\n"


def as_suite(name):
    def read(data):
        suite = suite_of({name: data})
        round_trip(
            run_answers(suite, None if suite.answers else [{"id": own.task.id, "answer": "a"} for own in suite.cases])
        )

    return read


def as_reply(data):
    received = Received(data.decode("utf-8", "replace"))
    likely_paths(received, {})
    try:
        read_reply(received, {}, Task("1", "Q"), [])
    except (NoAnswer, StreamFailed) as fault:
        assert str(fault)


def as_history(data):
    builder = HistoryBuilder()
    builder.add("run.json", data)
    assert builder.result().runs


def as_events(data):
    """The events are damaged as JSON, which keeps the stream whole."""
    as_reply(b"".join(b"data: %s\n\n" % line for line in data.splitlines()))


def reply_target(name, reply):
    if isinstance(reply, Sent):
        return f"{name}.jsonl", ("".join(own[6:-1] for own in reply.body).encode(), as_events)
    return (
        (f"{name}.json", (json.dumps(reply).encode(), as_reply))
        if isinstance(reply, dict)
        else (name, (reply.encode(), as_reply))
    )


TARGETS = {
    **{f"{name}.json": (json.dumps(make("Ada")).encode(), as_suite("log.json")) for name, make in RECORDED.items()},
    **dict(reply_target(*own) for own in REPLIES.items()),
    **{
        f"message {number}.jsonl": (as_bytes([{"messages": [ASKED, own, SAID], **CALLS}]), as_suite("log.jsonl"))
        for number, own in enumerate(MESSAGES)
    },
    "turns.jsonl": (as_bytes([TURN | CALLS | {"answer": "a", "tools": CALLS["expected_calls"]}]), as_suite("q.jsonl")),
    "calls.csv": (
        b"question,answer,expected_calls,tools\nQ,a,\"a(b=[1, {2: x}])\",\"[{'name': 'a'}]\"\n",
        as_suite("q.csv"),
    ),
    "promptfooconfig.yaml": (YAML, as_suite("promptfooconfig.yaml")),
    "curl": (
        b"""curl localhost -H 'A: b' -d '{"query": "Hi", "chat_id": "1"}'""",
        lambda data: Template(read_curl(data.decode("utf-8", "replace")).body),
    ),
    "decisions.csv": (
        b"id,verdict,tag,answer,sample\n5,fail,x,,\n",
        lambda data: round_trip(apply_table("d.csv", data, BOOKSHOP, "", skips_changed=True)),
    ),
    "history.json": (BOOKSHOP.to_json().encode(), as_history),
}


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_record_is_read_or_refused(name):
    assert_read_or_refused(name, *TARGETS[name])
