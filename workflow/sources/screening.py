"""Leaves out the files that cannot be used, before they can take the place of one that can."""

from contextlib import suppress

from workflow.formats.columns import ColumnMap
from workflow.formats.files import Files, suffix
from workflow.formats.prose import PROSE_SUFFIXES
from workflow.formats.reading import OCCASIONAL_SUFFIXES, TABLE_SUFFIXES, SeveralSheets, read_table
from workflow.sources.preview import sheet_of, tables_of
from workflow.sources.roles import content_of
from workflow.sources.source import Source
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.config import Config
from workflow.suite.documents import FOLDER, read_documents
from workflow.suite.fields import QUESTION_FIELDS
from workflow.validation.errors import Findings, InputError, Problem

_NO_USE = "this kind of file cannot be read. Save a table as .xlsx or CSV, and a document as PDF, .docx or text."


def screened(
    files: Files, own: Source, *, is_folder: bool, as_documents: bool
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
            problems = [] if _is_named(path, files, own) else [Problem(path, None, _NO_USE)]
        left_out += problems[:1]
        if not problems:
            kept[path] = data
    return kept, left_out


def _of_document(path: str, data: bytes, is_folder: bool) -> list[Problem]:
    if suffix(path) not in PROSE_SUFFIXES and is_folder:
        return []
    if suffix(path) not in PROSE_SUFFIXES + TABLE_SUFFIXES:
        return [Problem(path, None, _NO_USE)]
    findings, placed = Findings(), FOLDER + path.removeprefix(FOLDER)
    documents, is_whole = read_documents({placed: data}, [placed], Config(), findings)
    if not is_whole:
        return [problem._replace(file=path) for problem in findings.problems]
    return [] if documents or findings.problems else [Problem(path, None, "it holds no text. Add some.")]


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


def _is_named(path: str, files: Files, own: Source) -> bool:
    """An image that an answer came with, or a file that a table links to."""
    if _is_mentioned(path, files):
        return True
    brought = Source("", files, {name: "answers" for name in files if suffix(name) in TABLE_SUFFIXES})
    for source in (own, brought):
        for file, role in tables_of(source).items():
            with suppress(InputError):
                if "files" in sheet_of(source, file, role).fields:
                    return True
    return False
