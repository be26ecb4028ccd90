"""Inspect: logs, as JSON or `.eval`, and data sets with choices. Other data sets open by their names."""

import re
from string import ascii_uppercase
from typing import Any

from msgspec.structs import replace

from workflow.formats.decoding import decode
from workflow.formats.dialects.conversations import record_of
from workflow.formats.files import open_archive, read_member
from workflow.formats.importers.rows import as_references, asked, given, with_rows, without
from workflow.formats.messages.chat import text_of
from workflow.formats.tables.json_rows import parse_json
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import at, opened
from workflow.formats.tables.table import Table, from_objects


def log_in_archive(file: str, data: bytes) -> Table:
    """A `.eval` log as the JSON log that it stands for."""
    with open_archive(file, data) as archive:
        names = [name for name in dict.fromkeys(archive.namelist()) if name.endswith(".json")]
        wanted = [name for name in names if name == "header.json" or name.startswith("samples/")]
        parts = {name: parse_json(file, decode(file, read_member(file, archive, name))) for name in wanted}
    status = at(parts.pop("header.json", None), "status") or "started"
    log: dict[str, Any] = {"eval": {}, "status": status, "samples": list(parts.values())}
    return replace(from_objects(file, [(1, log)]), is_one_object=True)


def recognises(table: Table) -> bool:
    """Whether it is a log, or a data set with choices."""
    return _is_log(table) or {"input", "target", "choices"} <= set(table.header)


def _is_log(table: Table) -> bool:
    return table.is_one_object and {"eval", "samples"} <= set(table.header)


def convert(table: Table, origin: Origin) -> list[Table]:
    """A row for each sample. Epochs are trials."""
    if not _is_log(table):
        rows = [(line, without(cells, "input", "target", "choices") | _case(cells)) for line, cells in table.rows]
        return [with_rows(table, rows)]
    log = table.rows[0][1]
    samples = origin.rows("samples", log["samples"] or [])
    has_epochs = len({sample.get("epoch") for _, sample in samples}) > 1
    warnings = []
    if log.get("status", "success") != "success":
        warnings.append(f"the log's status is “{log['status']}”, so samples may be missing from the score.")
    return [with_rows(table, ((line, _logged(sample, has_epochs)) for line, sample in samples), *warnings)]


def _case(sample: dict[str, Any]) -> dict[str, Any]:
    row, targets = asked(sample.get("input")), as_references(opened(sample.get("target"))) or []
    choices = opened(sample.get("choices"))
    if not (choices and isinstance(choices, list)):
        return row | {"reference": as_references(sample.get("target"))}
    options = dict(zip(ascii_uppercase, map(str, choices), strict=False))
    row["question"] = "\n".join([row["question"], *(f"{letter}) {text}" for letter, text in options.items())])
    if len(targets) == 1 and targets[0] in options:
        return row | {"matches": _choosing(targets[0], options[targets[0]])}
    if len(targets) > 1 and all(target in options for target in targets):
        return row | {"rubric": f"It chooses {' and '.join(targets)}, and nothing else."}
    return row | {"reference": targets}


def _choosing(letter: str, text: str) -> str:
    """A pattern for an answer that ends by choosing. Reasoning names every option, so a mention is not enough."""
    choice = rf"{letter}(?:\W*|[).:]\W*(?i:{re.escape(text)})\W*)|(?i:{re.escape(text)})\W*"
    return rf"(?:\A|(?i:\banswer(?: is)?\b))\W*(?:{choice})\Z"


def _logged(sample: dict[str, Any], has_epochs: bool) -> dict[str, Any]:
    attachments = sample.get("attachments") or {}

    def whole(text: Any) -> Any:
        is_link = isinstance(text, str) and text.startswith("attachment://")
        return attachments.get(text.removeprefix("attachment://"), text) if is_link else text

    row = given(id=sample.get("id")) | _case(sample | {"input": whole(sample.get("input"))})
    row["answer"] = whole(at(sample, "output.completion") or text_of(at(sample, "output.choices.0.message")))
    if "messages" in sample:
        row["tools"] = record_of(sample["messages"]).calls
    # The sample's `model_usage` counts its graders too.
    usage = at(sample, "output.usage") if not row.get("tools") else None
    return row | given(
        trial=sample.get("epoch") if has_epochs else None,
        model=at(sample, "output.model"),
        tokens_in=at(usage, "input_tokens"),
        tokens_out=at(usage, "output_tokens"),
        latency_s=at(sample, "output.time") if usage else None,
        error=at(sample, "error.message"),
    )
