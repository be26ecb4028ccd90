"""The user's own files, untouched, and what each is for. The page stores this record."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

import msgspec
from msgspec.structs import replace

from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.decoding import Utf8
from workflow.formats.files import Files, Folder, file_named, suffix
from workflow.formats.tables.reading import TABLE_SUFFIXES
from workflow.suite.built_in import CASES
from workflow.suite.loading import has_cases, read_suite
from workflow.suite.suite import Suite

Role = Literal["questions", "answers", "rules", "prices"]
_ROLE_BY_NAME: dict[str, Role] = {"answers": "answers", "candidate": "answers", "rules": "rules", "prices": "prices"}


class Source(msgspec.Struct, frozen=True):
    """Everything that a suite is read from."""

    name: str
    files: Mapping[str, bytes]
    # Only for the tables that a folder's layout does not explain.
    roles: dict[str, Role] = {}
    # `file:column`, or a column of any file, to its field.
    columns: dict[str, str] = {}
    sheets: list[str] = []
    format: Literal[1] = 1
    # About files that lie beside these, and were left out.
    warnings: list[str] = []

    def having(self, role: Role) -> list[str]:
        """The files with this role."""
        return [name for name, its_role in self.roles.items() if its_role == role and name in self.files]

    @property
    def has_questions(self) -> bool:
        return has_cases(self.files) or bool(self.having("questions"))

    def choices(self) -> ColumnMap:
        """The user's choices of columns and sheets."""
        return ColumnMap(self.columns, self.sheets)

    def attachment(self, name: str) -> bytes:
        return file_named(self.files, name)


class Renamed(Mapping[str, bytes]):
    """Some files under other names, each still read only when it is asked for."""

    def __init__(self, files: Files, old_names: Mapping[str, str]) -> None:
        self._files, self._old_names = files, old_names

    def __getitem__(self, name: str) -> bytes:
        return self._files[self._old_names[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._old_names

    def __iter__(self) -> Iterator[str]:
        return iter(self._old_names)

    def __len__(self) -> int:
        return len(self._old_names)


def roles_by_name(files: Files) -> dict[str, Role]:
    """The roles of the tables whose names tell them, such as `answers-monday.csv`."""
    roles: dict[str, Role] = {}
    for name in files:
        if "/" in name or suffix(name) not in TABLE_SUFFIXES:
            continue
        for start, role in _ROLE_BY_NAME.items():
            if name.lower().startswith(start):
                roles[name] = role
    return roles


def built_in(name: str) -> Source:
    """One of the suites that come with Stagecheck."""
    files: dict[str, bytes] = {path: Utf8(data) for path, data in Folder(CASES / name).items()}
    return Source(name, files, roles_by_name(files))


def read_source(
    source: Source,
    choices: ColumnMap | None = None,
    *,
    is_built_in: bool = False,
    needs_checks: bool = True,
    may_be_empty: bool = False,
    keeps_faulty: bool = False,
    read_file: Callable[[str], bytes] | None = None,
) -> Suite:
    """The suite. Raises `InputError` with every problem. `may_be_empty` is for one that is still being written."""
    table = next(iter(source.having("questions")), None)
    files: Files = Renamed(
        source.files, {name: name for name in source.files if name == table or name not in source.roles}
    )
    if may_be_empty and not table and not has_cases(files):
        files = {**files, "tasks.jsonl": b"", "expected.jsonl": b""}
    choices = choices or source.choices()
    suite = read_suite(
        source.name,
        files,
        choices,
        table=table,
        needs_checks=needs_checks,
        may_be_empty=may_be_empty,
        keeps_faulty=keeps_faulty,
        read_file=read_file or source.attachment,
    )
    return replace(suite, built_in=is_built_in, warnings=source.warnings + suite.warnings)
