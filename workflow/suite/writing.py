"""Writes a suite in the layout that the editor changes and the command reads, with the same fingerprint."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from workflow.formats.columns.faulty_rows import UNREADABLE, FaultyRow
from workflow.formats.decoding import decode
from workflow.formats.files import Files
from workflow.formats.tables.json_rows import parse_json, to_json
from workflow.suite import beir
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.fields import TASK_FIELDS
from workflow.suite.loading import question_tables, tables_named
from workflow.suite.suite import FORMAT, Case

WrittenRow = dict[str, Any]
TASKS, EXPECTED, DOCUMENTS = "tasks.jsonl", "expected.jsonl", "documents.jsonl"
# Where a table goes once its cases are in `tasks` and `expected`, so that nothing is lost.
ORIGINALS = "originals/"


def json_lines(rows: Iterable[WrittenRow]) -> bytes:
    """The rows as a JSON Lines file."""
    return "".join(to_json(row) + "\n" for row in rows).encode()


def case_row(case: Case, fault: FaultyRow | None = None) -> WrittenRow:
    """The case as one row. A faulty cell stays as it was written, for a person to mend."""
    task, expected = (msgspec.to_builtins(part) for part in case)
    if task.pop("json_inputs", None):
        task["inputs"] = case.task.inputs_as_written
    for derived in ("flaw", "actions"):
        expected.pop(derived, None)
    if expected.pop("held_out", False):
        expected["split"] = "test"
    return {**task, **expected, **(fault.cells if fault else {})}


def config_of(files: Files) -> WrittenRow:
    """`suite.json` as it was written, or nothing."""
    return parse_json(CONFIG_FILE, decode(CONFIG_FILE, files[CONFIG_FILE])) if CONFIG_FILE in files else {}


def with_config(files: Files, name: str, changes: WrittenRow, forget_file: str = "") -> dict[str, bytes]:
    """The files with keys of `suite.json` changed. None removes a key."""
    if not changes and (CONFIG_FILE not in files or forget_file.encode() not in files[CONFIG_FILE]):
        return dict(files)
    config: WrittenRow = {"format": FORMAT, "name": name} | config_of(files) | changes
    if isinstance(config.get("files"), dict):
        config["files"] = {
            file: policy for file, policy in config["files"].items() if file != forget_file and policy
        } or None
    text = to_json({key: value for key, value in config.items() if value is not None})
    return {**files, CONFIG_FILE: msgspec.json.format(text.encode()) + b"\n"}


def with_cases(files: Files, rows: Sequence[WrittenRow], tables: Sequence[str] = ()) -> dict[str, bytes]:
    """With these cases in `tasks.jsonl` and `expected.jsonl`. `tables` are where they came from, if known."""
    written = dict(files)
    pair = tables_named(files, "tasks") + tables_named(files, "expected")
    is_beir = beir.CORPUS in files and beir.QUERIES in files
    if is_beir:
        written[DOCUMENTS] = written.pop(beir.CORPUS)
    for name in tables or pair or ([beir.QUERIES, beir.JUDGMENTS] if is_beir else question_tables(files)):
        if name not in (TASKS, EXPECTED):
            written[ORIGINALS + name] = written.pop(name)
    in_tasks = {*TASK_FIELDS, UNREADABLE}
    written[TASKS] = json_lines({name: cell for name, cell in row.items() if name in in_tasks} for row in rows)
    in_tasks.remove("id")
    written[EXPECTED] = json_lines({name: cell for name, cell in row.items() if name not in in_tasks} for row in rows)
    return written
