"""How each table of the open suite was read, for the user to check and remap."""

from collections.abc import Iterable
from typing import NamedTuple

from workflow.formats.cells import json_or_text
from workflow.formats.columns import assign_fields
from workflow.formats.fields import ANSWER_FIELDS, Fields
from workflow.formats.reading import SeveralSheets, read_table
from workflow.presentation.phrases import shorten
from workflow.sources.source import Role, Source
from workflow.suite.fields import CHECK_FIELDS, QUESTION_FIELDS
from workflow.suite.loading import tables_named
from workflow.validation.errors import Findings, InputError

_SAMPLES = 3


class Column(NamedTuple):
    """A column, the field that it was read as, and its first cells."""

    name: str
    field: str
    samples: list[str]


class Preview(NamedTuple):
    """One table, as it was read."""

    file: str
    role: Role
    rows: int
    columns: list[Column]
    # A workbook's sheets, where one has to be chosen.
    sheets: list[str]


def previews(source: Source) -> list[Preview]:
    """The tables of questions, and then those of answers."""
    found = []
    for name in source.having("questions") or tables_named(source.files, "questions"):
        found.append(_preview(source, name, "questions", QUESTION_FIELDS, CHECK_FIELDS))
    for name in source.having("answers"):
        found.append(_preview(source, name, "answers", ANSWER_FIELDS, ("answer", "predicted_label")))
    return found


def _preview(source: Source, file: str, role: Role, fields: Fields, needs: Iterable[str]) -> Preview:
    try:
        table = read_table(file, source.files[file], fields, source.choices(), needs, source.files)
    except InputError as error:
        return Preview(file, role, 0, [], error.sheets if isinstance(error, SeveralSheets) else [])
    assigned = assign_fields(table, fields, source.choices(), Findings())
    columns = []
    for name in table.header:
        samples = [shorten(json_or_text(cells.get(name, "")), 50) for _, cells in table.rows[:_SAMPLES]]
        columns.append(Column(name, assigned.get(name, ""), samples))
    return Preview(file, role, len(table.rows), columns, [])
