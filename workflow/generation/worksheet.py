"""Passages for a person to write questions on, and the cases in a sheet that they have filled in."""

from collections.abc import Sequence

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.tables.delimited import write_csv
from workflow.formats.tables.reading import read_table
from workflow.generation.checking import Repeats
from workflow.generation.drafts import Draft
from workflow.suite.fields import QUESTION_FIELDS
from workflow.text.search_words import search_words
from workflow.text.sentences import sentences
from workflow.trace.task import Document
from workflow.validation.errors import Diagnostics, InputError

FILE = "worksheet.csv"
_HEADER = ["question", "reference", "passage", "passage_id"]
_BY_A_PERSON = "a person"


def worksheet(passages: Sequence[Document]) -> bytes:
    """A row for each, with its question and answer left blank."""
    rows: list[list[object]] = [["", "", passage.text, passage.id] for passage in passages]
    return write_csv([list(_HEADER), *rows]).encode()


def is_worksheet(file: str, data: bytes) -> bool:
    """Whether a table has a worksheet's columns, in whatever format it was saved."""
    try:
        return set(_HEADER) <= set(map(_heading, read_table(file, data, QUESTION_FIELDS, ColumnMap()).header))
    except InputError:
        return False


def filled_in(file: str, data: bytes, repeats: Repeats) -> list[Draft]:
    """The rows that have a question, and are no case yet. Raises `InputError` for one that lacks its answer."""
    table, diagnostics, drafts = read_table(file, data, QUESTION_FIELDS, ColumnMap()), Diagnostics(), []
    diagnostics.problems += table.problems
    for line, cells in table.rows:
        named = {_heading(name): cell for name, cell in cells.items()}
        question, reference, passage = (_cell(named.get(name)) for name in _HEADER[:3])
        if bool(question) != bool(reference):
            diagnostics.add(
                file, line, "a row needs both its `question` and its `reference`. Fill in both, or neither."
            )
        elif question and repeats.note(question, [], ""):
            quotes = _closest(passage.removeprefix("'"), question, reference)
            drafts.append(
                Draft(question=question, reference=reference, source_quotes=quotes, group="", written_by=_BY_A_PERSON)
            )
    diagnostics.raise_problems()
    return drafts


def _heading(name: str) -> str:
    return "_".join(name.lower().split())


def _cell(value: object) -> str:
    return "" if value is None else json_or_text(value).strip()


def _closest(passage: str, question: str, reference: str) -> list[str]:
    """The sentence that has most of the answer's words, and then of the question's."""
    wanted = set(search_words(reference)), set(search_words(question))

    def closeness(sentence: str) -> list[int]:
        return [len(own.intersection(search_words(sentence))) for own in wanted]

    return [" ".join(max(sentences(passage), key=closeness).split())] if passage else []
