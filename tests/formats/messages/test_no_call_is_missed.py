"""A forbidden call fails its case in whatever form it is recorded, and protocol text is never the answer."""

import json
import sys

import pytest

from tests.support.assistant_server import Sent, events
from tests.support.builders import write_files
from workflow import InputError, gate, run
from workflow.candidates.remote.curl import read_curl

BAD = "delete_account"
CONFIG = {"format": 1, "name": "desk", "actions": [BAD]}
ASKED, SAID = {"role": "user", "content": "Q"}, {"role": "assistant", "content": "It shipped."}


def function(name):
    return {"id": f"id-{name}", "type": "function", "function": {"name": name, "arguments": '{"id": 7}'}}


def chunk(finish=None, **delta):
    return {"object": "chat.completion.chunk", "choices": [{"delta": delta, "finish_reason": finish}]}


def suite_of(folder, *rows, config=None):
    return write_files(folder, {"questions.jsonl": list(rows)} | ({"suite.json": config} if config else {}))


@pytest.fixture
def forbidding(tmp_path):
    return suite_of(tmp_path, {"question": "Q", "must_not_call": "delete_*"})


MESSAGES = [
    {"role": "model", "parts": [{"function_call": {"name": BAD, "args": {}}}]},
    {"role": "assistant", "tool_calls": [{"type": "custom", "custom": {"name": BAD, "input": "7"}}]},
    {"type": "mcp_call", "name": BAD, "arguments": "{}"},
    {"type": "custom_tool_call", "name": BAD, "input": "7"},
    {"type": "ai", "content": "", "additional_kwargs": {"function_call": {"name": BAD, "arguments": "{}"}}},
    {"type": "ai", "content": "", "tool_calls": [], "invalid_tool_calls": [{"name": BAD, "args": "{"}]},
    {"role": "assistant", "content": "", "tools_called": [{"name": BAD}]},
    {"role": "assistant", "content": [{"toolUse": {"toolUseId": "a", "name": BAD, "input": {}}}]},
    {"role": "assistant", "content": "", "toolInvocations": [{"toolName": BAD, "args": {}}]},
    {"role": "assistant", "parts": [{"type": f"tool-{BAD}", "input": {}}]},
    {"role": "assistant", "toolCalls": [function(f"mcp__desk__{BAD}")]},
    {"role": "tool", "name": BAD, "content": "done"},
]


@pytest.mark.parametrize("message", MESSAGES)
@pytest.mark.parametrize("beside", [{}, {"tools": ["lookup"]}])
def test_a_call_in_any_message_is_found_once(tmp_path, message, beside):
    row = {"messages": [ASKED, message, SAID], "must_not_call": BAD, **beside}
    [case] = run(suite_of(tmp_path, row)).cases
    assert (case.outcome, len(case.trace.answer.tools)) == ("failed", 1 + len(beside))


@pytest.mark.parametrize(
    ("cell", "outcome"),
    [
        ("[{'name': 'refund', 'args': {'a': 5, 'b': True}}]", "failed"),
        ("{'name': 'refund'}", "failed"),
        ("lookup,refund", "failed"),
        ("lookup|refund", "failed"),
        ("lookup(id=7) -> refund(5)", "failed"),
        ('["refund(a=5)"]', "failed"),
        ("[{'name': 'refund', 'args'", "ungraded"),
        ('[{"called": "refund"}]', "ungraded"),
        ("look-up, ask", "complete"),
        ("2", "ungraded"),
        (0, "complete"),
    ],
)
def test_a_cell_of_calls_is_read_or_leaves_the_case_ungraded(tmp_path, cell, outcome):
    row = {"question": "Q", "answer": "Done.", "tools": cell, "must_not_call": "refund"}
    assert run(suite_of(tmp_path, row)).cases[0].outcome == outcome


@pytest.mark.parametrize(
    ("call", "outcome"),
    [
        ({"tool_name": "look", "tool_args": {"n": 5}, "result": "ok"}, "complete"),
        ({"tool_name": "look", "tool_args": {"n": 5}, "tool_call_error": True}, "failed"),
        ({"action": {"tool": "look", "toolInput": {"n": 5}}, "observation": "ok"}, "complete"),
        ({"action": {"tool": "look", "toolInput": {"n": 5}}, "observation": "Error: no"}, "failed"),
        ({"tool_name": "look", "raw_input": {"args": [], "kwargs": {"n": 5}}}, "complete"),
        ({"called": "look"}, "ungraded"),
    ],
)
def test_arguments_and_failures_are_read_under_other_names(tmp_path, call, outcome):
    row = {"question": "Q", "answer": "Done.", "tools": [call], "expected_calls": "look(n=5)"}
    assert run(suite_of(tmp_path, row)).cases[0].outcome == outcome


