"""An edit in progress. It becomes a new source only when the whole suite is valid with it."""

from typing import Any

from msgspec.structs import replace

from app.events import FormKind
from app.forms import FORMS
from workflow.formats.columns import ColumnMap
from workflow.formats.reading import read_table
from workflow.sources.source import Source, roles_by_name
from workflow.suite.fields import DOCUMENT_FIELDS, TASK_FIELDS
from workflow.suite.loading import tables_named
from workflow.suite.model import Suite
from workflow.suite.writing import (
    DOCUMENTS,
    EXPECTED,
    TASKS,
    WrittenRow,
    case_rows,
    config_of,
    editable_files,
    json_lines,
    with_config,
)


def document_rows(source: Source) -> list[WrittenRow]:
    """The documents that were written as rows. Files of prose are changed where they were made."""
    tables = [
        read_table(name, source.files[name], DOCUMENT_FIELDS, ColumnMap())
        for name in tables_named(source.files, "documents")
    ]
    rows = [cells for table in tables for _, cells in table.rows]
    return [{DOCUMENT_FIELDS.named(name) or name: value for name, value in cells.items()} for cells in rows]


def _unused_id(kind: str, rows: list[WrittenRow]) -> str:
    taken = {str(row.get("id")) for row in rows}
    number = len(taken) + 1
    while f"{kind}-{number}" in taken:
        number += 1
    return f"{kind}-{number}"


class Draft:
    """`target` is a row's position (past the end for a new one), or a file's name."""

    def __init__(self, kind: FormKind, target: str, source: Source, suite: Suite) -> None:
        self.kind, self.target = kind, target
        self._rows: list[WrittenRow] = []
        self._row: WrittenRow = {}
        if kind == "case":
            self._rows = [{**task, **expected} for task, expected in map(case_rows, suite.cases)]
        elif kind == "document":
            self._rows = document_rows(source)
        if kind == "suite":
            self._row = {"name": suite.name} | config_of(source.files)
        elif kind == "file":
            self._row = (config_of(source.files).get("files") or {}).get(target, {})
        elif target:
            self._row = self._rows[int(target)]
        else:
            self.target, self._row = str(len(self._rows)), {"id": _unused_id(kind, self._rows)}
        self.is_saved = bool(target) or kind == "suite"
        self.texts = {field.name: field.text_in(self._row) for field in FORMS[kind]}
        self.errors: dict[str, str] = {}

    def edited(self, source: Source, suite: Suite) -> Source | None:
        """The source with this edit, or None if a field cannot be read."""
        row, self.errors = dict(self._row), {}
        for field in FORMS[self.kind]:
            # A field that was not touched keeps its value exactly, whatever its text would read back as.
            if self.texts[field.name] == field.text_in(self._row):
                continue
            try:
                field.put(row, self.texts[field.name])
            except ValueError as cure:
                self.errors[field.name] = str(cure)
        return None if self.errors else self._with(row, source, suite)

    def removed(self, source: Source, suite: Suite) -> Source:
        return self._with(None, source, suite)

    def _with(self, row: WrittenRow | None, source: Source, suite: Suite) -> Source:
        filled = {name: value for name, value in (row or {}).items() if value is not None}
        if self.kind == "suite":
            # The name is left alone unless it was edited: it may have become that of a copy meanwhile.
            changes = dict.fromkeys(field.name.partition(".")[0] for field in FORMS["suite"]) | filled
            changes["name"] = suite.name if filled.get("name") == self._row["name"] else filled.get("name", "")
            return replace(source, files=with_config(source.files, source.name, changes))
        if self.kind == "file":
            policies: dict[str, Any] = (config_of(source.files).get("files") or {}) | {self.target: filled}
            return replace(source, files=with_config(source.files, source.name, {"files": policies}))
        position = int(self.target)
        rows = [*self._rows[:position], *([] if row is None else [filled]), *self._rows[position + 1 :]]
        if self.kind == "document":
            kept = {
                name: data for name, data in source.files.items() if name not in tables_named(source.files, "documents")
            }
            return replace(source, files=kept | {DOCUMENTS: json_lines(rows)})
        files = editable_files(source.files, suite, source.having("questions"))
        files[TASKS] = json_lines({name: value for name, value in own.items() if name in TASK_FIELDS} for own in rows)
        files[EXPECTED] = json_lines(
            {name: value for name, value in own.items() if name == "id" or name not in TASK_FIELDS} for own in rows
        )
        roles = {name: role for name, role in source.roles.items() if role != "questions"}
        return replace(source, files=files, roles=roles_by_name(files) | roles)
