"""A suite as the page holds it: the user's own files, untouched, and what each is for."""

from typing import Literal

import msgspec

from workflow.formats.columns import ColumnMap
from workflow.formats.files import Folder, suffix
from workflow.formats.reading import TABLE_SUFFIXES
from workflow.suite.built_in import CASES

Role = Literal["questions", "answers", "rules", "prices"]
_ROLE_BY_NAME: dict[str, Role] = {"answers": "answers", "candidate": "answers", "rules": "rules", "prices": "prices"}


class Source(msgspec.Struct, frozen=True):
    name: str
    files: dict[str, bytes]
    # Only for the tables that a folder's layout does not explain.
    roles: dict[str, Role] = {}
    # `file:column` to field.
    columns: dict[str, str] = {}
    sheets: list[str] = []
    format: Literal[1] = 1

    def having(self, role: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own == role and name in self.files]

    def choices(self) -> ColumnMap:
        return ColumnMap(self.columns, self.sheets)


def roles_by_name(files: dict[str, bytes]) -> dict[str, Role]:
    return {
        name: role
        for name in files
        for start, role in _ROLE_BY_NAME.items()
        if name.lower().startswith(start) and "/" not in name and suffix(name) in TABLE_SUFFIXES
    }


def built_in(name: str) -> Source:
    files = dict(Folder(CASES / name))
    return Source(name, files, roles_by_name(files))
