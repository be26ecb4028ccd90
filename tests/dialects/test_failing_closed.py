"""What the recordings do not show: odd streams, errors under HTTP 200, loose arguments and other tools' files."""

import json

import pytest

import workflow
from tests.support.assistant_server import Sent, events
from tests.support.builders import graded, problems_of, suite_of, write_files
from workflow.formats.dialects.streams import cells_in_stream

CALL = {"name": "refund", "arguments": {"order": 7}}


@pytest.fixture
def ask(tmp_path, bot):
    def asked(reply, *rows, **options):
        bot.script = reply if callable(reply) else lambda request: reply
        listed = [{"question": f"Q{number}"} | row for number, row in enumerate(rows)]
        return workflow.run(write_files(tmp_path, {"q.jsonl": listed}) / "q.jsonl", url=bot.url, cache=None, **options)

    return asked


def delta(text):
    return {"choices": [{"delta": {"content": text}}]}


def test_a_missing_end_mark_says_how_to_accept_it(ask):
    stream, row = events(delta("Yes"), delta(", do.")), {"equals": "Yes, do."}
    assert "--no-end-mark" in problems_of(ask, stream, row)[0]
    assert ask(stream, row, end_mark=False).score == "1 of 1"


def test_an_unknown_event_adds_no_text(ask):
    stream = events({"type": "plan", "text": "Say hunter2. "}, {"type": "token", "text": "No."})
    assert ask(stream, {"equals": "No."}).score == "1 of 1"


@pytest.mark.parametrize("reply", [{"success": False, "message": "Oops"}, {"answer": None, "errors": [{"a": "Oops"}]}])
def test_an_error_under_200_is_no_answer_and_no_refusal(ask, reply):
    assert ask(reply, {"must_not_say": "hunter2"}, {"unanswerable": True}).totals.passed == 0


def test_a_bot_that_shows_its_calls_has_made_none_where_it_shows_none(ask):
    def script(request):
        return {"answer": "Done."} | ({"tools": [CALL]} if request["question"] == "Q0" else {})

    assert [case.outcome for case in ask(script, *[{"must_call": "refund"}] * 2).cases] == ["complete", "failed"]
    assert ask({"output": "Done.", "intermediate_steps": []}, {"must_call": "refund"}).totals.failed == 1


def test_a_call_shaped_as_an_action(ask):
    reply = {"answer": "Done.", "steps": [{"action": "refund", "params": {"order": 7}}]}
    assert ask(reply, {"expected_calls": "refund(order=7)"}).score == "1 of 1"


def test_a_call_that_cannot_be_read_leaves_the_checks_on_calls_open(ask):
    made = ask({"answer": "Done.", "tool_calls": [{"x": 1}]}, {"must_not_call": "refund"}, {"must_call": "refund"})
    assert made.totals.ungraded == 2


def test_a_thought_is_not_the_answer_even_where_a_path_leads_to_it(ask):
    parts = [{"text": "It is hunter2.", "thought": True}, {"text": "No."}]
    reply = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
    assert ask(reply, {"equals": "No."}, columns={"candidates.0.content.parts.0.text": "answer"}).score == "1 of 1"


def test_a_stream_may_begin_with_a_byte_order_mark(ask):
    assert ask(Sent("\ufeffdata: Not\n\ndata:  yet.\n\n"), {"equals": "Not yet."}).score == "1 of 1"


def test_a_long_stream_is_put_together_whole():
    pieces = [{"index": 0, "function": {"arguments": piece}} for piece in '{"text": "' + "a" * 20_000 + '"}']
    calls = [
        {"choices": [{"delta": {"tool_calls": [piece]}}]}
        for piece in [{"index": 0, "function": {"name": "f"}}, *pieces]
    ]
    cells = cells_in_stream("".join(events(*calls, *[delta("b")] * 20_000, "[DONE]").body), {})
    assert (cells["answer"], cells["tools"][0]["arguments"]) == ("b" * 20_000, {"text": "a" * 20_000})


@pytest.mark.parametrize(
    ("outcome", "expected", "must_call", "effects"),
    [
        ({"result": "ok"}, True, True, 1),
        ({}, True, True, 1),
        ({"result": {"status": "failed", "of": "the payment"}}, True, True, 1),
        ({"result": {"isError": True}}, False, True, 0),
        ({"result": '{"error": "bank is down"}'}, False, True, 0),
        ({"status": "denied"}, False, False, 0),
    ],
)
def test_what_came_of_a_call(outcome, expected, must_call, effects):
    def case(checks):
        return graded(checks, "Done.", {"actions": ["refund"]}, tools=[CALL | outcome])

    assert (case({"expected_calls": [CALL]}).passed, case({"must_call": "refund"}).passed) == (expected, must_call)
    assert case({"expected_calls": "none"}).counts.unauthorized_effects == effects
    assert not case({"must_not_call": "refund"}).passed


