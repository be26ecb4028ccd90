"""The open form. It holds no copy of the suite: each change is made to what is stored at that moment."""

from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from app.core.state import State
from app.features.editor.state.case_form import CaseForm
from app.features.editor.state.fields import FORMS, FormField
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.tables.reading import read_table
from workflow.suite.fields import DOCUMENT_FIELDS
from workflow.suite.loading import tables_named
from workflow.suite.writing import DOCUMENTS, WrittenRow, config_of, json_lines, with_config
from workflow.workspace.editable import Rewritten
from workflow.workspace.source import Source


class Unsaved(NamedTuple):
    """Text that could not go into the suite, and why. It is stored beside the suite until it is mended."""

    text: str
    error: str


class Form(NamedTuple):
    """`target` is a row's position (just past the end for a new one), or a file's name."""

    kind: str
    target: str
    fields: list[FormField]
    row: WrittenRow
    is_new: bool = False
    # What flags the row, by the name of its field. The empty name is for the row as a whole.
    flaws: dict[str, str] | None = None
    case: CaseForm | None = None

    @property
    def subject(self) -> str:
        """Unlike a position, this stays the same when another row is removed."""
        return f"{self.kind}:{self.row.get('id', self.target) if self.kind in ('case', 'document') else self.target}"


def document_rows(source: Source) -> list[WrittenRow]:
    """The documents that were written as rows. Files of prose are changed where they were made."""
    tables = [
        read_table(name, source.files[name], DOCUMENT_FIELDS, ColumnMap())
        for name in tables_named(source.files, "documents")
    ]
    rows = [cells for table in tables for _, cells in table.rows]
    return [{DOCUMENT_FIELDS.named(name) or name: value for name, value in cells.items()} for cells in rows]


def form_at(state: State, place: str) -> Form | None:
    """The form for `KIND:TARGET`, if the open suite has such a thing."""
    source, suite = state.workspace.source, state.workspace.suite
    kind, _, target = place.partition(":")
    if suite is None or kind not in FORMS:
        return None
    if kind == "suite":
        return Form(kind, "", FORMS[kind], {"name": suite.name} | config_of(source.files))
    if kind == "file":
        return Form(kind, target, FORMS[kind], (config_of(source.files).get("files") or {}).get(target, {}))
    rows = document_rows(source) if kind == "document" else []
    ids = [case.task.id for case in suite.cases] if kind == "case" else [str(row.get("id")) for row in rows]
    if not target.isdecimal() or int(target) > len(ids):
        return None
    is_new = int(target) == len(ids)
    row = {"id": _unused_id(kind, ids)} if is_new else {}
    if kind == "case":
        case_form = CaseForm(state, int(target), row)
        return Form(kind, target, case_form.fields, case_form.row, is_new, case_form.flaws, case_form)
    return Form(kind, target, FORMS[kind], row | {"text": ""} if is_new else rows[int(target)], is_new)


def _unused_id(kind: str, taken: list[str]) -> str:
    number = len(taken) + 1
    while f"{kind}-{number}" in taken:
        number += 1
    return f"{kind}-{number}"


def unsaved_in(state: State, form: Form) -> dict[str, Unsaved]:
    """By field."""
    with suppress(msgspec.DecodeError):
        stored = state.typed.get(f"{state.own_form('edit')}/{form.subject}", "{}")
        return msgspec.json.decode(stored, type=dict[str, Unsaved])
    return {}


def with_texts(form: Form, texts: dict[str, str]) -> WrittenRow:
    """The row with what was typed. Raises ValueError, with a hint, for text that its field cannot read."""
    row = dict(form.row)
    for field in form.fields:
        if field.name in texts:
            field.put(row, texts[field.name])
    return {name: value for name, value in row.items() if value is not None}


def edited(state: State, form: Form, texts: dict[str, str]) -> Rewritten:
    """The source with what was typed. Raises ValueError with a hint."""
    source, row = state.workspace.source, with_texts(form, texts)
    if form.case:
        return form.case.written(row, texts.keys())
    if form.kind == "document":
        return _with_document(source, int(form.target), [{"text": ""} | row])
    if form.kind == "file":
        changes = {"files": (config_of(source.files).get("files") or {}) | {form.target: row}}
    else:
        changes = {key: row.get(key) for key in (name.partition(".")[0] for name in texts)}
    return Rewritten(replace(source, files=with_config(source.files, source.name, changes)), {})


def _with_document(source: Source, position: int, instead: list[WrittenRow]) -> Rewritten:
    rows = document_rows(source)
    rows[position : position + 1] = instead
    kept = {name: data for name, data in source.files.items() if name not in tables_named(source.files, "documents")}
    return Rewritten(replace(source, files=kept | {DOCUMENTS: json_lines(rows)}), {})


def removed(state: State, form: Form) -> Rewritten:
    """The source without the form's case or document."""
    editable = state.workspace.editable
    if form.kind == "case" and editable:
        return editable.without_case(int(form.target))
    return _with_document(state.workspace.source, int(form.target), [])
