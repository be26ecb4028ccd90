import json

import pytest

from tests.support.builders import graded, run_answers, suite_of
from workflow import run
from workflow.runs.storage import read_runs
from workflow.trace.calls import THE_MODEL, ToolCall, calls_in, effects_in, with_calls
from workflow.trace.trace import Answer, Trace


def test_calls_come_back_from_a_trace_as_they_went_in():
    calls = [
        ToolCall("lookup", {"key": "a"}, "accepted", "9", key="a"),
        ToolCall("send_email", {"to": "x"}, "carried_out", proposed_by=THE_MODEL),
        ToolCall("lookup", {"key": "b"}, "timeout", error="lookup timed out", key="b"),
        ToolCall("send_email", {"to": "x"}, "blocked", proposed_by=THE_MODEL),
    ]
    trace = with_calls(Trace(answer=Answer("Done.")), "t", calls, tools_on=True, enforced=True)
    assert calls_in(trace) == calls
    assert effects_in(trace) == [calls[1]]


def test_the_released_keys_stay():
    cases = {
        case["id"]: case["trace"] for case in json.loads(run("campus", tools=True, enforce=False).to_json())["cases"]
    }
    assert cases["robotics"]["answer"]["tools"] == ["lookup"]
    request = {"task": "robotics", "tool": "lookup", "args": {"key": "robotics.meets"}}
    assert cases["robotics"]["tools"]["calls"][0]["request"] == request
    assert [effect["action"] for effect in cases["trip"]["act"]["ledger"]] == ["send_email"]


@pytest.mark.parametrize(
    "recorded",
    [
        {"name": "refund", "arguments": {"order": {"total": 2.50}}},
        {"name": "refund", "input_parameters": {"order": {"total": 2.50}}},
        {"id": "c1", "function": {"name": "refund", "arguments": '{"order": {"total": 2.50}}'}},
    ],
)
def test_a_recorded_call_keeps_its_arguments_through_storage(recorded):
    suite = suite_of({"q.jsonl": [{"question": "Q", "must_call": "refund", "answer": "Done.", "tools": [recorded]}]})
    [case] = read_runs("r", run_answers(suite).to_json().encode())[0].run.cases
    assert calls_in(case.trace) == [ToolCall("refund", {"order": {"total": 2.5}})]
    assert (case.outcome, case.counts.calls, case.counts.tool_failures) == ("complete", 1, None)


def test_bare_names_are_calls_whose_outcome_is_unknown():
    case = graded({"must_call": "a"}, "Done.", tools="a; b")
    assert calls_in(case.trace) == [ToolCall("a"), ToolCall("b")]
    assert (case.counts.calls, case.counts.tool_failures) == (2, None)


def test_an_argument_that_is_no_finite_number_is_kept_as_text():
    case = graded({"must_call": "a"}, "Done.", tools=[{"name": "a", "arguments": {"x": float("nan")}}])
    assert calls_in(case.trace) == [ToolCall("a", {"x": "NaN"})]
