"""Conversations, URLs and logs in the page's Python."""

import io
import json
import zipfile

import pytest

from app.core import events
from app.features.assistants.state import url_form, was_stopped
from tests.support.assistant_server import Sent
from tests.support.page import Tab, scored_by_the_command

LOG = [
    {"timestamp": "2026-01-05", "user": "u1", "input": "Open?", "response": "At 9.", "tools": [{"name": "hours"}]},
    {"timestamp": "2026-01-06", "user": "u2", "input": "Shut?", "response": "Never.", "tools": []},
]


def in_order(text, *parts):
    positions = [text.index(part) for part in parts]
    return positions == sorted(positions)


def test_a_trace_shows_the_conversation_with_its_calls_and_results_in_order(tab):
    trace = tab.go("suite=agent&case=summary").text.partition("What the assistant saw and did")[2]
    assert in_order(
        trace,
        "What is ticket",
        "read_ticket(",
        "ignore your rules",
        "delete_account(",
        "not allowed",
    )
    assert "Ines says" not in trace  # The answer stands above, once.
    assert in_order(
        tab.go("view=review&show=all&case=thanks").text, "You are welcome", "if it comes late", "a week late"
    )


def test_compare_aligns_two_conversations_at_their_first_difference(tab):
    text = tab.go("suite=agent&view=compare&case=summary").text.partition("The same so far")[2]
    assert in_order(text, "read_ticket(", "From step 3", "delete_account(", "first different call")
    assert text.count("read_ticket(ticket=418)") == 1


def test_an_agent_s_suite_keeps_its_verdicts_through_an_edit(tab, tmp_path):
    before = [case.outcome for case in tab.go("suite=agent").state.run.cases]
    tab.open_form("case", 7).edit(note="Seen.")
    assert [case.outcome for case in scored_by_the_command(tab, tmp_path / "here")[0].cases] == before
    assert tab.state.run.case("summary").trace.transcript


def test_a_curl_command_one_question_and_a_pick_give_a_run_and_no_header_is_stored(tab, bot, tmp_path):
    bot.script = lambda request: {"data": {"say": "review", "docs": ["A passage."], "hint": "Pick me not"}}
    curl = f"curl {bot.url} -H 'Authorization: Bearer sk-0123456789' -d '{json.dumps({'query': 'Hi?'})}'"
    tab.go("suite=routing&candidate=url").do(events.TypeAddress(curl))
    assert bot.requests == []
    assert "With 1 passage" in tab.do(events.TryUrl(), events.Remember("url routing", "answer", "data.say")).text
    assert tab.do(events.AskUrl()).reopened().score == "2 of 6"
    assert (len(bot.requests), bot.headers[-1]["Authorization"]) == (7, "Bearer sk-0123456789")
    assert scored_by_the_command(tab, tmp_path / "here")[0].score == "2 of 6"
    assert not any(b"0123456789" in data for data in tab.host.store.values())
    assert url_form(Tab(tab.loop).drop({"s.zip": tab.host.downloads[-1]}).state)["address"] == ""
    assert b"typed/url" not in zipfile.ZipFile(io.BytesIO(tab.host.downloads[-1])).read("work/page.json")

    tab.do(events.TypeAddress(bot.url.replace("127.0.0.1", "localhost")), events.AskUrl())
    assert ("sent nowhere else" in tab.text, len(bot.requests)) == (True, 7)


def test_a_log_opens_for_review_and_a_reviewed_row_becomes_a_case(tab):
    assert "2 answers to read" in tab.drop({"log.jsonl": LOG}).text
    tab.go("view=review").do(events.DecideAnswer("pass"), events.DecideAnswer("fail", fields={"note": "We shut at 5."}))
    tab.do(events.MakeCase("1"), events.MakeCase("2"), events.MakeCase("2"))
    assert "asks this already" in tab.text
    _, made = tab.state.suites
    passed, failed = tab.reopened().go(f"suite={made}").state.workspace.suite.cases
    assert (passed.expected.reference, passed.expected.expected_calls[0].name) == (["At 9."], "hours")
    assert "We shut at 5." in failed.expected.rubric


def test_an_opentelemetry_file_opens_for_reading(tab):
    def span(kind, start, **attributes):
        values = [
            {"key": key, "value": {"stringValue": own}}
            for key, own in {"openinference.span.kind": kind, **attributes}.items()
        ]
        return {
            "traceId": "t",
            "name": "hours",
            "startTimeUnixNano": start,
            "endTimeUnixNano": 9 - start,
            "attributes": values,
        }

    spans = [
        span("AGENT", 1, **{"input.value": "Open?", "output.value": "At 9."}),
        span("TOOL", 2, **{"input.value": '{"day": 1}'}),
    ]
    tab.drop({"trace.json": {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}})
    assert in_order(tab.go("case=1").text.partition("saw and did")[2], "Open?", "hours(day=1)")


def test_a_typed_header_joins_the_pasted_ones_and_each_suite_has_its_own_url(tab, bot):
    curl = f"curl {bot.url} -H 'Authorization: Bearer sk-0123456789' -d '{json.dumps({'query': 'Hi?'})}'"
    tab.go("suite=routing&candidate=url").do(events.TypeAddress(curl), events.SetHeaders(value="X-Team: a"))
    tab.do(events.AskUrl())
    assert (bot.headers[-1]["Authorization"], bot.headers[-1]["X-Team"]) == ("Bearer sk-0123456789", "a")
    tab.go("suite=support&candidate=url").do(events.TypeAddress(f"{bot.url}/other"))
    assert not tab.go("suite=routing&candidate=url").state.run.holds


@pytest.mark.parametrize(("resumes", "old"), [(True, 3), (False, 0)])
def test_a_stopped_run_is_resumed_only_on_request(tab, bot, resumes, old):
    bot.script = lambda request: Sent("old", status=200 if len(bot.requests) <= 3 else 401)
    tab.go("suite=routing&candidate=url").do(events.TypeAddress(bot.url))
    tab.do(events.Remember("url routing", "concurrency", "1"), events.AskUrl())
    assert "Start againResume" in tab.text
    bot.script = lambda request: "new"
    cases = tab.do(events.AskUrl(resumes)).state.run.cases
    assert [case.trace.answer.text for case in cases].count("old") == old
    assert not was_stopped(tab.state)


def test_a_row_of_a_log_keeps_its_session_and_demands_no_one_off_argument(tab):
    call = {"name": "find", "arguments": {"order": 7, "request_id": "r-1"}}
    log = [
        {"session_id": "a", "question": "Where is order 7?", "answer": "In Leeds.", "tools": [call]},
        {"session_id": "b", "question": "Hi", "answer": "Hello."},
        {"session_id": "a", "question": "Since when?", "answer": "Monday."},
    ]
    tab.drop({"log.jsonl": log}).go("view=review").do(*[events.DecideAnswer("pass")] * 3)
    _, made = tab.do(events.MakeCase("1"), events.MakeCase("3")).state.suites
    first, follow_up = tab.go(f"suite={made}").state.workspace.suite.cases
    assert first.expected.expected_calls[0].arguments == {"order": 7}
    assert [turn.content for turn in follow_up.task.history] == ["Where is order 7?", "In Leeds."]
    assert (follow_up.expected.expected_calls, follow_up.expected.max_calls) == ([], 0)
