"""What files that a person brings do to the suite that is open: correct it, join it, or start another."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from msgspec.structs import replace

from workflow.formats.cells import rows_of
from workflow.formats.files import Files, unzip, without_wrapper
from workflow.sources.changes import unused_file_name
from workflow.sources.preview import sheet_of, tables_of, with_guesses
from workflow.sources.roles import arrange
from workflow.sources.source import Source
from workflow.suite.built_in import DEFAULT_SUITE
from workflow.suite.documents import FOLDER
from workflow.suite.fields import QUESTION_FIELDS
from workflow.suite.loading import tables_named
from workflow.suite.model import Suite
from workflow.text.terms import wording
from workflow.validation.errors import InputError, refuse

UNNAMED = "my suite"
# A new suite, or the open one: as one more set of answers, in place of its questions, or each file by what it holds.
Destination = Literal["new", "answers", "questions", "join"]
_CASE_TABLES = ("questions", "tasks", "expected")
_MOST = 0.5


class Brought(NamedTuple):
    """Files that came together, and the name of their folder or zip if they came in one."""

    files: Files
    folder: str = ""


class Arrival(NamedTuple):
    """The source to open next."""

    source: Source
    is_new: bool
    # The files that came, under the names that they have now, and those that took the place of others.
    files: list[str]
    replaced: list[str]


class Choice(NamedTuple):
    """Where the files could go, the likeliest first."""

    destinations: list[Destination]
    is_clear: bool = True


def unpacked(files: Mapping[str, bytes]) -> Brought:
    """The files with each zip opened, and without the folders that enclose them all."""
    opened: dict[str, bytes] = {}
    name = ""
    for path, data in files.items():
        if path.lower().endswith(".zip") and "/" not in path:
            opened |= unzip(path, data)
            name = name or PurePosixPath(path).stem
        else:
            opened[path] = data
    if not opened:
        raise refuse("", "There is no file in that. Choose a folder or a zip that holds the suite.")
    folder, inner = without_wrapper(opened)
    return Brought(inner, folder or name)


def destinations(brought: Brought, own: Source, suite: Suite | None, *, is_built_in: bool) -> Choice:
    """`own` is the open source, and `suite` what was read from it, if it could be read."""
    has_cases = bool(suite.cases) if suite else own.has_questions
    new = _arranged(brought, may_join=has_cases and not is_built_in)
    table = next(iter(brought.files))
    if suite and has_cases and len(brought.files) == 1 and not brought.folder and table in tables_of(new):
        return _for_one_table(new, table, own, suite)
    if new.has_questions:
        has_same_names = not is_built_in and not brought.folder and new.files.keys() <= own.files.keys()
        shares = (_share_that_fits(new, name, suite) for name in new.having("questions") if suite)
        joins = not has_cases or (has_same_names and all(share >= _MOST for share in shares))
    else:
        # The nine cases are open for whoever comes, so what is dropped on them is meant for other questions.
        is_for_it = any(new.having(role) for role in ("answers", "rules", "prices")) and own.name != DEFAULT_SUITE
        joins = not is_built_in or is_for_it
    return Choice(["join" if joins else "new"])


def _for_one_table(new: Source, table: str, own: Source, suite: Suite) -> Choice:
    new = with_guesses(new, table, new.roles.get(table, "questions"))[0]
    share, fields = _share_that_fits(new, table, suite), _fields_of(new, table)
    if not any(map(QUESTION_FIELDS.is_check, fields - {"label"})) and table not in new.having("questions"):
        if share or ("question" not in fields and own.name != DEFAULT_SUITE):
            return Choice(["answers", "new"])
        return Choice(["new", "answers"], is_clear=suite.built_in or "question" not in fields)
    if share < _MOST:
        return Choice(["new", "answers", "questions"])
    if not fields.isdisjoint(("answer", "predicted_label")):
        return Choice(["answers", "questions", "new"], is_clear=False)
    return Choice(["questions", "new"], is_clear=table in own.files)


def _asks_questions(source: Source, table: str) -> bool:
    """Answers by id alone have to wait for their questions."""
    return "question" in _fields_of(with_guesses(source, table, "answers")[0], table)


def _fields_of(source: Source, table: str) -> set[str]:
    try:
        return sheet_of(source, table, "questions").fields
    except InputError:
        return set()


def _share_that_fits(source: Source, table: str, suite: Suite) -> float:
    """Of the table's rows, or of the suite's cases if those are fewer: by the question, or else by the id."""
    try:
        sheet = sheet_of(source, table, "questions")
    except InputError:
        return 0
    is_asked = "question" in sheet.fields
    given = {wording(str(cells.values.get("question" if is_asked else "id"))) for cells in rows_of(sheet)}
    own = {wording(case.task.question if is_asked else case.task.id) for case in suite.cases}
    return len(given & own) / max(1, min(len(given), len(own)))


def _arranged(brought: Brought, *, may_join: bool) -> Source:
    source = arrange(brought.folder, brought.files, is_folder=bool(brought.folder), has_questions=may_join)
    return replace(source, files=dict(source.files))


def as_documents(brought: Brought, own: Source) -> Arrival:
    """Each file as a document of the open suite, whatever it holds."""
    return _joined(own, Source("", {FOLDER + path.removeprefix(FOLDER): data for path, data in brought.files.items()}))


def arrival_at(destination: Destination, brought: Brought, own: Source, suite: Suite | None) -> Arrival:
    """The source that the files would make there."""
    table = next(iter(brought.files))
    if destination == "answers":
        return _joined(own, Source("", brought.files, {table: "answers"}))
    has_cases = bool(suite.cases) if suite else own.has_questions
    new = _arranged(brought, may_join=destination == "join" and has_cases)
    if destination == "join":
        return _joined(own, new)
    is_one_table = len(brought.files) == 1 and table in new.having("answers")
    if is_one_table and (destination == "questions" or _asks_questions(new, table)):
        new = replace(new, roles={table: "questions"})
    if destination == "questions":
        return _joined(own, new)
    name = brought.folder or PurePosixPath(next(iter(new.having("questions")), UNNAMED)).stem
    return Arrival(replace(new, name=name), True, list(new.files), [])


def _joined(own: Source, new: Source) -> Arrival:
    files, roles = dict(own.files), {name: role for name, role in own.roles.items() if name in own.files}
    replaced = []
    if new.has_questions:
        earlier = own.having("questions") or [name for stem in _CASE_TABLES for name in tables_named(files, stem)]
        for name in earlier:
            roles.pop(name, None)
            if files.pop(name) not in (b"", new.files.get(name)):
                replaced.append(name)
    names = []
    for path, data in new.files.items():
        name = path
        # One more set of answers never takes the place of another, unless it comes with its own questions.
        if new.roles.get(path) == "answers" and not new.has_questions:
            is_there = files.get(path) == data and roles.get(path) == "answers"
            name = path if is_there else unused_file_name(path, files)
        if files.get(name, data) != data:
            replaced.append(name)
        files[name] = data
        names.append(name)
        if path in new.roles:
            roles[name] = new.roles[path]
    return Arrival(replace(own, files=files, roles=roles), False, names, replaced)
