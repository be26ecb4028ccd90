"""OpenTelemetry traces (OTLP JSON) as recorded answers, one row for each trace.

Spans are recognised by the OpenInference attributes and by OpenTelemetry's own `gen_ai` ones.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from workflow.formats.messages.calls import calls_within, merged
from workflow.formats.messages.chat import is_chat, reply_in, role_of, text_of
from workflow.formats.tables.json_rows import to_json
from workflow.formats.tables.links import Origin
from workflow.formats.tables.table import Row, Table
from workflow.validation.errors import refuse

_DOCUMENT_ATTRIBUTE = re.compile(r"retrieval\.documents\.(\d+)\.document\.(\w+)")
_MESSAGE_ATTRIBUTE = re.compile(r"([\w.]+?)\.(\d+)\.(?:message\.)?(role|content|contents\.\d+\.message_content\.text)")
_GEN_AI_KINDS = {
    "execute_tool": "TOOL",
    "retrieval": "RETRIEVER",
    "chat": "LLM",
    "text_completion": "LLM",
    "generate_content": "LLM",
}
_TOOL_NAMES = ("tool.name", "gen_ai.tool.name", "ai.toolCall.name")
_ASKED_CALL = re.compile(r"((?:llm\.output_messages|gen_ai\.completion)\.\d+\..*tool_calls\.\d+\..*)name")
_QUESTION_KEYS = ("question", "query", "input", "user_input", "messages")
_ANSWER_KEYS = ("answer", "response", "output", "result", "messages")


class _Span(NamedTuple):
    start: int
    end: int
    name: str
    kind: str
    failed: bool
    attributes: dict[str, Any]

    def first(self, *keys: str) -> Any:
        return next((self.attributes[key] for key in keys if key in self.attributes), None)


def recognises(table: Table) -> bool:
    """Whether it holds batches of spans."""
    return not {"resourceSpans", "resource_spans", "batches"}.isdisjoint(table.header)


def convert(batches: Table, origin: Origin) -> list[Table]:
    """A row for each trace."""
    # One trace is often exported in several batches.
    traces: dict[str, list[_Span]] = defaultdict(list)
    lines: dict[str, int] = {}
    line = None
    try:
        for line, batch in batches.rows:
            for span in _spans(batch):
                trace_id = str(span.get("traceId") or span["trace_id"])
                traces[trace_id].append(_read_span(span))
                lines.setdefault(trace_id, line)
        rows: list[Row] = [(lines[trace_id], _row(spans)) for trace_id, spans in traces.items()]
    except (AttributeError, KeyError, TypeError, ValueError, ArithmeticError, RecursionError):
        raise refuse(
            batches.file, "these spans are not in the OTLP JSON layout. Export them again as OTLP JSON.", line
        ) from None
    header = list({key: None for _, cells in rows for key in cells})
    return [Table(batches.file, header, rows, batches.problems, is_json=True)]


def _spans(batch: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for resource in batch.get("resourceSpans") or batch.get("resource_spans") or batch.get("batches") or []:
        for scope in resource.get("scopeSpans") or resource.get("scope_spans") or []:
            yield from scope.get("spans", [])


def _plain(wrapped: dict[str, Any]) -> Any:
    """An attribute's value, without the wrapper that OTLP puts around it and around each of its parts."""
    kind, value = next(iter(wrapped.items()), ("", None))
    if kind in ("arrayValue", "array_value"):
        return [_plain(item) for item in (value or {}).get("values", [])]
    if kind in ("kvlistValue", "kvlist_value"):
        return {item["key"]: _plain(item.get("value", {})) for item in (value or {}).get("values", [])}
    return value


def _read_span(span: dict[str, Any]) -> _Span:
    attributes = {item["key"]: _plain(item.get("value", {})) for item in span.get("attributes", [])}
    kind = attributes.get("openinference.span.kind") or _GEN_AI_KINDS.get(attributes.get("gen_ai.operation.name") or "")
    is_tool = attributes.get("traceloop.span.kind") == "tool" or not attributes.keys().isdisjoint(_TOOL_NAMES)
    return _Span(
        start=int(span.get("startTimeUnixNano") or span.get("start_time_unix_nano") or 0),
        end=int(span.get("endTimeUnixNano") or span.get("end_time_unix_nano") or 0),
        name=str(span.get("name", "")),
        kind=str(kind or ("TOOL" if is_tool else "")).upper(),
        failed=span.get("status", {}).get("code") in (2, "STATUS_CODE_ERROR"),
        attributes=attributes,
    )


