"""Spans, from OTLP JSON, from OpenTelemetry's console exporter, or from the export of OpenAI's Agents SDK."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from workflow.formats.tables.paths import at, objects_at, opened

INPUT, OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
TOOL_NAMES = ("tool.name", "gen_ai.tool.name", "ai.toolCall.name")
_OPERATIONS = {
    "execute_tool": "TOOL",
    **dict.fromkeys(("retrieval", "vector_db_retrieve"), "RETRIEVER"),
    **dict.fromkeys(("chat", "text_completion", "generate_content"), "LLM"),
}
_AGENTS_KINDS = {"function": "TOOL", "generation": "LLM", "response": "LLM", "agent": "AGENT"}
_FAILED = (2, "STATUS_CODE_ERROR", "ERROR")


class Span(NamedTuple):
    """`kind` is as OpenInference names it."""

    trace: str
    start: int
    end: int
    name: str
    kind: str
    failed: bool
    attributes: dict[str, Any]

    def first(self, *keys: str) -> Any:
        return next((self.attributes[key] for key in keys if self.attributes.get(key) not in (None, "{}")), None)


def spans_in(row: dict[str, Any]) -> Iterator[Span]:
    """Of one object of a file."""
    if row.get("object") == "trace.span":
        yield _from_agents_sdk(row)
    elif row.get("object") == "trace":
        about = {"input.value": at(row, "metadata.question"), "output.value": at(row, "metadata.answer")}
        yield from [Span(str(row["id"]), 0, 0, "trace", "METADATA", False, about)] * any(about.values())
    elif at(row, "context.trace_id"):
        events = [(event["name"], event.get("attributes") or {}) for event in objects_at(row, "events")]
        times = _nanoseconds(row["start_time"]), _nanoseconds(row["end_time"])
        yield _span(row["context"]["trace_id"], times, row, dict(row.get("attributes") or {}), events)
    for resource in row.get("resourceSpans") or row.get("resource_spans") or row.get("batches") or []:
        for scope in resource.get("scopeSpans") or resource.get("scope_spans") or []:
            yield from map(_from_otlp, scope.get("spans", []))


def _from_otlp(span: dict[str, Any]) -> Span:
    start = int(span.get("startTimeUnixNano") or span.get("start_time_unix_nano") or 0)
    end = int(span.get("endTimeUnixNano") or span.get("end_time_unix_nano") or 0)
    events = [(event.get("name"), _attributes(event)) for event in objects_at(span, "events")]
    return _span(span.get("traceId") or span["trace_id"], (start, end), span, _attributes(span), events)


def _attributes(holder: dict[str, Any]) -> dict[str, Any]:
    return {item["key"]: _plain(item.get("value", {})) for item in holder.get("attributes", [])}


def _plain(wrapped: dict[str, Any]) -> Any:
    """An attribute's value, without the wrapper that OTLP puts around it and around each of its parts."""
    kind, value = next(iter(wrapped.items()), ("", None))
    if kind in ("arrayValue", "array_value"):
        return [_plain(item) for item in (value or {}).get("values", [])]
    if kind in ("kvlistValue", "kvlist_value"):
        return {item["key"]: _plain(item.get("value", {})) for item in (value or {}).get("values", [])}
    return value


def _span(
    trace: Any, times: tuple[int, int], span: dict[str, Any], attributes: dict[str, Any], events: list[tuple[Any, Any]]
) -> Span:
    attributes = _in_events(events) | attributes
    kind = attributes.get("openinference.span.kind") or _OPERATIONS.get(attributes.get("gen_ai.operation.name") or "")
    if not kind and (attributes.get("traceloop.span.kind") == "tool" or not attributes.keys().isdisjoint(TOOL_NAMES)):
        kind = "TOOL"
    elif not kind and ("gcp.vertex.agent.llm_request" in attributes or "llm.request.type" in attributes):
        kind = "LLM"
    failed = (at(span, "status.code") or at(span, "status.status_code")) in _FAILED
    failed = failed or attributes.get("gen_ai.tool.status") == "error"
    return Span(str(trace), *times, str(span.get("name", "")), str(kind or "").upper(), failed, attributes)


def _in_events(events: list[tuple[Any, Any]]) -> dict[str, Any]:
    """Strands keeps messages in a span's events."""
    attributes: dict[str, Any] = {}
    for name, fields in events:
        if name == "gen_ai.choice":
            content = opened(fields.get("message"))
            attributes[OUTPUT] = [
                {"role": "assistant", "content": content, "finish_reason": fields.get("finish_reason")}
            ]
        elif str(name).startswith("gen_ai.") and str(name).endswith(".message"):
            attributes.setdefault(INPUT, []).append(
                {"role": name.split(".")[1], "content": opened(fields.get("content"))}
            )
        elif str(name).startswith("gen_ai."):
            attributes |= fields
    return attributes


def _from_agents_sdk(span: dict[str, Any]) -> Span:
    data = span["span_data"]
    kind = _AGENTS_KINDS.get(data.get("type"), "")
    attributes = {
        INPUT if kind == "LLM" else "input.value": data.get("input"),
        OUTPUT if kind == "LLM" else "output.value": data.get("output"),
        "gen_ai.request.model": data.get("model"),
        "gen_ai.usage.input_tokens": at(data, "usage.input_tokens"),
        "gen_ai.usage.output_tokens": at(data, "usage.output_tokens"),
        # A function's span is written before its approval too, with no output.
        "held": kind == "TOOL" and data.get("input") is not None and data.get("output") is None,
    }
    times = _nanoseconds(span["started_at"]), _nanoseconds(span["ended_at"] or span["started_at"])
    return Span(
        str(span["trace_id"]),
        *times,
        str(data.get("name") or data.get("type")),
        kind,
        bool(span.get("error")),
        attributes,
    )


def _nanoseconds(time: str) -> int:
    return round(datetime.fromisoformat(time).timestamp() * 1e6) * 1000
