"""One recorded answer as a trace. A file's row and a Python function's result are read the same way."""

from decimal import Decimal
from typing import Any

from workflow.assistant.task import Task
from workflow.assistant.trace import (
    RECORDED,
    Answer,
    Call,
    FactAnswer,
    Hit,
    Request,
    Retrieval,
    Timing,
    ToolUse,
    Trace,
    Usage,
)
from workflow.formats.cells import Cells, as_text, json_or_text
from workflow.formats.json_rows import parse_json
from workflow.text.folding import collapse
from workflow.validation.errors import InputError

_USAGE_FIELDS = frozenset(("model", "tokens_in", "tokens_out", "cost_cents", "human_s"))
_BARE_FIELDS = _USAGE_FIELDS | {"id", "question", "answer"}
_NOTHING = ("", "false", "no", "none", "null", "nan", "0", "-")
_PASSAGE_CHARS = 2000


def as_label(text: str, labels: list[str]) -> str | None:
    """The suite's own spelling of a label, if the text is one."""
    folded = collapse(text)
    return next((label for label in labels if collapse(label) in (folded, folded.strip("\"'`*. "))), None)


def facts_in(task: Task, stated: Any) -> list[FactAnswer]:
    """The asked facts, where an answer gives them as an object; empty where it is prose."""
    if isinstance(stated, str) and stated.startswith("{"):
        try:
            stated = parse_json("", stated)
        except InputError:
            return []
    if not isinstance(stated, dict) or stated.keys().isdisjoint(task.asks):
        return []
    values = {key: None if stated.get(key) is None else json_or_text(stated[key]) or None for key in task.asks}
    return [
        FactAnswer(key, value, reason="" if value else "the answer gives no value") for key, value in values.items()
    ]


def read_record(cells: Cells, task: Task, labels: list[str]) -> Trace:
    values = cells.values
    written = values.get("answer")
    text = None if written is None else json_or_text(written) or None
    usage = None
    if not _USAGE_FIELDS.isdisjoint(values):
        tokens = cells.whole("tokens_in"), cells.whole("tokens_out")
        usage = Usage(cells.text("model"), *tokens, cells.number("cost_cents"), cells.number("human_s"))
    if values.keys() <= _BARE_FIELDS and not (labels or task.asks or cells.sheet.unknown):
        return Trace(answer=Answer(text), usage=usage)  # By far the most common row, so it skips the rest.

    label = cells.identifier("predicted_label", required=False) or cells.identifier("label", required=False)
    latency = cells.number("latency_ms")
    spans = cells.mapping("spans")
    calls = _calls(task, spans.get("calls"))
    return Trace(
        retrieve=_retrieval(cells, spans.get("documents")),
        tools=None if calls is None else ToolUse(True, calls),
        answer=Answer(
            text=text,
            label=as_label(label or text or "", labels) or label or None,
            facts=facts_in(task, cells.mapping("facts") or text) if task.asks else [],
            sources=cells.texts("sources"),
            tools=cells.texts("tools"),
            blocked=_blocked(cells),
            files=cells.texts("files") or [],
            error="" if (error := cells.text("error")).lower() in _NOTHING else error,
            other=cells.other(),
        ),
        usage=usage,
        timing=None if latency is None else Timing(float(latency)),
        trial=cells.identifier("trial", required=False),
    )


def _blocked(cells: Cells) -> list[str]:
    stopped = [json_or_text(item) for item in cells.items("blocked") or []]
    return ["something unnamed" if item.lower() == "true" else item for item in stopped if item.lower() not in _NOTHING]


def _retrieval(cells: Cells, documents: Any) -> Retrieval | None:
    if isinstance(documents, list):
        rows = [document for document in documents if isinstance(document, dict)]
    elif (contexts := cells.items("contexts", split=False)) is not None:
        rows = [{"id": f"passage {rank}", "text": json_or_text(text)} for rank, text in enumerate(contexts, 1)]
    else:
        return None
    hits = [
        Hit(
            id=str(row.get("id")),
            score=round(float(score), 4)
            if isinstance(score := row.get("score"), int | float | Decimal) and Decimal(score).is_finite()
            else None,
            read=True,
            file=as_text(row.get("file")) or "",
            text=text if len(text := as_text(row.get("text")) or "") <= _PASSAGE_CHARS else text[:_PASSAGE_CHARS] + "…",
        )
        for row in rows
    ]
    return Retrieval(RECORDED, hits)


def _calls(task: Task, calls: Any) -> list[Call] | None:
    if not isinstance(calls, list):
        return None
    return [
        Call(
            Request(task.id, str(call.get("tool")), {"input": as_text(call.get("input"))}),
            "error" if call.get("failed") else "recorded",
            value=as_text(call.get("output")),
            reason="its span ended in an error" if call.get("failed") else "",
        )
        for call in calls
        if isinstance(call, dict)
    ]
