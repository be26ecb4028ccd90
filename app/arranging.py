"""Works out what each file that a person drops is for."""

from typing import Literal

from app.source import Role, Source, roles_by_name
from workflow.candidates.recorded import has_answer_column, read_answers
from workflow.formats.columns import CHECK_FIELDS, QUESTION_FIELDS, ColumnMap, field_named, squash
from workflow.formats.files import suffix
from workflow.formats.prose import PROSE_SUFFIXES
from workflow.formats.reading import TABLE_SUFFIXES, SeveralSheets, read_table
from workflow.suite.documents import FOLDER
from workflow.suite.loading import document_paths, has_cases
from workflow.validation.errors import InputError

_Kind = Role | Literal["document", "unclear", "attachment", "workbook"]
_CHECKS = frozenset(CHECK_FIELDS) - {"label"} | {"answers", "expected_sources"}


def is_run(name: str, data: bytes) -> bool:
    return suffix(name) == ".json" and b'"format"' in data[:2000] and b'"digest"' in data and b'"totals"' in data


def _kind(name: str, data: bytes) -> _Kind:
    if suffix(name) == ".json" and b'"routes"' in data[:2000]:
        return "rules"
    if suffix(name) not in TABLE_SUFFIXES:
        return "document" if suffix(name) in PROSE_SUFFIXES else "attachment"
    try:
        header = read_table(name, data, QUESTION_FIELDS, ColumnMap(), ("question", "answer")).header
    except SeveralSheets:
        return "workbook"
    except InputError:
        return "document" if suffix(name) == ".txt" else "unclear"
    fields = {field for column in header if (field := field_named(column, QUESTION_FIELDS))}
    if suffix(name) == ".txt" and len(fields) < 2:  # Excel's "Unicode text" is a table; any other text is prose.
        return "document"
    if "usdpermillionin" in map(squash, header):
        return "prices"
    if (
        any(field in _CHECKS or field.startswith(("__expected", "check_")) for field in fields)
        or {"question", "label"} <= fields
    ):
        return "questions"
    if not fields.isdisjoint(("answer", "label", "predicted_label")):
        return "answers"
    return "questions" if "question" in fields else "document" if "text" in map(squash, header) else "unclear"


def arrange(name: str, dropped: dict[str, bytes], *, has_questions: bool) -> Source:
    """The dropped files as a source. `has_questions` says whether the suite that they may join has its own."""
    in_place = set(document_paths(dropped))
    if has_cases(dropped):
        loose = {
            path
            for path in dropped
            if "/" not in path and suffix(path) in PROSE_SUFFIXES and _kind(path, dropped[path]) == "document"
        }
        loose = {
            path for path in loose if not in_place and not path.lower().startswith(("readme", "licen", "questions"))
        }
        files = {FOLDER + path if path in loose else path: data for path, data in dropped.items()}
        others = [path for path in files if "/" not in path and suffix(path) in TABLE_SUFFIXES and not _is_layout(path)]
        found: dict[str, Role] = {
            path: "answers"
            for path in others
            if path not in in_place and _kind(path, files[path]) in ("answers", "unclear")
        }
        return Source(name, files, found | roles_by_name(files))

    kinds: dict[str, _Kind] = {
        path: "attachment"
        if path in in_place or path == "suite.json"
        else "document"
        if "/" in path and suffix(path) in TABLE_SUFFIXES
        else _kind(path, data)
        for path, data in dropped.items()
    }
    # Of tables that could be either, one with "answer" in its name is the last to be taken for the questions.
    order = sorted(kinds, key=lambda path: (kinds[path] != "questions", "answer" in path.lower()))
    roles: dict[str, Role] = {}
    for path in order:
        kind = kinds[path]
        if kind in ("questions", "workbook", "unclear"):
            is_taken = "questions" in roles.values() or (has_questions and kind == "unclear" and len(dropped) == 1)
            roles[path] = "answers" if is_taken else "questions"
        elif kind in ("answers", "rules", "prices"):
            roles[path] = kind
    files = {FOLDER + path if kinds[path] == "document" else path: data for path, data in dropped.items()}
    for path in [
        path for path, role in roles.items() if role == "questions" and _has_sheet_of_answers(path, dropped[path])
    ]:
        files[f"answers in {path}"], roles[f"answers in {path}"] = dropped[path], "answers"
    return Source(name, files, roles)


def _has_sheet_of_answers(name: str, data: bytes) -> bool:
    """Whether a workbook has answers on a sheet apart from its questions."""
    if not data.startswith(b"PK"):
        return False
    try:
        answers = read_answers(name, data, ColumnMap())
        return (
            has_answer_column(answers, ColumnMap())
            and answers.sheet != read_table(name, data, QUESTION_FIELDS, ColumnMap(), CHECK_FIELDS).sheet
        )
    except InputError as error:
        return isinstance(error, SeveralSheets)


def _is_layout(path: str) -> bool:
    return path.lower().removesuffix(suffix(path)) in ("suite", "tasks", "expected", "questions", "corpus", "queries")
