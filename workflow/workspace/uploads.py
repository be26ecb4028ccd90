"""What files that a person brings do to the suite that is open: correct it, join it, or start another."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from msgspec.structs import replace

from workflow.formats.columns.cells import rows_of
from workflow.formats.files import Files, unzip, without_wrapper
from workflow.presentation.hints import IGNORE
from workflow.suite.built_in import DEFAULT_SUITE
from workflow.suite.documents import FOLDER
from workflow.suite.fields import QUESTION_FIELDS
from workflow.suite.loading import tables_named
from workflow.suite.suite import Suite
from workflow.text.tokens import wording
from workflow.validation.errors import InputError, refuse
from workflow.workspace.changes import unused_file_name, with_column
from workflow.workspace.preview import sheet_of, tables_of, with_guesses
from workflow.workspace.roles import arrange
from workflow.workspace.source import Source
from workflow.workspace.updates import Updates, updates_in, with_updates

UNNAMED = "my suite"
# A new suite, or the open one: as one more set of answers, alone or with what the table changes in the cases;
# in place of its questions; or each file by what it holds.
Destination = Literal["new", "answers", "update", "questions", "join"]
_CASE_TABLES = ("questions", "tasks", "expected")
_MOST = 0.5


class Upload(NamedTuple):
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


def unpacked(files: Mapping[str, bytes]) -> Upload:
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
    return Upload(inner, folder or name)


def chosen_columns(source: Source) -> dict[str, str]:
    """What a person said that each heading holds. A later table's `ignore` leaves the first table's choice."""
    chosen: dict[str, str] = {}
    for file in [*source.having("answers"), *source.having("questions")]:
        for choice, field in source.columns.items():
            if choice.startswith(f"{file}:"):
                chosen[choice.removeprefix(f"{file}:")] = field
    return chosen


def destinations(
    upload: Upload, current: Source, suite: Suite | None, chosen: Mapping[str, str], *, is_built_in: bool
) -> Choice:
    """`suite` is what was read from the open source, if it could be read, and `chosen` its choices of columns."""
    has_cases = bool(suite.cases) if suite else current.has_questions
    new = _arranged(upload, may_join=has_cases and not is_built_in)
    table = next(iter(upload.files))
    if suite and has_cases and len(upload.files) == 1 and not upload.folder and table in tables_of(new):
        return _for_one_table(_as_before(new, table, chosen), table, current, suite)
    if new.has_questions:
        has_same_names = not is_built_in and not upload.folder and new.files.keys() <= current.files.keys()
        shares = (_share_that_fits(new, name, suite) for name in new.having("questions") if suite)
        joins = not has_cases or (has_same_names and all(share >= _MOST for share in shares))
    else:
        # The nine cases are open for whoever comes, so what is dropped on them is meant for other questions.
        is_for_it = any(new.having(role) for role in ("answers", "rules", "prices")) and current.name != DEFAULT_SUITE
        joins = not is_built_in or is_for_it
    return Choice(["join" if joins else "new"])


def _for_one_table(new: Source, table: str, current: Source, suite: Suite) -> Choice:
    new = with_guesses(new, table, new.roles.get(table, "questions"))[0]
    as_table = replace(new, roles={table: "questions"})
    share, fields = _share_that_fits(new, table, suite), _fields_of(new, table)
    if not any(map(QUESTION_FIELDS.is_check, fields - {"label"})) and table not in new.having("questions"):
        # Any two days of a log share a few questions, such as "Hi".
        is_log = not any(case.expected.checks_answer for case in suite.cases)
        if "question" in fields and 0 < share < (1 if is_log else _MOST):
            return Choice(["new", "answers"], is_clear=is_log)
        if share or ("question" not in fields and current.name != DEFAULT_SUITE):
            return Choice(["answers", "new"])
        return Choice(["new", "answers"], is_clear=suite.built_in or "question" not in fields)
    if share < _MOST:
        return Choice(["new", "answers", "questions"])
    if not fields.isdisjoint(("answer", "predicted_label")):
        offered: list[Destination] = ["answers", "update"] if any(updates_in(as_table, suite)) else ["answers"]
        return Choice([*offered, "questions", "new"], is_clear=False)
    return Choice(["questions", "new"], is_clear=table in current.files)


def _as_before(source: Source, table: str, chosen: Mapping[str, str], *, is_answers: bool = False) -> Source:
    """Next month's file has this month's headings, so it gets the suite's own choices of columns."""
    try:
        header = sheet_of(source, table, "questions").table.header
    except InputError:
        return source
    for column, field in chosen.items():
        if column in header:
            is_expected = is_answers and QUESTION_FIELDS.is_check(field) and field != "label"
            source = with_column(source, table, column, IGNORE if is_expected else field)
    return source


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
    known = {wording(case.task.question if is_asked else case.task.id) for case in suite.cases}
    return len(given & known) / max(1, min(len(given), len(known)))


def _arranged(upload: Upload, *, may_join: bool) -> Source:
    source = arrange(upload.folder, upload.files, is_folder=bool(upload.folder), has_questions=may_join)
    return replace(source, files=dict(source.files))


def as_documents(upload: Upload, current: Source) -> Arrival:
    """Each file as a document of the open suite, whatever it holds."""
    return _joined(
        current, Source("", {FOLDER + path.removeprefix(FOLDER): data for path, data in upload.files.items()})
    )


def updates_brought(upload: Upload, suite: Suite, chosen: Mapping[str, str]) -> Updates:
    """What one table of answers says of the cases."""
    table = next(iter(upload.files))
    source = _as_before(Source("", upload.files, {table: "questions"}), table, chosen)
    return updates_in(with_guesses(source, table, "questions")[0], suite)


def arrival_at(
    destination: Destination, upload: Upload, current: Source, suite: Suite | None, chosen: Mapping[str, str]
) -> Arrival:
    """The source that the files would make there."""
    table = next(iter(upload.files))
    if destination == "update" and suite:
        current, destination = with_updates(current, suite, updates_brought(upload, suite, chosen)), "answers"
    if destination == "answers":
        arrival = _joined(current, Source("", upload.files, {table: "answers"}))
        return arrival._replace(source=_as_before(arrival.source, arrival.files[0], chosen, is_answers=True))
    has_cases = bool(suite.cases) if suite else current.has_questions
    new = _arranged(upload, may_join=destination == "join" and has_cases)
    if destination == "join":
        return _joined(current, new)
    is_one_table = len(upload.files) == 1 and table in new.having("answers")
    if is_one_table and (destination == "questions" or _asks_questions(new, table)):
        new = replace(new, roles={table: "questions"})
    if destination == "questions":
        arrival = _joined(current, new)
        return arrival._replace(source=_as_before(arrival.source, table, chosen))
    name = upload.folder or PurePosixPath(next(iter(new.having("questions")), UNNAMED)).stem
    return Arrival(replace(new, name=name), True, list(new.files), [])


def _joined(current: Source, new: Source) -> Arrival:
    files, roles = dict(current.files), {name: role for name, role in current.roles.items() if name in current.files}
    replaced = []
    if new.has_questions:
        earlier = current.having("questions") or [name for stem in _CASE_TABLES for name in tables_named(files, stem)]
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
    return Arrival(replace(current, files=files, roles=roles), False, names, replaced)
