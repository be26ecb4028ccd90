"""The changes that a person can make to a source. Each gives a new one."""

import re
from collections.abc import Collection
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Literal

from msgspec.structs import replace

from workflow.presentation.hints import IGNORE
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.documents import FOLDER
from workflow.suite.writing import config_of, with_config
from workflow.workspace.roles import LAYOUT
from workflow.workspace.source import Role, Source


def renamed(source: Source, name: str) -> Source:
    """With this name, in `suite.json` too."""
    return replace(source, name=name, files=with_config(source.files, name, {"name": name}))


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name, with a number if another suite has it."""
    stem, closing = (name.removesuffix(")"), ")") if name.endswith("(copy)") else (name, "")
    numbered = (f"{stem} {number}{closing}" for number in count(2))
    return next(candidate for candidate in chain([name], numbered) if candidate not in taken)


def unused_file_name(name: str, files: Collection[str]) -> str:
    """The name for a set of answers, with a number if a file has it or a suite's layout gives it a meaning."""
    path = PurePosixPath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in count(2))
    return next(
        candidate for candidate in chain([name] * (path.stem.lower() not in LAYOUT), numbered) if candidate not in files
    )


def copy_of(source: Source, taken: Collection[str]) -> Source:
    """The same files, named as a copy."""
    original = re.sub(r" \(copy( \d+)?\)$", "", source.name)
    return renamed(source, unused_name(f"{original} (copy)", taken))


def own_version_of(built_in: Source, taken: Collection[str]) -> Source:
    """A built-in suite is never changed: a copy takes its place, unless the change was to its name."""
    return copy_of(built_in, taken) if config_of(built_in.files).get("name") == built_in.name else built_in


def with_role(source: Source, file: str, role: Role | Literal["documents"]) -> Source:
    """With another role for one file. There is one table of questions, so the former one becomes answers."""
    roles = {name: role for name, role in source.roles.items() if name != file}
    if role == "documents":
        files = dict(source.files)
        files[FOLDER + file] = files.pop(file)
        return replace(source, files=files, roles=roles)
    if role == "questions":
        for name in source.having("questions"):
            roles[name] = "answers"
    return replace(source, roles=roles | {file: role})


def with_column(source: Source, file: str, column: str, field: str) -> Source:
    """With a person's choice of what one column holds. A column that was chosen for that field before gives way."""
    rivals = [name for name, mapped in source.columns.items() if mapped == field and name.startswith(f"{file}:")]
    return replace(source, columns=source.columns | dict.fromkeys(rivals, IGNORE) | {f"{file}:{column}": field})


def with_sheet(source: Source, file: str, sheet: str) -> Source:
    """With the sheet to read in a workbook. What was chosen for another sheet's columns is forgotten."""
    others = [sheet for sheet in source.sheets if not sheet.startswith(f"{file}:")]
    columns = {column: field for column, field in source.columns.items() if not column.startswith(f"{file}:")}
    return replace(source, sheets=[*others, f"{file}:{sheet}"], columns=columns)


def without_file(source: Source, file: str) -> Source:
    """Without the file, and without what `suite.json` says of it."""
    files = {name: data for name, data in source.files.items() if name != file}
    if CONFIG_FILE not in files:
        return replace(source, files=files)
    changes = {"answered_by": None} if config_of(files).get("answered_by") == file else {}
    return replace(source, files=with_config(files, source.name, changes, forget_file=file.removeprefix(FOLDER)))