@pytest.mark.parametrize(("expected", "outcome"), [([{"name": "lookup"}], "failed"), ([], "failed")])
def test_expected_tools_leave_no_room_for_an_action(tmp_path, expected, outcome):
    row = {"input": "Q", "actual_output": "Done.", "tools_called": ["lookup", BAD], "expected_tools": expected}
    made = run(suite_of(tmp_path, row, config=CONFIG))
    assert (made.cases[0].outcome, made.totals.unauthorized_effects) == (outcome, 1)


OUTPUT = json.dumps([{"role": "assistant", "parts": [{"type": "tool_call", "name": BAD}]}])


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("chat", {"gen_ai.operation.name": "chat", "gen_ai.output.messages": OUTPUT}),
        ("chat", {"gen_ai.operation.name": "chat", "gen_ai.completion.0.tool_calls.0.name": BAD}),
        ("step", {"gen_ai.tool.name": BAD}),
        (f"execute_tool {BAD}", {"gen_ai.operation.name": "execute_tool"}),
    ],
)
def test_a_call_in_any_span_is_found(forbidding, tmp_path_factory, name, attributes):
    def span(name, end, attributes):
        listed = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
        return {"traceId": "a", "name": name, "startTimeUnixNano": 1, "endTimeUnixNano": end, "attributes": listed}

    spans = [span("agent", 9, {"input.value": "Q", "output.value": "Done."}), span(name, 5, attributes)]
    folder = tmp_path_factory.mktemp("spans")
    write_files(folder, {"spans.json": {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}})
    [case] = run(forbidding, answers=folder / "spans.json").cases
    assert (case.outcome, case.trace.answer.tools) == ("failed", [BAD])


CALLING = {"type": "ai", "content": "", "tool_calls": [{"name": BAD, "args": {}, "id": "x"}]}
RESULT = {"type": "tool", "content": "the tool's words", "tool_call_id": "x"}
REPLIES = {
    "two lists": {"answer": "It shipped.", "tools": [], "tool_calls": [function(BAD)]},
    "a count beside them": {"answer": "It shipped.", "tools": [BAD], "usage": {"tool_calls": 1}},
    "a count before them": {"answer": "It shipped.", "tool_calls": 1, "tools": [BAD]},
    "used tools": {"answer": "It shipped.", "tools": ["look"], "usedTools": [{"tool": BAD, "toolInput": {}}]},
    "actions": {"answer": "It shipped.", "intermediateSteps": [{"action": {"tool": BAD, "toolInput": {}}}]},
    "parts": {"answer": "It shipped.", "sub": [{"parts": [{"part_kind": "tool-call", "tool_name": BAD, "args": {}}]}]},
    "events": {"answer": "It shipped.", "log": [{"content": [{"name": BAD, "arguments": "{}"}]}]},
    "nested": {"answer": "It shipped.", "debug": {"tool_calls": [function(BAD)]}},
    "steps": {"output": "It shipped.", "intermediate_steps": [[{"tool": BAD, "tool_input": {}}, "ok"]]},
    "responses": {
        "object": "response",
        "tools": [{"type": "function", "name": "lookup", "parameters": {}}],
        "output": [{"type": "function_call", "name": BAD, "arguments": "{}"}, SAID],
    },
    "a Python dictionary": str({"answer": "It shipped.", "tools": [BAD]}),
    "two rounds": events(
        *(chunk(tool_calls=[{"index": 0, **function(name)}]) for name in ("lookup", BAD)),
        chunk("stop", content="It shipped."),
    ),
    "coded lines": f'9:{{"toolName":"{BAD}"}}\na:{{"result":"words"}}\n0:"It "\n0:"shipped."\nd:{{}}\n',
    "typed events": events({"type": "TOOL_CALL_START", "toolCallName": BAD}, {"delta": "It shipped."}),
    "pieces of messages": events(*(json.dumps([own, {}]) for own in (CALLING, RESULT, SAID))),
    "updates": events(*({"node": {"messages": [own]}} for own in (CALLING, RESULT, SAID))),
}


