"""Works out what each file is for: by its name where a suite's layout explains it, and else by what it holds."""

from typing import Literal

from msgspec.structs import replace

from workflow.candidates.recorded import has_answer_column, read_answers
from workflow.formats.columns.fields import squash
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.documents import PROSE_SUFFIXES
from workflow.formats.files import Files, suffix
from workflow.formats.json_files import is_json_schema
from workflow.formats.tables.reading import (
    MARKDOWN_SUFFIXES,
    OCCASIONAL_SUFFIXES,
    TABLE_SUFFIXES,
    SeveralSheets,
    read_table,
)
from workflow.suite.documents import FOLDER
from workflow.suite.fields import CHECK_FIELDS, QUESTION_FIELDS
from workflow.suite.loading import document_paths, has_cases, question_tables, tables_named
from workflow.validation.errors import InputError
from workflow.workspace.source import Renamed, Role, Source, roles_by_name

Content = Role | Literal["document", "unclear", "attachment", "workbook"]
_CHECKS = frozenset(CHECK_FIELDS) - {"label"} | {"answers", "expected_sources", "assertions"}
LAYOUT = ("suite", "tasks", "expected", "questions", "corpus", "queries", "documents")


def is_run(name: str, data: bytes) -> bool:
    """Whether it looks like a stored run or an export."""
    return suffix(name) == ".json" and b'"format"' in data[:2000] and b'"digest"' in data and b'"totals"' in data


def content_of(name: str, files: Files, *, has_questions: bool = False) -> Content:
    """What a file holds, going by its kind and its columns. `has_questions` says that another file has those."""
    if suffix(name) in OCCASIONAL_SUFFIXES and not has_questions and _holds_cases(name, files):
        return "questions"
    if suffix(name) not in TABLE_SUFFIXES:
        return "document" if suffix(name) in PROSE_SUFFIXES else "attachment"
    try:
        data = files[name]
        if is_run(name, data) or is_json_schema(name, files):
            return "attachment"
        if suffix(name) == ".json" and b'"routes"' in data[:2000]:
            return "rules"
        header = read_table(name, data, QUESTION_FIELDS, ColumnMap(), ("question", "answer"), files).header
    except SeveralSheets:
        return "workbook"
    except InputError:
        return "document" if suffix(name) == ".txt" else "unclear"
    listed = [column for column in header if QUESTION_FIELDS.listed_as(column)]
    if has_questions and _content_by_columns(name, listed) == "answers":
        return "answers"
    return _content_by_columns(name, header)


def _holds_cases(name: str, files: Files) -> bool:
    """Whether YAML, Markdown or a log has questions with checks. A README stays prose, whatever tables it shows."""
    if name.lower().startswith(("readme", "licen")) or (suffix(name) in MARKDOWN_SUFFIXES and b"|" not in files[name]):
        return False
    try:
        header = read_table(name, files[name], QUESTION_FIELDS, ColumnMap(), CHECK_FIELDS, files).header
    except InputError as error:
        return isinstance(error, SeveralSheets) and suffix(name) not in MARKDOWN_SUFFIXES
    fields = set(filter(None, map(QUESTION_FIELDS.named, header)))
    return "question" in fields and any(map(QUESTION_FIELDS.is_check, fields))


def _content_by_columns(name: str, header: list[str]) -> Content:
    fields = set(filter(None, map(QUESTION_FIELDS.named, header)))
    squashed = set(map(squash, header))
    if suffix(name) == ".txt" and len(fields) < 2:  # Excel's "Unicode text" is a table; any other text is prose.
        return "document"
    if "usdpermillionin" in squashed:
        return "prices"
    has_check = any(field in _CHECKS or field.startswith(("__expected", "check_")) for field in fields)
    if has_check or {"question", "label"} <= fields:
        return "questions"
    if not fields.isdisjoint(("answer", "label", "predicted_label")):
        return "answers"
    if "question" in fields:
        return "questions"
    return "document" if "text" in squashed else "unclear"


def arrange(
    name: str, files: Files, *, is_folder: bool = False, is_answered: bool = False, has_questions: bool = False
) -> Source:
    """The files as a source. The command and the page both read a folder or a zip through this.

    `is_answered` says that a candidate was named apart from the files, and `has_questions` that they may join a suite
    that has its own.
    """
    roles = roles_by_name(files)
    if is_folder and not has_cases(files) and len(tables := question_tables(files)) == 1:
        is_more_answers = has_questions and content_of(tables[0], files) == "answers"
        roles[tables[0]] = "answers" if is_more_answers else "questions"
    source = Source(name, files, roles)
    if source.has_questions and is_answered:
        return source
    if source.has_questions:
        source, loose = _by_layout(source)
    else:
        source, loose = _by_content(name, files, has_questions)
    # Notes often lie about in a folder. Searching them must not take the place of answers that are there.
    if not loose or (is_folder and (is_answered or _records_answers(source))):
        return source
    moved = {FOLDER + path if path in loose else path: path for path in source.files}
    return replace(source, files=Renamed(source.files, moved))


