"""Writes a suite in the layout that the editor changes and the command reads, with the same fingerprint."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from workflow.formats.decoding import decode
from workflow.formats.files import Files
from workflow.formats.json_rows import parse_json, to_json
from workflow.suite import beir
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.loading import question_tables, tables_named
from workflow.suite.model import FORMAT, Case, Suite

WrittenRow = dict[str, Any]
TASKS, EXPECTED, DOCUMENTS, ANSWERS = "tasks.jsonl", "expected.jsonl", "documents.jsonl", "answers.jsonl"
# Where a table goes once its cases are in `tasks` and `expected`, so that nothing is lost.
ORIGINALS = "originals/"


def json_lines(rows: Iterable[WrittenRow]) -> bytes:
    """The rows as a JSON Lines file."""
    return "".join(to_json(row) + "\n" for row in rows).encode()


def case_rows(case: Case) -> tuple[WrittenRow, WrittenRow]:
    """A case's row of `tasks`, and its row of `expected`."""
    task, expected = (msgspec.to_builtins(part) for part in case)
    if expected.pop("held_out", False):
        expected["split"] = "test"
    return task, {"id": case.task.id, **expected}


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


def editable_files(files: Files, suite: Suite, tables: Sequence[str] = ()) -> dict[str, bytes]:
    """With the cases in `tasks.jsonl` and `expected.jsonl`. `tables` are where they came from, if known."""
    written = dict(files)
    pair = tables_named(files, "tasks") + tables_named(files, "expected")
    is_beir = beir.CORPUS in files and beir.QUERIES in files
    if is_beir:
        written[DOCUMENTS] = written.pop(beir.CORPUS)
    for name in tables or pair or ([beir.QUERIES, beir.JUDGMENTS] if is_beir else question_tables(files)):
        if name not in (TASKS, EXPECTED):
            written[ORIGINALS + name] = written.pop(name)
    rows = [case_rows(case) for case in suite.cases]
    written[TASKS], written[EXPECTED] = (
        json_lines(task for task, _ in rows),
        json_lines(expected for _, expected in rows),
    )
    if suite.answers:
        name, number = ANSWERS, 1
        while name in files:
            number += 1
            name = f"answers-{number}.jsonl"
        written[name] = json_lines(cells for _, cells in suite.answers.rows)
    return with_config(written, suite.name, {"name": suite.name} | ({"retrieval_only": True} if is_beir else {}))