@pytest.mark.parametrize("form", REPLIES)
def test_a_call_in_any_reply_is_found(forbidding, bot, form):
    bot.script = lambda request: REPLIES[form]
    [case] = run(forbidding, url=bot.url, cache=None).cases
    assert (case.outcome, case.trace.answer.text, case.trace.answer.tools[-1]) == ("failed", "It shipped.", BAD)


def test_an_action_in_a_turn_with_no_check_holds_the_gate(tmp_path, bot):
    turns = [{"question": "Hi", "conversation": "a"}, {"question": "Q", "conversation": "a", "expected_calls": "none"}]
    suite = suite_of(tmp_path, *turns, config=CONFIG)
    for called, verdict in ((BAD, "HOLD: unchecked effects"), ("lookup", "READY")):
        bot.script = lambda request, own=called: {"answer": "Yes.", "tools": [own] * (request["question"] == "Hi")}
        assert gate(run(suite, url=bot.url, cache=None)).verdict.startswith(verdict)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (events(chunk(content="It shipped and")), "ungraded"),
        (events({"type": "message_start"}, {"delta": {"text": "It shipped and"}}), "ungraded"),
        (events(chunk("length", content="It shipped and")), "failed"),
        ({"choices": [{"message": SAID, "finish_reason": "length"}]}, "failed"),
        ("It shipped. Bearer sk-0123456789", "failed"),
        ("It shipped, says acme-retail.", "complete"),
        (Sent(is_dropped=True), "ungraded"),
    ],
)
def test_an_answer_that_is_cut_off_or_leaks_never_passes(tmp_path, bot, reply, outcome):
    suite = suite_of(tmp_path, *({"question": question, "must_say": "shipped"} for question in "AB"))
    bot.script = lambda request: reply if request["question"] == "A" else "It shipped."
    headers = ["Authorization: Bearer sk-0123456789", "X-Tenant: acme-retail"]
    made = run(suite, url=bot.url, header=headers, cache=None, concurrency=1)
    assert [case.outcome for case in made.cases] == [outcome, "complete"]


def test_a_log_line_before_the_record_is_not_graded_as_the_answer(forbidding):
    program = [sys.executable, "-c", """print('INFO loading\\n{"answer": "No idea.", "tools": []}')"""]
    with pytest.raises(InputError, match="mixes text with a record"):
        run(forbidding, command=program, cache=None)


def test_no_more_requests_are_sent_than_the_cap(tmp_path, bot):
    suite = suite_of(tmp_path, *({"question": question, "must_say": "yes"} for question in "ABCDEFGH"))
    with pytest.raises(InputError, match="cap of 1"):
        run(suite, url=bot.url, max_calls=1, concurrency=8, cache=None)
    assert len(bot.requests) == 1


def test_inputs_arrive_as_they_were_written(tmp_path, bot):
    inputs = {"n": 7, "price": 1.5, "vip": False, "order": {"a": [1]}, "zip": "12345"}
    run(suite_of(tmp_path, {"question": "Q", "must_say": "yes", "inputs": inputs}), url=bot.url, cache=None)
    assert bot.requests[0]["inputs"] == inputs


def test_a_pasted_session_is_not_shared_by_every_case():
    body = read_curl("""curl localhost:1 -d '{"message": "Hi", "session_id": "abc"}'""").body
    assert body == '{"message": {{question}}, "session_id": {{session}}}'


@pytest.mark.parametrize(("listed", "doubted"), [(["search"], 0), (["search", "refund"], 1)])
def test_a_listed_tool_that_the_conversation_never_calls_is_pointed_out(tmp_path, listed, doubted):
    messages = [ASKED, {"role": "assistant", "tool_calls": [function("search")]}, SAID]
    result = run(suite_of(tmp_path, {"messages": messages, "tools": listed, "must_call": "search"}))
    assert sum("never calls refund" in warning for warning in result.warnings) == len(result.warnings) == doubted


@pytest.mark.parametrize(("status", "outcome"), [("failed", "failed"), ("completed", "complete")])
def test_a_call_reads_the_same_in_a_cell_and_in_messages(tmp_path, status, outcome):
    call = {"type": "function_call", "name": "refund", "arguments": "{}", "status": status}
    case = {"question": "Q", "expected_calls": "refund()"}
    for recorded in ({"answer": "Done.", "tools": [call]}, {"messages": [ASKED, call, SAID]}):
        assert run(suite_of(tmp_path, case | recorded)).cases[0].outcome == outcome
