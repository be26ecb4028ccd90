"""Looks at files before they are stored: those that cannot be used, and what forbids or casts doubt on the rest."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from workflow.candidates.recorded import read_answers, recorded_answers
from workflow.formats.columns.faulty_rows import FLAGGED, NOT_SCORED
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.documents import PROSE_SUFFIXES
from workflow.formats.files import Files, suffix
from workflow.formats.tables.reading import OCCASIONAL_SUFFIXES, TABLE_SUFFIXES, SeveralSheets, read_table
from workflow.presentation.phrases import count, some
from workflow.runner.make_run import assignment_of
from workflow.runs.pairing import question_key
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.config import Config
from workflow.suite.documents import FOLDER, read_documents
from workflow.suite.fields import QUESTION_FIELDS
from workflow.suite.suite import Suite
from workflow.suite.writing import ORIGINALS
from workflow.validation.errors import Diagnostics, InputError, Problem
from workflow.workspace.preview import sheet_of, tables_of
from workflow.workspace.roles import content_of
from workflow.workspace.source import Source

_NO_USE = "this kind of file cannot be read. Save a table as .xlsx or CSV, and a document as PDF, .docx or text."


def screened(
    files: Files, current: Source, *, is_folder: bool, as_documents: bool
) -> tuple[dict[str, bytes], list[Problem]]:
    """The usable files, and what is wrong with each of the others. A folder may hold anything besides."""
    kept, left_out = {}, []
    for path, data in files.items():
        if as_documents or path.startswith(FOLDER) or suffix(path) in PROSE_SUFFIXES:
            problems = _of_document(path, data, is_folder)
        elif is_folder or path == CONFIG_FILE:
            problems = []
        elif suffix(path) in TABLE_SUFFIXES + OCCASIONAL_SUFFIXES:
            problems = _of_table(path, files)
        else:
            problems = [] if _is_named(path, files, current) else [Problem(path, None, _NO_USE)]
        left_out += problems[:1]
        if not problems:
            kept[path] = data
    return kept, left_out


def _of_document(path: str, data: bytes, is_folder: bool) -> list[Problem]:
    if suffix(path) not in PROSE_SUFFIXES and is_folder:
        return []
    if suffix(path) not in PROSE_SUFFIXES + TABLE_SUFFIXES:
        return [Problem(path, None, _NO_USE)]
    diagnostics, placed = Diagnostics(), FOLDER + path.removeprefix(FOLDER)
    documents, is_whole = read_documents({placed: data}, [placed], Config(), diagnostics)
    if not is_whole:
        return [problem._replace(file=path) for problem in diagnostics.problems]
    return [] if documents or diagnostics.problems else [Problem(path, None, "it holds no text. Add some.")]


def _of_table(path: str, files: Files) -> list[Problem]:
    try:
        table = read_table(path, files[path], QUESTION_FIELDS, ColumnMap(), ("question", "answer"), files)
    except SeveralSheets:
        return []
    except InputError as error:
        return [] if _is_mentioned(path, files) or content_of(path, files) == "rules" else error.problems
    if table.rows or content_of(path, files) == "rules":
        return []
    return table.problems or [Problem(path, None, "it has no rows. Add some under the header.")]


def _is_mentioned(path: str, files: Files) -> bool:
    return any(path.encode() in data for other, data in files.items() if other != path)


def _is_named(path: str, files: Files, current: Source) -> bool:
    """An image that an answer came with, or a file that a table links to."""
    if _is_mentioned(path, files):
        return True
    upload = Source("", files, {name: "answers" for name in files if suffix(name) in TABLE_SUFFIXES})
    for source in (current, upload):
        for file, role in tables_of(source).items():
            with suppress(InputError):
                if "files" in sheet_of(source, file, role).fields:
                    return True
    return False


class Examined(NamedTuple):
    """With no problem and no doubt, the files are clean. `remarks` say what would come of them."""

    problems: list[Problem]
    doubts: list[str]
    remarks: list[str]


def examine(source: Source, suite: Suite, arrived: Collection[str]) -> Examined:
    """`arrived` are the files that are new in the source."""
    found = Examined([], [], [])
    has_new_questions = any(role == "questions" and name in arrived for name, role in tables_of(source).items())
    if has_new_questions and suite.cases:
        flagged = [warning for warning in suite.warnings if warning.startswith(FLAGGED)]
        to_correct = f", {len(suite.faulty):,} to correct" if suite.faulty else ""
        found.remarks.append(f"{count(len(suite.cases), 'case')}{to_correct}.")
        is_log = bool(suite.answers) and not any(case.expected.checks_answer for case in suite.cases)
        if is_log:
            found.remarks[-1] = f"{count(len(suite.cases), 'answer')} with no check, to read and review."
        else:
            (found.doubts if 2 * len(suite.faulty) > len(suite.cases) else found.remarks).extend(flagged)
    for name, role in source.roles.items():
        is_due = name in arrived or (has_new_questions and role == "answers")
        try:
            if is_due and name in source.files:
                _examine_file(source, suite, name, found)
        except InputError as error:
            # A set that was there already is not at fault, and can be removed later.
            if name in arrived:
                found.problems.extend(error.problems)
            else:
                found.doubts.append(str(error))
    if has_new_questions and suite.answers:
        try:
            recorded_answers(suite.answers, ColumnMap(), assignment_of(suite))
        except InputError as error:
            found.problems.extend(error.problems)
    return found


def losses(before: Source, earlier: Suite, after: Source, later: Suite) -> list[str]:
    """What new questions would take away, since a score can rise by that alone."""
    had, has = ([cells for _, cells in suite.answers.rows] if suite.answers else [] for suite in (earlier, later))
    if after.having("questions") == before.having("questions") and earlier.cases == later.cases and had == has:
        return []
    asked = {question_key(case.task.question) for case in later.cases}
    gone = [case.task.id for case in earlier.cases if question_key(case.task.question) not in asked]
    found = [f"This takes {count(len(gone), 'case')} out of the suite: {some(gone)}."] if gone else []
    checked = {question_key(case.task.question) for case in later.cases if case.expected.checks_answer}
    unchecked = [
        case.task.id
        for case in earlier.cases
        if case.expected.checks_answer and question_key(case.task.question) in asked - checked
    ]
    if unchecked:
        found.append(f"This removes what is expected of {count(len(unchecked), 'case')}: {some(unchecked)}.")
    kept = {str(cells.get("answer")) for cells in has}
    if lost := sum(str(cells.get("answer")) not in kept for cells in had):
        found.append(f"This replaces {count(lost, 'answer')} that the table had.")
    if (
        earlier.cases
        and after.having("questions")
        and any(name.startswith(ORIGINALS) for name in before.files)
        and not before.having("questions")
    ):
        found.append("This replaces the cases as you edited them in the page. Those edits would be gone.")
    return found


def _examine_file(source: Source, suite: Suite, name: str, found: Examined) -> None:
    role, data = source.roles[name], source.files[name]
    if role == "prices":
        from workflow.analysis.budget import read_prices

        read_prices(name, data)
    elif role == "rules":
        from workflow.candidates.rules import keyword_rules

        keyword_rules(name, data, suite.policy.labels)
    elif role == "answers":
        _examine_answers(source, suite, name, found)


def _examine_answers(source: Source, suite: Suite, name: str, found: Examined) -> None:
    choices = source.choices()
    candidate = recorded_answers(read_answers(name, source.files[name], choices), choices, assignment_of(suite))
    if not suite.cases:
        return
    answered = sum(any(not trace.answer.flaw for trace in candidate.traces(case.task)) for case in suite.cases)
    strays = [warning for warning in candidate.warnings if warning.startswith(NOT_SCORED)]
    if not answered:
        why = next(
            (warning.partition(": ")[2] for warning in candidate.warnings if warning.startswith((NOT_SCORED, FLAGGED))),
            "",
        )
        raise InputError([Problem(name, None, f"it answers none of the suite's cases. {why}".strip())])
    found.remarks.append(f"{name} answers {answered:,} of {count(len(suite.cases), 'case')}.")
    (found.doubts if 2 * answered <= len(suite.cases) else found.remarks).extend(strays)
