"""How each table of the open suite was read, for the user to check and remap."""

from typing import NamedTuple

from app.source import Role, Source
from workflow.formats.cells import json_or_text
from workflow.formats.columns import ANSWER_FIELDS, CHECK_FIELDS, QUESTION_FIELDS, assign_fields
from workflow.formats.reading import SeveralSheets, read_table
from workflow.presentation.phrases import shorten
from workflow.suite.loading import tables_named
from workflow.validation.errors import Findings, InputError

_SAMPLES = 3


class Column(NamedTuple):
    name: str
    field: str
    samples: list[str]


class Preview(NamedTuple):
    file: str
    role: Role
    rows: int
    columns: list[Column]
    # A workbook's sheets, where one has to be chosen.
    sheets: list[str]


def previews(source: Source) -> list[Preview]:
    questions = source.having("questions") or tables_named(source.files, "questions")
    return [_preview(source, name, "questions") for name in questions] + [
        _preview(source, name, "answers") for name in source.having("answers")
    ]


def _preview(source: Source, file: str, role: Role) -> Preview:
    fields, needs = (
        (QUESTION_FIELDS, CHECK_FIELDS) if role == "questions" else (ANSWER_FIELDS, ("answer", "predicted_label"))
    )
    try:
        table = read_table(file, source.files[file], fields, source.choices(), needs)
    except InputError as error:
        return Preview(file, role, 0, [], error.sheets if isinstance(error, SeveralSheets) else [])
    assigned = assign_fields(table, fields, source.choices(), Findings())
    columns = [
        Column(
            name,
            assigned.get(name, ""),
            [shorten(json_or_text(cells.get(name, "")), 50) for _, cells in table.rows[:_SAMPLES]],
        )
        for name in table.header
    ]
    return Preview(file, role, len(table.rows), columns, [])
