"""The calls of a trace: its tools' spans, and what its model asked for and was told."""

from typing import Any

from workflow.formats.dialects.conversations import record_of
from workflow.formats.dialects.pydantic_ai import is_output_tool
from workflow.formats.importers.traces.messages import said_by_model, sent_to_model
from workflow.formats.importers.traces.spans import INPUT, OUTPUT, TOOL_NAMES, Span
from workflow.formats.messages.calls import SpottedCall, arguments_in, calls_within, combined
from workflow.formats.messages.chat import is_chat, role_of
from workflow.formats.messages.outcomes import WAITING, outcome_in
from workflow.formats.tables.json_rows import to_json
from workflow.formats.tables.paths import at, opened

_ARGUMENTS = (
    "input.value",
    "gen_ai.tool.call.arguments",
    "ai.toolCall.args",
    "gcp.vertex.agent.tool_call_args",
    "traceloop.entity.input",
)
_RESULTS = (
    "output.value",
    "gen_ai.tool.call.result",
    "ai.toolCall.result",
    "gcp.vertex.agent.tool_response",
    "traceloop.entity.output",
)
# ADK sums up parallel calls in one more span, and asks for approval by a call of its own.
_NO_TOOLS = ("(merged tools)", "(merged)", "adk_request_confirmation")


def calls_of(spans: list[Span]) -> list[dict[str, Any]]:
    """Each has its `tool`, `input` and `output`, and what shows that it failed or did not run."""
    models = [span for span in spans if span.kind == "LLM"]
    asked = [call for span in models for call in record_of(said_by_model(span)).calls]
    told = [record_of(sent_to_model(span)).as_answer(is_whole=False)["tools"] for span in models]
    unmatched = combined(asked, max(told, key=len, default=[]))
    for span in spans:  # A graph's own state has each result's status, which the model's span leaves out.
        output = opened(span.first("output.value", "traceloop.entity.output"))
        if span.kind != "LLM" and is_chat(state := at(output, "messages") or at(output, "outputs.messages")):
            unmatched = combined(unmatched, record_of(state).as_answer(is_whole=False)["tools"])
            break
    calls = []
    for span in (span for span in spans if span.kind == "TOOL"):
        call = _call(span)
        namesakes = [other for other in unmatched if other["name"] == call["tool"]]
        if namesakes:
            twin = next((other for other in namesakes if other["arguments"] == arguments_in(call)), namesakes[0])
            unmatched = [other for other in unmatched if other is not twin]
            call = _with_what_the_model_saw(call, twin)
        calls.append(call)
    # Where tools or an agent leave spans, a last request that has none was not carried out.
    last = record_of(said_by_model(models[-1])).calls if models and len(models) < len(spans) else []
    for other in unmatched:
        outcome = outcome_in(other) or (WAITING if other in last else {"only_asked": "true"})
        calls.append({"tool": other["name"], "input": to_json(other["arguments"])} | outcome)
    return [call for call in calls if call["tool"] not in _NO_TOOLS and not is_output_tool(call["tool"])]


def _with_what_the_model_saw(call: dict[str, Any], twin: SpottedCall) -> dict[str, Any]:
    if arguments_in(call).keys() <= {"input"} and twin["arguments"]:  # A single text is recorded without its name.
        call = call | {"input": to_json(twin["arguments"])}
    return call | (outcome_in(twin) if "error" in twin else {})


def _call(span: Span) -> dict[str, Any]:
    name = span.first(*TOOL_NAMES, "traceloop.entity.name") or span.name.removeprefix("execute_tool ").removesuffix(
        ".tool"
    )
    given, result = opened(span.first(*_ARGUMENTS)), opened(span.first(*_RESULTS))
    if isinstance(given, dict) and "input_str" in given:  # OpenLLMetry wraps both.
        given = given.get("inputs") or given["input_str"]
    if isinstance(result, dict) and result.keys() == {"output", "kwargs"}:
        result = result["output"]
    if given is None and (messages := opened(span.first(INPUT))):  # Strands.
        given = at(calls_within(messages), "0.arguments") or at(messages, "0.content")
    if result is None and (messages := opened(span.first(OUTPUT))):
        result = at(messages, "0.parts.0.response") or at(messages, "0.content")
    call = {"tool": str(name), "input": _as_json(given), "output": _as_json(result), "failed": span.failed}
    if role_of(result) == "tool":  # LangChain's message, which has the status of a failure that was handled.
        outcome = outcome_in(at(record_of([{"role": "assistant", "tool_calls": [name]}, result]).calls, "0"))
        call |= outcome | {"output": outcome.get("result")}
    return call | (WAITING if span.attributes.get("held") and not span.failed else {})


def _as_json(value: Any) -> Any:
    return to_json(value) if isinstance(value, dict | list) else value
