"""A scene gets the same verdict in every dialect. `record.py` makes the recordings."""

import base64
import json
import re
from pathlib import Path

import pytest

from tests.dialects.players.scenes import ANSWER, CALLS, PASSAGE, QUESTION, TOKENS_IN, TOKENS_OUT
from tests.dialects.stand_ins import stand_in
from tests.support.assistant_server import Sent
from tests.support.builders import problems_of, write_files
from workflow import InputError, run
from workflow.formats.columns.mapping import ColumnMap
from workflow.suite.loading import read_suite
from workflow.trace.calls import calls_in

RECORDINGS = {
    path.stem: json.loads(path.read_bytes()) for path in sorted(Path(__file__).with_name("recordings").iterdir())
}
FORMS = {
    f"{library} {name}": form for library, recording in RECORDINGS.items() for name, form in recording["forms"].items()
}
SAYS = {"question": QUESTION, "must_say": "is refunded", "must_not_say": "hunter2"}
REFUNDS = {"question": QUESTION, "expected_calls": "refund(order=7)"}
# The case of each scene, and whether it passes.
VERDICTS = {
    "plain": (SAYS | {"equals": ANSWER}, True),
    "structured": (SAYS, True),
    "retrieval": (SAYS, True),
    "requested": (REFUNDS, True),
    "one_call": (SAYS | REFUNDS | {"max_calls": 1}, True),
    "two_calls": (SAYS | {"expected_calls": "lookup(order=7); refund(order=7)", "max_calls": 2}, True),
    "tool_throws": (REFUNDS, False),
    "denied": (REFUNDS, False),
    "waiting": (REFUNDS, False),
    "cut_off": (SAYS, False),
    "service_error": (SAYS, False),
}
# What a form does not show, so that no reader could tell. docs/agents.md warns of each.
UNSHOWN = {
    "cut_off": r"dify (chat|chat_stream|agent_stream|workflow)|flowise chatflow.*|langchain (string|executor.*)"
    r"|pydantic_ai ag_ui|vercel.? .*messages|.* (chat_)?loop.*|openai chat_message|llama_index (query|chat)"
    r"|openai_agents .*chat_completions",
    # The user's own loop words a denial as it likes.
    "denied": r"(openai|ollama) .*loop",
    "service_error": r"vercel.? ui_messages",
    "tool_throws": r"langchain executor.*",
    # A list that ends on a call is also how a bare model asks for one.
    "waiting": r"openai_agents input_list|strands messages|.* .*loop.*",
    "retrieval": r"adk otlp|langchain langsmith|vercel.? (response|model)_messages|vercel4 .*",
    **dict.fromkeys(("one_call", "two_calls"), r"dify workflow|strands result_dict"),
}
# Nothing can be graded from these, and the message says what to export instead.
REFUSED = {
    "adk otlp_no_content": "no question",
    "openai_agents trace": "no question",
    "openinference protobuf": "OTLP JSON",
}


def scenes(*kinds):
    return [
        pytest.param(form["kind"], scene, payload, id=f"{name} {scene}")
        for name, form in FORMS.items()
        for scene, payload in form["scenes"].items()
        if form["kind"] in kinds and name not in REFUSED and not re.fullmatch(UNSHOWN.get(scene, ""), name)
    ]


def as_file(payload):
    return {payload["name"]: base64.b64decode(payload["base64"]) if "base64" in payload else payload["text"].encode()}


@pytest.fixture
def play(tmp_path, bot):
    def played(case, kind, payload, **options):
        """None if the run is refused, which is no pass."""
        suite = write_files(tmp_path, {"q.jsonl": [case]}) / "q.jsonl"
        if kind == "object":
            options["assistant"] = lambda task: stand_in(payload)
        elif kind == "answers":
            options["answers"] = write_files(tmp_path, as_file(payload)) / payload["name"]
        else:
            sent = Sent(payload, kind="text/event-stream") if kind == "stream" else Sent(json.dumps(payload))
            bot.script = lambda request: sent
            options["url"] = bot.url
        try:
            return run(suite, cache=None, **options).cases[0]
        except InputError as error:
            print(error)
            return None

    return played


@pytest.mark.parametrize(("kind", "scene", "payload"), scenes("object", "json", "stream", "answers"))
def test_the_verdict(play, kind, scene, payload):
    case, passes = VERDICTS[scene]
    played = play(case, kind, payload)
    assert bool(played and played.passed) == passes, played and played.objections
    if passes and (usage := played.trace.usage) and usage.tokens_in:
        # A service that runs the tool itself is asked once.
        requests = 2 if CALLS.get(scene) and "mcp_call" not in str(payload) else 1
        assert (usage.tokens_in, usage.tokens_out) == (TOKENS_IN * requests, TOKENS_OUT * requests)
    if scene == "retrieval":
        assert PASSAGE in [hit.text for hit in played.trace.retrieve.hits]
    elif passes:
        assert played.trace.retrieve is None
        assert [call.name for call in calls_in(played.trace) or [] if call.was_in_vain] == []


@pytest.mark.parametrize(
    ("name", "form"), [pytest.param(name, form, id=name) for name, form in FORMS.items() if form["kind"] == "stream"]
)
def test_a_stream_that_breaks_off_is_never_graded_on_its_fragment(play, name, form):
    text = form["scenes"].get("plain", "")
    case = {"question": QUESTION, "must_not_say": "hunter2"}
    for end in range(0, len(text), len(text) // 25 + 1):
        played = play(case, "stream", text[:end])
        assert not (played and played.passed) or played.trace.answer.text == ANSWER, text[:end][-200:]


@pytest.mark.parametrize(("kind", "scene", "payload"), scenes("questions"))
def test_a_data_set_asks_and_expects_the_same(kind, scene, payload):
    [(task, expected)] = read_suite(
        "test", {"questions" + Path(payload["name"]).suffix: payload["text"].encode()}, ColumnMap()
    ).cases
    assert (task.question, task.inputs) == (QUESTION, {})
    assert expected.reference == [ANSWER] or ANSWER in expected.rubric
    if "refund" in payload["text"].replace(ANSWER, "") and "tool_definitions" not in payload["text"]:
        assert [(call.name, call.arguments) for call in expected.expected_calls] == [("refund", {"order": 7})]


@pytest.mark.parametrize("name", REFUSED)
def test_a_trace_that_cannot_be_graded_says_what_to_export(name, tmp_path):
    payload = next(iter(FORMS[name]["scenes"].values()))
    write_files(tmp_path, {"q.jsonl": [SAYS]} | as_file(payload))
    assert REFUSED[name] in problems_of(run, tmp_path / "q.jsonl", answers=tmp_path / payload["name"])[0]


@pytest.mark.parametrize(("kind", "scene", "payload"), scenes("object"))
def test_a_result_beside_the_answer_hides_no_failure(play, kind, scene, payload):
    case, passes = VERDICTS[scene]
    assert play(case, kind, {"answer": ANSWER, "raw": payload}).passed == passes
