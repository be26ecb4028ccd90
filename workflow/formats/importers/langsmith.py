"""LangSmith. In a data set `outputs` is what is expected; only in an export of runs is it what was answered."""

from typing import Any

from workflow.formats.columns.fields import ANSWER_FIELDS, squash
from workflow.formats.columns.headings import meaning_of, sounds_expected
from workflow.formats.dialects.replies import cells_in
from workflow.formats.importers.rows import as_references, asked_by_variables, with_rows, without
from workflow.formats.messages.chat import is_chat, reply_in, role_of, text_of
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import at, opened
from workflow.formats.tables.table import Table

_SIGNS_OF_RUNS = ("reference_outputs", "run_type", "trace_id", "reference_example_id")
# How a CSV file spreads each object over columns.
_PREFIXES = {"input_": "inputs", "output_": "outputs"}
_ANSWER_KEYS = ("answer", "output", "response", "result", "text", "content", "messages", "generations", "label")


def recognises(table: Table) -> bool:
    """Whether the question is in `inputs`, and has no column of its own."""
    fields = {ANSWER_FIELDS.listed_as(name) for name in table.header}
    counts = () if "run_type" in table.header else ("tokens_in", "tokens_out")
    if not fields.isdisjoint(("question", "answer", *counts)):
        return False
    if "inputs" in table.header:
        return any(isinstance(opened(cells.get("inputs")), dict) for _, cells in table.rows)
    has_both = all(any(name.startswith(prefix) for name in table.header) for prefix in _PREFIXES)
    others = [name for name in table.header if not name.startswith(tuple(_PREFIXES))]
    return has_both and all(name in ("id", "created_at") or name.startswith("metadata") for name in others)


def convert(table: Table, origin: Origin) -> list[Table]:
    """A row for each example or run."""
    are_runs = any(name in _SIGNS_OF_RUNS for name in table.header)
    # An export of whole traces has each step too, and only the root is the assistant's answer.
    roots = [(line, cells) for line, cells in table.rows if not cells.get("parent_run_id")] or table.rows
    return [with_rows(table, ((line, _row(_gathered(cells), are_runs)) for line, cells in roots))]


def _gathered(cells: dict[str, Any]) -> dict[str, Any]:
    if "inputs" in cells:
        return cells
    row = {name: value for name, value in cells.items() if not name.startswith(tuple(_PREFIXES))}
    for prefix, part in _PREFIXES.items():
        row[part] = {name.removeprefix(prefix): opened(cells[name]) for name in cells if name.startswith(prefix)}
    return row


def _row(cells: dict[str, Any], are_runs: bool) -> dict[str, Any]:
    inputs = opened(cells.get("inputs")) or {}
    expected = {name: value for name, value in inputs.items() if meaning_of(name) == "reference"}
    inputs = without(inputs, *expected)
    if len(inputs) == 1:
        inputs = {"question": next(iter(inputs.values()))}
    row = without(cells, "inputs", "attachments") | asked_by_variables(
        {name: _unbatched(value) for name, value in inputs.items()}
    )
    row |= expected
    if are_runs:
        row.pop("id", None)  # A run's id names no case.
        outputs = opened(row.pop("outputs", None))
        key = _main_key(outputs, is_expected=False)
        row["answer"] = _said(outputs[key]) if key else None
        if not key and outputs:
            row["outputs"] = outputs
        if isinstance(outputs, dict) and (is_chat(outputs.get("messages")) or "intermediate_steps" in outputs):
            # A graph's run that ends on a call did not get to make it.
            reported = cells_in(outputs | {"__interrupt__": True}, {})
            row |= {
                name: reported[name]
                for name in ("tools", "transcript", "error")
                if reported.get(name) is not None and not row.get(name)
            }
    source = "reference_outputs" if are_runs else "outputs"
    outputs = opened(row.pop(source, None))
    if key := _main_key(outputs, is_expected=True):
        row["reference"] = as_references(_said(outputs[key]))
        outputs = without(outputs, key)
    # Under its own name, the rest of `reference_outputs` would pass for the reference.
    return row | ({"outputs" if not are_runs else "reference_details": outputs} if outputs else {})


def main_value(outputs: Any, *, is_expected: bool) -> Any:
    """The answer in an object of outputs, or else all of it."""
    key = None if role_of(outputs) else _main_key(outputs, is_expected=is_expected)
    return _said(outputs[key] if key else outputs)


def _main_key(outputs: Any, *, is_expected: bool) -> str | None:
    if not isinstance(outputs, dict):
        return None
    keys: list[str] = [key for key in outputs if is_expected or not sounds_expected(key)]
    if len(keys) == 1:
        return keys[0]
    for known in ("reference", "expected", *_ANSWER_KEYS):
        for key in keys:
            if known in (squash(key), meaning_of(key)):
                return key
    return None


def _unbatched(value: Any) -> Any:
    """A model's run holds a batch of one chat."""
    return value[0] if isinstance(value, list) and len(value) == 1 and is_chat(value[0]) else value


def _said(value: Any) -> Any:
    if is_chat(value):
        return reply_in(value) or ""
    if role_of(value):
        return text_of(value)
    generated = at(value, "0.0.text") if isinstance(value, list) else None
    return value if generated is None else generated
