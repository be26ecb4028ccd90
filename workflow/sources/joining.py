"""What files that a person brings do to the suite that is open: correct it, join it, or start another."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from workflow.formats.files import Files, unzip, without_wrapper
from workflow.sources.roles import arrange
from workflow.sources.source import Source
from workflow.suite.built_in import DEFAULT_SUITE
from workflow.suite.documents import FOLDER
from workflow.suite.model import Suite
from workflow.suite.writing import EXPECTED, TASKS
from workflow.validation.errors import refuse

UNNAMED = "my suite"


class Brought(NamedTuple):
    """Files that came together, and the name of their folder or zip if they came in one."""

    files: Files
    folder: str = ""


class Arrival(NamedTuple):
    """The source to open next."""

    source: Source
    is_new: bool
    # The sets of answers that came, and the files that took the place of others.
    answers: list[str]
    replaced: list[str]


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


def receive(
    brought: Brought, own: Source, suite: Suite | None, *, is_built_in: bool, as_documents: bool = False
) -> Arrival:
    """`own` is the open source, and `suite` what was read from it, if it could be read."""
    has_questions = bool(suite.cases) if suite else own.has_questions
    if as_documents:
        new = Source("", {FOLDER + path.removeprefix(FOLDER): data for path, data in brought.files.items()})
    else:
        may_join = has_questions and not is_built_in
        new = arrange(brought.folder, brought.files, is_folder=bool(brought.folder), has_questions=may_join)
    answers = new.having("answers") + new.having("rules")

    is_correction = not is_built_in and not brought.folder and new.files.keys() <= own.files.keys()
    if new.has_questions:
        joins = is_correction or not has_questions
    else:
        # The nine cases are open for whoever comes, so answers dropped on them are meant for other questions.
        is_meant_for_built_in = own.name != DEFAULT_SUITE and bool(answers or new.having("prices"))
        joins = as_documents or not is_built_in or is_meant_for_built_in
    if not joins:
        name = brought.folder or PurePosixPath(next(iter(new.having("questions")), UNNAMED)).stem
        return Arrival(replace(new, name=name, files=dict(new.files)), True, answers, [])
    replaced = [path for path, data in new.files.items() if own.files.get(path, data) != data]
    return Arrival(_joined(own, new, has_questions), False, answers, replaced)


def _joined(own: Source, new: Source, has_questions: bool) -> Source:
    files, roles = dict(own.files), dict(own.roles)
    if new.has_questions:
        for path in own.having("questions"):
            if path not in new.files:
                del roles[path]
        if not has_questions:  # The editor's empty tables would stand in the way of the new questions.
            files.pop(TASKS, None)
            files.pop(EXPECTED, None)
    return replace(own, files=files | dict(new.files), roles=new.roles | roles)