def _row(unordered: list[_Span]) -> dict[str, Any]:
    spans = sorted(unordered, key=lambda span: (span.start, -span.end))
    # Wrappers with no input of their own, such as a whole process, say nothing about the answer or its latency.
    working = [span for span in spans if span.first("input.value", "gen_ai.input.messages") or span.kind] or spans
    models = [span for span in spans if span.kind == "LLM"]
    answering = [span for span in working if span.kind not in ("RETRIEVER", "TOOL", "EMBEDDING", "RERANKER")]
    outermost = max(answering, key=lambda span: (span.end, -span.start), default=None)
    questions = map(_question, working)
    answers = [
        _said(span.first("output.value", "gen_ai.output.messages"), _ANSWER_KEYS) for span in [outermost] if span
    ]
    answers += [
        _said(_messages(span, "llm.output_messages", "gen_ai.completion"), ())
        or _said(span.first("gen_ai.output.messages"), ())
        for span in models[-1:]
    ]
    retrievals = [span for span in spans if span.kind == "RETRIEVER"]
    documents = [document for span in retrievals for document in _documents(span)]
    # A call that the model asked for counts even where its tool left no span.
    calls = merged([_call(span) for span in spans if span.kind == "TOOL"], list(_asked_calls(models)))
    row = {
        "question": next(filter(None, questions), None),
        "answer": next(filter(None, answers), None),
        "tools": [call["tool"] for call in calls],
        "spans": {"documents": documents if retrievals else None, "calls": calls},
        "tokens_in": _tokens(
            models, "llm.token_count.prompt", "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"
        ),
        "tokens_out": _tokens(
            models, "llm.token_count.completion", "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"
        ),
        "model": models[-1].first("llm.model_name", "gen_ai.response.model", "gen_ai.request.model")
        if models
        else None,
        "latency_ms": Decimal((max(span.end for span in working) - working[0].start) // 1000) / 1000 or None,
    }
    if retrievals:
        row["sources"] = list(dict.fromkeys(document["file"] or document["id"] for document in documents))
    if outermost and outermost.failed:
        row["error"] = f"the span “{outermost.name}” ended in an error"
    return row


def _question(span: _Span) -> str | None:
    given = _said(span.first("input.value", "gen_ai.input.messages"), _QUESTION_KEYS, "user")
    return given or _said(_messages(span, "llm.input_messages", "gen_ai.prompt"), (), "user")


def _messages(span: _Span, *prefixes: str) -> list[dict[str, Any]]:
    """The messages that are spread over numbered attributes."""
    messages: dict[int, dict[str, Any]] = defaultdict(lambda: {"content": []})
    for key, value in span.attributes.items():
        match = _MESSAGE_ATTRIBUTE.fullmatch(key)
        if match and match[1] in prefixes and match[3] == "role":
            messages[int(match[2])]["role"] = value
        elif match and match[1] in prefixes:
            messages[int(match[2])]["content"].append(value)
    return [messages[number] for number in sorted(messages)]


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) and value.lstrip().startswith(("{", "[")) else value
    except ValueError:
        return value


def _said(value: Any, keys: tuple[str, ...], role: str | None = None) -> str | None:
    """The plain text in a span's input or output, which frameworks wrap in objects and lists of messages."""
    value = _parsed(value)
    if is_chat(value) and role is None:
        return reply_in(value) or None
    if role_of(value):
        return (text_of(value) or None) if role_of(value) == (role or "assistant") else None
    if isinstance(value, dict):
        inner = next((value[key] for key in (*keys, "content", "parts", "text") if value.get(key)), None)
        return inner if isinstance(inner, str) else _said(inner, keys, role)
    if (
        isinstance(value, list)
        and value
        and all(isinstance(part, dict) and part.get("type") == "text" for part in value)
    ):
        return text_of(value)
    if isinstance(value, list):
        spoken = [item for item in value if not role or role_of(item) in (role, None)]
        return _said(spoken[-1], keys, role) if spoken else None
    return value if isinstance(value, str) else None


def _documents(span: _Span) -> list[dict[str, Any]]:
    listed: dict[int, dict[str, Any]] = defaultdict(
        dict, enumerate(_parsed(span.first("gen_ai.retrieval.documents")) or [])
    )
    for key, value in span.attributes.items():
        if match := _DOCUMENT_ATTRIBUTE.fullmatch(key):
            listed[int(match[1])][match[2]] = value
    documents = []
    for rank, document in sorted(listed.items()):
        metadata = _parsed(document.get("metadata"))
        file = str(metadata.get("source") or metadata.get("file_name") or "") if isinstance(metadata, dict) else ""
        name = str(document.get("id") or f"{file or 'passage'}#{rank + 1}")
        documents.append(
            {"id": name, "file": file, "text": str(document.get("content", "")), "score": document.get("score")}
        )
    return documents


def _asked_calls(models: list[_Span]) -> Iterator[dict[str, Any]]:
    for span in models:
        for call in calls_within(_parsed(span.first("gen_ai.output.messages"))):
            yield {"tool": call["name"], "input": _as_json(call["arguments"])}
        for key, name in span.attributes.items():
            if found := _ASKED_CALL.fullmatch(key):
                yield {"tool": str(name), "input": span.first(f"{found[1]}arguments")}


def _call(span: _Span) -> dict[str, Any]:
    return {
        "tool": str(span.first(*_TOOL_NAMES) or span.name.removeprefix("execute_tool ").removesuffix(".tool")),
        "input": _as_json(span.first("input.value", "gen_ai.tool.call.arguments", "ai.toolCall.args")),
        "output": _as_json(span.first("output.value", "gen_ai.tool.call.result", "ai.toolCall.result")),
        "failed": span.failed,
    }


def _as_json(value: Any) -> Any:
    return to_json(value) if isinstance(value, dict | list) else value


def _tokens(models: list[_Span], *keys: str) -> int | None:
    counts = [span.first(*keys) for span in models]
    return sum(map(int, counts)) if counts and None not in counts else None
