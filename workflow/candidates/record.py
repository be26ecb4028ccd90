"""One recorded answer as a trace. A file's row and a Python function's result are read the same way."""

import re
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from workflow.formats.columns.cells import Cells, as_text, json_or_text
from workflow.formats.messages.calls import call_of_span, tool_calls, written_calls
from workflow.formats.messages.chat import body_of
from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.paths import at
from workflow.text.folding import collapse
from workflow.trace.calls import ToolCall, with_calls
from workflow.trace.task import Message, Task
from workflow.trace.trace import RECORDED, Answer, FactAnswer, Hit, Retrieval, Timing, Trace, Usage
from workflow.validation.errors import InputError

_USAGE_FIELDS = frozenset(("model", "tokens_in", "tokens_out", "cost_cents", "human_s"))
_BARE = Trace(answer=Answer(None))
_BARE_FIELDS = _USAGE_FIELDS | {"id", "question", "answer"}
_PASSAGE_KEYS = ("text", "content", "page_content", "pageContent", "snippet")
_DURATION = re.compile(r"([\d.,]+)\s*(ms|msec|milliseconds?|s|secs?|seconds?)")
_NOTHING = ("", "false", "no", "none", "null", "nan", "0", "-")


def as_label(text: str, labels: list[str]) -> str | None:
    """The suite's own spelling of a label, if the text is one."""
    if text in labels:
        return text
    spellings = (collapse(text), bare_label(text))
    return next((label for label in labels if collapse(label) in spellings), None)


def bare_label(text: str) -> str:
    """The text folded, without the quotes and marks that a model puts around a label."""
    return collapse(text).strip("\"'`*. ")


def facts_in(task: Task, stated: Any) -> list[FactAnswer]:
    """The asked facts, where an answer gives them as an object; empty where it is prose."""
    if isinstance(stated, str) and stated.startswith("{"):
        try:
            stated = parse_json("", stated)
        except InputError:
            return []
    if not isinstance(stated, dict) or stated.keys().isdisjoint(task.asks):
        return []
    facts = []
    for key in task.asks:
        if value := _text_of(stated.get(key)):
            facts.append(FactAnswer(key, value))
        else:
            facts.append(FactAnswer(key, None, reason="the answer gives no value"))
    return facts


def _text_of(value: Any) -> str | None:
    if value is None:
        return None
    return json_or_text(value) or None


def read_record(cells: Cells, task: Task, labels: list[str]) -> Trace:
    """The trace that a row stands for."""
    values = cells.values
    text = _text_of(values.get("answer"))
    usage = None
    if not _USAGE_FIELDS.isdisjoint(values):
        tokens = cells.whole("tokens_in"), cells.whole("tokens_out")
        usage = Usage(cells.text("model"), *tokens, cells.number("cost_cents"), cells.number("human_s"))
    if values.keys() <= _BARE_FIELDS and not (labels or task.asks or cells.sheet.unknown):
        # By far the most common row, so it skips the rest, and shares its empty lists.
        return replace(_BARE, answer=replace(_BARE.answer, text=text), usage=usage)

    label = cells.identifier("predicted_label" if "predicted_label" in cells.sheet.fields else "label", required=False)
    latency = _latency_ms(cells)
    spans = cells.mapping("spans")
    error = cells.text("error")
    retrieval, sources = _retrieval(cells, spans.get("documents")), cells.texts("sources")
    if sources is None and retrieval and retrieval.hits and all(hit.file for hit in retrieval.hits):
        sources = list(dict.fromkeys(hit.file for hit in retrieval.hits))
    trace = Trace(
        retrieve=retrieval,
        answer=Answer(
            text=text,
            label=as_label(label or text or "", labels) or label or None,
            facts=facts_in(task, cells.mapping("facts") or text) if task.asks else [],
            sources=sources,
            blocked=_blocked(cells),
            files=cells.texts("files") or [],
            error="" if error.lower() in _NOTHING else error,
            other=cells.other() | {name: json_or_text(value) for name, value in cells.mapping("other").items()},
        ),
        usage=usage,
        timing=None if latency is None else Timing(float(latency)),
        trial=cells.identifier("trial", required=False),
        transcript=_transcript(cells),
    )
    if isinstance(spans.get("calls"), list):
        calls = [call_of_span(span) for span in spans["calls"] if isinstance(span, dict)]
        return with_calls(trace, task.id, calls, tools_on=True)
    if values.get("tools") is None:
        return trace
    return with_calls(trace, task.id, _calls(cells), tools_on=True if trace.transcript else None)


def _latency_ms(cells: Cells) -> Decimal | None:
    """A unit in the cell counts for more than the one in its heading."""
    for field, factor in (("latency_ms", 1), ("latency_s", 1000)):
        if with_unit := _DURATION.fullmatch(str(cells.values.get(field)).strip()):
            cells, factor = cells.inner({field: with_unit[1]}), 1 if with_unit[2].startswith("m") else 1000
        if (number := cells.number(field)) is not None:
            return number * factor
    return None


def _calls(cells: Cells) -> list[ToolCall]:
    calls: list[ToolCall] = []
    for item in written_calls(cells.values["tools"]):
        if isinstance(item, dict | list):
            calls += tool_calls(item)
        else:
            calls += map(ToolCall, cells.inner({"tools": [item]}).texts("tools") or [])
    return calls


def _transcript(cells: Cells) -> list[Message]:
    turns = [turn for turn in cells.items("transcript") or [] if isinstance(turn, dict)]
    return [Message(str(turn.get("role")), as_text(turn.get("content")) or "") for turn in turns]


def _blocked(cells: Cells) -> list[str]:
    stopped = [json_or_text(item) for item in cells.items("blocked") or []]
    return ["something unnamed" if item.lower() == "true" else item for item in stopped if item.lower() not in _NOTHING]


def _retrieval(cells: Cells, documents: Any) -> Retrieval | None:
    if isinstance(documents, list):
        rows = [document for document in documents if isinstance(document, dict)]
    elif (contexts := cells.items("contexts", split=False)) is not None:
        rows = [_passage(rank, given) for rank, given in enumerate(contexts, 1)]
    else:
        return None
    return Retrieval(RECORDED, [_hit(row) for row in rows])


def _passage(rank: int, given: Any) -> dict[str, Any]:
    # A vector store gives a document with its score.
    document, score = given if isinstance(given, list) and len(given) == 2 else (given, None)
    fields = body_of(document) if isinstance(document, dict) else {}
    text = next((fields[key] for key in _PASSAGE_KEYS if isinstance(fields.get(key), str)), json_or_text(given))
    names = (as_text(at(fields, path)) for path in ("id", "source", "file", "metadata.source", "metadata.file_name"))
    file = as_text(at(fields, "metadata.source") or at(fields, "metadata.file_name"))
    return {
        "id": next(filter(None, names), f"passage {rank}"),
        "text": text,
        "score": fields.get("score", score),
        "file": file,
    }


def _hit(row: dict[str, Any]) -> Hit:
    text, score = as_text(row.get("text")) or "", row.get("score")
    rounded = None
    if isinstance(score, int | float | Decimal) and Decimal(score).is_finite():
        rounded = round(float(score), 4)
    return Hit(str(row.get("id")), rounded, read=True, file=as_text(row.get("file")) or "", text=text)
