"""How a table is read, for a person to check: its sheet, its first rows, and the field of each column."""

from contextlib import suppress

from msgspec import Struct

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.tables.reading import SeveralSheets, read_table
from workflow.presentation.hints import IGNORE
from workflow.presentation.phrases import shorten
from workflow.suite.ambiguous_columns import set_aside_grades, set_aside_remarks
from workflow.suite.fields import CHECK_FIELDS, GROUP, QUESTION_FIELDS, group_column
from workflow.suite.loading import tables_named
from workflow.suite.writing import config_of
from workflow.text.folding import collapse
from workflow.validation.errors import Diagnostics, InputError
from workflow.workspace.changes import with_column, with_sheet
from workflow.workspace.source import Role, Source

_SHOWN_ROWS = 5
_GUESSED = {"question": "the question", "answer": "the assistant's answer", "reference": "the right answer"}
_SAID = frozenset(("answer", "predicted_label"))


class Preview(Struct, frozen=True):
    """One table, as it was read."""

    file: str
    role: Role
    rows: int = 0
    # Each column's field. It is empty where the column could be read in two ways, and a person has to choose.
    columns: dict[str, str] = {}
    first_rows: list[list[str]] = []
    sheet: str = ""
    sheets: list[str] = []


def tables_of(source: Source) -> dict[str, Role]:
    """The tables of questions, and then those of answers."""
    questions = source.having("questions") or tables_named(source.files, "questions")
    tables: dict[str, Role] = dict.fromkeys(questions, "questions")
    return tables | dict.fromkeys(source.having("answers"), "answers")


def sheet_of(source: Source, file: str, role: Role, choices: ColumnMap | None = None) -> Sheet:
    """The table with its columns matched. Raises `InputError` if it cannot be opened."""
    choices = choices or source.choices()
    fields, needs = (QUESTION_FIELDS, CHECK_FIELDS) if role == "questions" else (ANSWER_FIELDS, _SAID)
    table = read_table(file, source.files[file], fields, choices, needs, source.files)
    sheet = Sheet(table, fields, choices, Diagnostics())
    if role == "questions":
        set_aside_remarks(sheet)
    if role == "questions" and not _has_labels(source):
        set_aside_grades(sheet)
    return sheet


def _has_labels(source: Source) -> bool:
    with suppress(InputError, AttributeError):
        return bool(config_of(source.files).get("labels"))
    return False


def preview(source: Source, file: str, role: Role) -> Preview:
    """Without columns if it cannot be opened."""
    choices = source.choices()
    try:
        sheet = sheet_of(source, file, role, choices)
    except InputError:
        return Preview(file, role, sheets=choices.sheets_found)
    table = sheet.table
    of_rows = {*table.problems, *table.cell_problems}
    doubts = " ".join(problem.message for problem in sheet.diagnostics.problems if problem not in of_rows)
    columns = {}
    for name in table.header:
        is_open = f"“{shorten(name)}”" in doubts and name not in sheet.chosen
        columns[name] = "" if is_open else sheet.columns.get(name, IGNORE)
    if role == "questions" and GROUP not in sheet.fields and (topic := group_column(tuple(sheet.unknown))):
        columns[topic] = GROUP
    first_rows = []
    for _, cells in table.rows[:_SHOWN_ROWS]:
        first_rows.append(
            ["" if cells.get(name) is None else shorten(json_or_text(cells[name]), 90) for name in columns]
        )
    return Preview(file, role, len(table.rows), columns, first_rows, table.sheet, choices.sheets_found)


def with_guesses(source: Source, file: str, role: Role) -> tuple[Source, list[str]]:
    """The source with a guess at whatever the table's names leave open, and a sentence on each guess."""
    guesses: list[str] = []
    try:
        sheet = sheet_of(source, file, role)
    except SeveralSheets as error:
        options = (with_sheet(source, file, name) for name in error.sheets)
        widest = max(options, key=lambda option: len(sheet_of(option, file, role).table.header))
        source, guesses = with_guesses(widest, file, role)
        return source, [f"Several sheets of {file} could be meant. Check that the right one is shown.", *guesses]
    except InputError:
        return source, []
    for field in _GUESSED:
        if column := _likely(sheet, field, role, source):
            source = with_column(source, file, column, field)
            guesses.append(f"“{column}” is guessed to be {_GUESSED[field]}.")
            sheet = sheet_of(source, file, role)
    if role == "questions" and not _has_labels(source) and (column := _doubtful_label(sheet)):
        guesses.append(f"“{column}” may be a topic. As the `label`, each answer has to be that very word.")
        if not _is_ever_answered(sheet, column):
            source = with_column(source, file, column, IGNORE if group_column(tuple(sheet.table.header)) else GROUP)
    return source, guesses


def _likely(sheet: Sheet, field: str, role: Role, source: Source) -> str | None:
    fields = sheet.fields
    if any(name.startswith("__expected") for name in fields):
        return None
    if field == "question":
        is_keyed = role == "answers" and "id" in fields
        return None if is_keyed or field in fields else sheet.likely(field)
    if field == "reference":
        # A table has many columns of text, and none of them is a reference unless its name says so.
        return None if role == "answers" or any(map(QUESTION_FIELDS.is_check, fields)) else sheet.likely(field, least=3)
    if role == "answers":
        return sheet.likely(field) if fields.isdisjoint((*_SAID, "label", "facts", "files")) else None
    return None if fields & _SAID or source.having("answers") else sheet.likely(field, least=2)


def _doubtful_label(sheet: Sheet) -> str | None:
    names = [name for name in sheet.names_of("label") if name not in sheet.chosen]
    has_other_check = any(QUESTION_FIELDS.is_check(field) for field in sheet.fields - {"label"})
    return names[0] if names and has_other_check and "predicted_label" not in sheet.fields else None


def _is_ever_answered(sheet: Sheet, column: str) -> bool:
    labels = {collapse(str(cells.get(column))) for _, cells in sheet.table.rows}
    said = (cells.get(name) for _, cells in sheet.table.rows for name in sheet.names_of("answer"))
    return any(collapse(str(answer)) in labels for answer in said if answer)
