"""OpenAI evals: the API's items, and the logs of `oaieval`. Samples with `input` and `ideal` open as chats."""

from typing import Any

from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.importers import chats
from workflow.formats.importers.rows import as_references, asked, given, with_rows
from workflow.formats.messages.chat import is_chat, reply_in
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import at
from workflow.formats.tables.table import Row, Table


def recognises(table: Table) -> bool:
    """Whether its rows are items or events."""
    if any(ANSWER_FIELDS.named(name) in ("question", "answer") for name in table.header):
        return False
    return _is_log(table) or all(isinstance(_item(cells), dict) for _, cells in table.rows)


def _is_log(table: Table) -> bool:
    return {"sample_id", "type", "data"} <= set(table.header)


def _item(cells: dict[str, Any]) -> Any:
    return cells.get("item", cells.get("datasource_item"))


def convert(table: Table, origin: Origin) -> list[Table]:
    """A row for each item or sample."""
    if _is_log(table):
        return [with_rows(table, _samples(table.rows))]
    items = with_rows(table, ((line, _with_sample(cells)) for line, cells in table.rows))
    return chats.convert(items, origin)


def _with_sample(cells: dict[str, Any]) -> dict[str, Any]:
    """An item is the data set's side, so what it calls `answer` is the expected one."""
    row = {("expected_answer" if name == "answer" else name): value for name, value in _item(cells).items()}
    if "sample" in cells:
        output = at(cells, "sample.output")
        row["actual_output"] = reply_in(output) if is_chat(output) else at(cells, "sample.output_text")
        row |= given(
            model=at(cells, "sample.model"),
            tokens_in=at(cells, "sample.usage.prompt_tokens"),
            tokens_out=at(cells, "sample.usage.completion_tokens"),
            error=at(cells, "sample.error.message"),
        )
    return row


def _samples(events: list[Row]) -> list[Row]:
    samples: dict[str, Row] = {}
    for line, event in events:
        if event.get("type") not in ("sampling", "match", "error"):
            continue
        row = samples.setdefault(event["sample_id"], (line, {"id": event["sample_id"]}))[1]
        data = event["data"]
        if event["type"] == "error":
            row["error"] = data.get("message") or "an error"
        if "prompt" in data and "question" not in row:  # A later sampling is a grader's.
            row |= asked(data["prompt"])
        if "sampled" in data and "answer" not in row:
            row["answer"] = at(data, "sampled.0") if isinstance(data["sampled"], list) else data["sampled"]
        if "expected" in data:
            row["reference"] = as_references(data["expected"])
    return list(samples.values())
