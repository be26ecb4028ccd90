"""The changes that a person can make to a source. Each gives a new one."""

from typing import Literal

from msgspec.structs import replace

from workflow.formats.files import Files
from workflow.sources.source import Role, Source
from workflow.suite.documents import FOLDER
from workflow.suite.loading import has_cases
from workflow.suite.model import Suite
from workflow.suite.writing import config_of, editable_files, with_config


def renamed(source: Source, name: str) -> Source:
    """With this name, in `suite.json` too."""
    return replace(source, name=name, files=with_config(source.files, name, {"name": name}))


def copy_of(source: Source) -> Source:
    """The same files, named as a copy."""
    return renamed(source, f"{source.name} (copy)")


def own_version_of(built_in: Source) -> Source:
    """A built-in suite is never changed: a copy takes its place, unless the change was to its name."""
    return copy_of(built_in) if config_of(built_in.files).get("name") == built_in.name else built_in


def with_role(source: Source, file: str, role: Role | Literal["documents"]) -> Source:
    """With another role for one file. There is one table of questions, so the former one becomes answers."""
    roles = {name: own for name, own in source.roles.items() if name != file}
    if role == "documents":
        files = dict(source.files)
        files[FOLDER + file] = files.pop(file)
        return replace(source, files=files, roles=roles)
    if role == "questions":
        for name in source.having("questions"):
            roles[name] = "answers"
    return replace(source, roles=roles | {file: role})


def with_column(source: Source, file: str, column: str, field: str) -> Source:
    """With a person's choice of what one column holds."""
    return replace(source, columns=source.columns | {f"{file}:{column}": field})


def with_sheet(source: Source, sheet: str) -> Source:
    """With a sheet to prefer in a workbook."""
    return replace(source, sheets=[*source.sheets, sheet])


def without_file(source: Source, file: str) -> Source:
    """Without the file, and without what `suite.json` says of it."""
    files = {name: data for name, data in source.files.items() if name != file}
    return replace(source, files=with_config(files, source.name, {}, forget_file=file.removeprefix(FOLDER)))


def files_for_the_command(source: Source, suite: Suite | None) -> Files:
    """The command knows nothing of the choices made in the page, so such a suite is put in the standard layout."""
    has_choices = source.having("questions") or source.columns or source.sheets
    if suite and (has_choices or not has_cases(source.files)):
        return editable_files(source.files, suite, source.having("questions"))
    return source.files