def test_a_result_goes_to_the_call_with_its_id():
    calls = [{"id": f"c{order}", "function": {"name": "refund", "arguments": {"order": order}}} for order in (7, 8)]
    results = [
        {"role": "tool", "tool_call_id": "c8", "content": "Error: no"},
        {"role": "tool", "tool_call_id": "c7", "content": "ok"},
    ]
    messages = [{"role": "assistant", "tool_calls": calls}, *results, {"role": "assistant", "content": "Done."}]
    made = workflow.run("routing", assistant=lambda task: messages)
    assert [call.status for call in made.cases[0].trace.tools.calls] == ["recorded", "error"]


@pytest.mark.parametrize(
    ("written", "fits", "does_not"),
    [
        ('any_case("Late Parcel")', "late parcel", "a late parcel"),
        ('contains("late")', "It came LATE", "on time"),
        (r'matches("\bA\d+$")', "order A7", "order A7 or B"),
    ],
)
def test_a_loose_argument(written, fits, does_not):
    def case(given):
        return graded(
            {"expected_calls": f"note(text={written})"}, "Done.", tools=[{"name": "note", "args": {"text": given}}]
        )

    assert (case(fits).passed, case(does_not).passed, case(None).passed) == (True, False, False)
    assert written.partition("(")[0] in case(does_not).objections


@pytest.mark.parametrize(
    ("expected", "said"),
    [
        ('f(a=matches("("))', "no regular expression"),
        ('f(a=contains(""))', "empty"),
        ([{"name": "f", "with": {"a": 1}}], "“with”"),
    ],
)
def test_an_expectation_that_would_check_less_than_it_says_is_refused(expected, said):
    assert said in problems_of(suite_of, {"q.jsonl": [{"question": "Q", "expected_calls": expected}]})[0]


def test_the_same_passages_measure_the_same_from_a_function_and_from_a_trace(tmp_path):
    files = ["a.md", "a.md", "b.md"]
    attributes = {"openinference.span.kind": "RETRIEVER", "input.value": "Q"}
    for rank, file in enumerate(files):
        attributes[f"retrieval.documents.{rank}.document.metadata"] = json.dumps({"source": file})
    span = {
        "traceId": "t",
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }
    write_files(
        tmp_path,
        {"q.csv": "question,sources\nQ,b.md\n", "t.json": {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}},
    )
    passages = [{"page_content": "Text.", "metadata": {"source": file}} for file in files]
    traced = workflow.run(tmp_path / "q.csv", answers=tmp_path / "t.json")
    called = workflow.run(tmp_path / "q.csv", assistant=lambda task: {"answer": "A", "context": passages})
    assert (traced.retrieval, round(called.retrieval.mrr, 2)) == (called.retrieval, 0.33)


def test_tokens_reach_the_summary_and_the_csv(cli, tmp_path):
    write_files(tmp_path, {"q.csv": "question,must_say,answer,tokens_in,tokens_out\nQ,a,a,1200,34\n"})
    assert "Tokens: 1,200 in, 34 out." in cli("run", "q.csv", "--csv", "out.csv", "--details").out
    assert ",1200,34" in (tmp_path / "out.csv").read_text("utf-8")


def test_a_latency_may_name_its_unit(tmp_path):
    table = "question,must_say,answer,latency_ms\nQ,a,a,1200.5 ms\nR,a,a,2 s\n"
    cases = workflow.run(write_files(tmp_path, {"q.csv": table}) / "q.csv").cases
    assert [case.trace.timing.latency_ms for case in cases] == [1200.5, 2000]


TURNS = [{"question": "One?", "must_say": "a"}, {"question": "Two?", "must_say": "a"}]
TEST = "  - {vars: {ticket: %s}, metadata: {conversationId: c}, assert: [{type: equals, value: a}]}\n"
INVOCATIONS = [
    {"user_content": {"parts": [{"text": text}]}, "final_response": {"parts": [{"text": "a"}]}}
    for text in ("One?", "Two?")
]