def _by_layout(source: Source) -> tuple[Source, list[str]]:
    """The source with its other tables of answers, and the documents that lie beside the questions."""
    roles: dict[str, Role] = {}
    loose = []
    for path in source.files:
        if "/" in path or path in source.roles or path.lower().removesuffix(suffix(path)) in LAYOUT:
            continue
        content = content_of(path, source.files, has_questions=True)
        if content in ("answers", "unclear"):
            roles[path] = "answers"
        elif content == "document" and suffix(path) in PROSE_SUFFIXES and not _is_about_the_folder(path):
            loose.append(path)
    return replace(source, roles=roles | source.roles), [] if document_paths(source.files) else loose


def _is_about_the_folder(path: str) -> bool:
    return path.lower().startswith(("readme", "licen", "questions", "requirements", "prompt", "changelog"))


def _by_content(name: str, files: Files, has_questions: bool) -> tuple[Source, list[str]]:
    """The source with a role for each table, and the files that are documents."""
    in_place, contents = {*document_paths(files), "suite.json"}, {}
    for path in files:
        if path not in in_place:
            is_nested_table = "/" in path and suffix(path) in TABLE_SUFFIXES + MARKDOWN_SUFFIXES
            is_document = is_nested_table and not is_json_schema(path, files)
            contents[path] = "document" if is_document else content_of(path, files)
    # Of tables that could be either, one with "answer" in its name is the last to be taken for the questions.
    order = sorted(contents, key=lambda path: (contents[path] != "questions", "answer" in path.lower()))
    roles: dict[str, Role] = {}
    for path in order:
        content = contents[path]
        if content in ("questions", "workbook", "unclear"):
            is_taken = "questions" in roles.values() or (has_questions and content == "unclear" and len(files) == 1)
            roles[path] = "answers" if is_taken else "questions"
        elif content in ("answers", "rules", "prices"):
            roles[path] = content
    if not has_questions and list(roles.values()) == ["answers"] and _is_log(next(iter(roles)), files):
        roles = dict.fromkeys(roles, "questions")
    documents = [path for path, content in contents.items() if content == "document"]
    return with_sheet_of_answers(Source(name, files, roles)), documents


def _is_log(name: str, files: Files) -> bool:
    """Questions with their answers and passages need no check of their own: they can be graded as grounded."""
    header = read_table(name, files[name], QUESTION_FIELDS, ColumnMap(), ("question", "answer"), files).header
    return {"question", "contexts"} <= set(map(QUESTION_FIELDS.named, header))


def table_of_questions(source: Source) -> str | None:
    """The file that holds the questions, unless they are in `tasks` and `expected`."""
    return next(iter(source.having("questions") or tables_named(source.files, "questions")), None)


def _records_answers(source: Source) -> bool:
    if source.having("answers") or source.having("rules"):
        return True
    if not (table := table_of_questions(source)):
        return False
    try:
        questions = read_table(table, source.files[table], QUESTION_FIELDS, ColumnMap(), CHECK_FIELDS, source.files)
    except InputError:
        return False
    return has_answer_column(questions, ColumnMap())


def with_sheet_of_answers(source: Source) -> Source:
    """The source with one more set of answers, if its workbook has them on a sheet apart from the questions."""
    table = table_of_questions(source)
    if not table or not _has_sheet_of_answers(table, source.files[table]):
        return source
    answers = f"answers in {table}"
    names = {path: path for path in source.files} | {answers: table}
    return replace(source, files=Renamed(source.files, names), roles=source.roles | {answers: "answers"})


def _has_sheet_of_answers(name: str, data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    choices = ColumnMap()
    try:
        answers = read_answers(name, data, choices)
        questions = read_table(name, data, QUESTION_FIELDS, ColumnMap(), CHECK_FIELDS)
    except SeveralSheets:
        return _has_answers_without_checks(name, data, choices.sheets_found)
    except InputError:
        return False
    return has_answer_column(answers, ColumnMap()) and answers.sheet != questions.sheet


def _has_answers_without_checks(name: str, data: bytes, sheets: list[str]) -> bool:
    for sheet in dict.fromkeys(sheets):
        table = read_answers(name, data, ColumnMap(sheets=[f"{name}:{sheet}"]))
        if has_answer_column(table, ColumnMap()) and _content_by_columns(name, table.header) == "answers":
            return True
    return False
