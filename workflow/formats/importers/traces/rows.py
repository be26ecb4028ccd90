"""A row for each trace."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import Any

from workflow.formats.dialects.replies import record_in
from workflow.formats.importers.traces.calls import calls_of
from workflow.formats.importers.traces.messages import answer_in, ending_of, question_in
from workflow.formats.importers.traces.spans import INPUT, Span, spans_in
from workflow.formats.messages.outcomes import fault_of_ending
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import at, objects_at, opened
from workflow.formats.tables.table import Row, Table
from workflow.validation.errors import refuse

_DOCUMENT_ATTRIBUTE = re.compile(r"retrieval\.documents\.(\d+)\.document\.(\w+)")
_NO_CONTENT = (
    "its traces hold no question, so they fit no case. Have your instrumentation record the content of messages, as "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT does. With OpenAI's Agents SDK, put `question` and `answer` in "
    "each trace's metadata."
)


def recognises(table: Table) -> bool:
    """Whether it holds spans, or batches of them."""
    if not {"resourceSpans", "resource_spans", "batches"}.isdisjoint(table.header):
        return True
    return any(cells.get("object") == "trace.span" or at(cells, "context.span_id") for _, cells in table.rows[:20])


def convert(batches: Table, origin: Origin) -> list[Table]:
    """A trace in which nothing is asked or called, such as that of setting up an agent, is left out."""
    # One trace is often exported in several batches.
    traces: dict[str, list[Span]] = defaultdict(list)
    lines: dict[str, int] = {}
    line = None
    try:
        for line, batch in batches.rows:
            for span in spans_in(batch):
                traces[span.trace].append(span)
                lines.setdefault(span.trace, line)
        rows: list[Row] = [(lines[trace], _row(spans)) for trace, spans in traces.items()]
    except (AttributeError, KeyError, TypeError, ValueError, ArithmeticError, RecursionError):
        raise refuse(
            batches.file, "these spans are not in the OTLP JSON layout. Export them again as OTLP JSON.", line
        ) from None
    if rows and not any(cells["question"] for _, cells in rows):
        raise refuse(batches.file, _NO_CONTENT)
    rows = [(line, cells) for line, cells in rows if cells["question"] or cells["answer"] or cells["tools"]]
    header = list({key: None for _, cells in rows for key in cells})
    return [Table(batches.file, header, rows, batches.problems, is_json=True)]


def _row(unordered: list[Span]) -> dict[str, Any]:
    spans = sorted((span for span in unordered if span.kind != "METADATA"), key=lambda span: (span.start, -span.end))
    described = [span for span in unordered if span.kind == "METADATA"]
    # Wrappers with no input of their own, such as a whole process, say nothing about the answer or its latency.
    working = [
        span
        for span in spans
        if span.first("input.value", INPUT, "traceloop.entity.input", "final_result") or span.kind
    ] or spans
    models = _innermost([span for span in spans if span.kind == "LLM"])
    answering = [span for span in working if span.kind not in ("RETRIEVER", "TOOL", "EMBEDDING", "RERANKER")]
    outermost = max(answering, key=lambda span: (span.end, -span.start), default=None)
    answers = map(answer_in, [*described, *filter(None, [outermost]), *models[-1:]])
    retrievals = [span for span in spans if span.kind == "RETRIEVER" or _grounding(span)]
    documents = [document for span in retrievals for document in _documents(span)]
    calls = calls_of([span for span in spans if span.kind != "LLM" or span in models])
    row = {
        "question": next(
            filter(None, map(question_in, [*described, *(span for span in working if span.kind != "TOOL")])), None
        ),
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
    if failed := next((span for span in [outermost, *spans[:1]] if span and span.failed and span.kind != "TOOL"), None):
        row["error"] = f"the span “{failed.name}” ended in an error"
    elif models and (fault := fault_of_ending(ending_of(models[-1]))):
        row["error"] = fault
    return row


def _innermost(models: list[Span]) -> list[Span]:
    """ADK has a span of its own around the client's. Each request counts once, by the span that has its messages."""
    of_adk = [span for span in models if span.first("gcp.vertex.agent.llm_request")]
    return of_adk or [span for span in models if "gcp.vertex.agent.llm_request" not in span.attributes] or models


def _grounding(span: Span) -> list[dict[str, Any]]:
    """The passages that Gemini found by itself."""
    response = opened(span.first("gcp.vertex.agent.llm_response"))
    record = record_in({"candidates": [response]}) if response else None
    return (record and record.passages) or []


def _documents(span: Span) -> list[dict[str, Any]]:
    given = opened(span.first("gen_ai.retrieval.documents")) or objects_at(
        opened(span.first("traceloop.entity.output")), "documents"
    )
    listed: dict[int, dict[str, Any]] = defaultdict(dict, enumerate(given or _grounding(span)))
    for key, value in span.attributes.items():
        if match := _DOCUMENT_ATTRIBUTE.fullmatch(key):
            listed[int(match[1])][match[2]] = value
    documents = []
    for rank, document in sorted(listed.items()):
        metadata = opened(document.get("metadata"))
        file = str(at(metadata, "source") or at(metadata, "file_name") or "")
        name = str(document.get("id") or f"{file or 'passage'}#{rank + 1}")
        text = str(document.get("content") or document.get("page_content") or document.get("text") or "")
        documents.append({"id": name, "file": file, "text": text, "score": document.get("score")})
    return documents


def _tokens(models: list[Span], *keys: str) -> int | None:
    counts = [span.first(*keys) for span in models]
    return sum(map(int, counts)) if counts and None not in counts else None