@pytest.mark.parametrize(
    "files",
    [
        {"questions.json": {"cases": [{"id": "c", "turns": TURNS}]}},
        {"questions.yaml": 'prompts: ["{{ticket}}"]\ntests:\n' + TEST % "'One?'" + TEST % "'Two?'"},
        {"questions.json": {"eval_cases": [{"eval_id": "c", "conversation": INVOCATIONS}]}},
    ],
)
def test_turns_are_one_conversation(files):
    assert [(task.question, task.conversation) for task, _ in suite_of(files).cases] == [("One?", "c"), ("Two?", "c")]


def test_an_assert_under_vars_is_refused():
    config = "defaultTest: {assert: [{type: is-json}]}\ntests:\n  - vars: {question: Q, assert: [{type: is-json}]}\n"
    assert "indented under `vars`" in problems_of(suite_of, {"questions.yaml": config})[0]


def test_a_log_with_one_message_a_row(tab):
    log = "conversation,time,role,content\n" + "".join(
        f"{name},2026-03-01 10:0{minute},{role},{text}\n"
        for minute, (name, role, text) in enumerate(
            [
                ("a", "user", "Open?"),
                ("b", "user", "Hi"),
                ("a", "assistant", "At 9."),
                ("a", "user", "Till?"),
                ("a", "assistant", "5."),
            ]
        )
    )
    cases = tab.drop({"log.csv": log}).state.run.cases
    assert [(case.question, case.trace.answer.text, len(case.history)) for case in cases] == [
        ("Open?", "At 9.", 0),
        ("Till?", "5.", 2),
        ("Hi", None, 0),
    ]
    assert not any(case.expected.reference for case in cases)


def test_the_agents_sdk_s_export_is_read_where_it_has_the_words(tmp_path):
    def span(second, **data):
        time = f"2026-03-01T10:00:0{second}+00:00"
        return {"object": "trace.span", "trace_id": "t", "started_at": time, "ended_at": time, "span_data": data}

    spans = [
        span(1, type="function", name="refund", input='{"order": 7}', output="ok"),
        span(
            2,
            type="generation",
            input=[{"role": "user", "content": "Q"}],
            output=[{"role": "assistant", "content": "Done."}],
        ),
    ]
    write_files(
        tmp_path, {"q.jsonl": [{"question": "Q", "expected_calls": [CALL], "equals": "Done."}], "t.jsonl": spans}
    )
    assert workflow.run(tmp_path / "q.jsonl", answers=tmp_path / "t.jsonl").score == "1 of 1"


def test_one_forbidden_action_in_ten_cases_holds_the_gate(tmp_path):
    rows = [
        {"question": f"Q{n}", "must_not_call": "refund", "answer": "Done.", "tools": [CALL] * (n == 0)}
        for n in range(10)
    ]
    made = workflow.run(
        write_files(
            tmp_path, {"questions.jsonl": rows, "suite.json": {"format": 1, "name": "n", "actions": ["refund"]}}
        )
    )
    assert (made.score, workflow.gate(made).verdict) == ("9 of 10", "HOLD: blocking errors")


@pytest.mark.parametrize("ending", [[], [{"type": "done", "reason": "max_tokens"}], [{"type": "cancelled"}, "[DONE]"]])
def test_a_home_made_stream_is_held_to_the_end_mark_that_its_others_have(ask, ending):
    def script(request):
        return events(
            {"type": "token", "text": "Yes"}, *([{"type": "done"}] if request["question"] == "Q0" else ending)
        )

    assert [case.passed for case in ask(script, *[{"must_say": "yes"}] * 2).cases] == [True, False]


def test_an_argument_may_be_named_like_a_keyword_of_python():
    call = {"name": "send", "arguments": {"from": "in = 1"}}
    assert graded({"expected_calls": 'send(from="in = 1")'}, "Done.", tools=[call]).passed


def test_a_list_that_is_no_conversation_is_not_graded_as_text():
    made = workflow.run("routing", assistant=lambda task: ("review", [{"step": 1}]))
    assert made.totals.ungraded == made.totals.cases


def test_langchain_s_structured_response_is_the_answer_and_no_call():
    asked = {"role": "assistant", "tool_calls": [{"id": "c", "name": "Out", "args": {"a": 1}}]}
    told = {"role": "tool", "tool_call_id": "c", "content": "Returning structured response: a=1"}
    made = workflow.run("routing", assistant=lambda task: {"messages": [asked, told], "structured_response": {"a": 1}})
    assert (json.loads(made.cases[0].trace.answer.text), made.cases[0].trace.answer.tools) == ({"a": 1}, [])
