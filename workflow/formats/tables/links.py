"""Where nested rows come from: their lines, and their `file://` links, which reach only the files of the suite."""

import os
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from workflow.formats.files import Files, read_inside
from workflow.validation.errors import InputError

# The line on which each item of a list starts, given the list's key.
LineFinder = Callable[[str, list[Any]], list[int]]


class Origin(NamedTuple):
    """What a reader of nested rows may need beside the rows themselves."""

    lines: LineFinder
    # The suite's files, by their paths in its folder.
    files: Files

    def rows(self, key: str, items: list[Any]) -> list[tuple[int, Any]]:
        """The items of the list under this key, each with its line."""
        return list(zip(self.lines(key, items), items, strict=True))


PREFIX = "file://"
# Where a single table's linked files are kept, so that none is taken for a document or for answers.
_KEPT_IN = "linked/"
_LINK = re.compile(rb"""(?:file://|\btests: +["']?(?!file://))([^\n\r"',\]}#]{1,300})""")
_MOST_FILES = 1000


def _inside(link: str) -> str | None:
    path = posixpath.normpath(link.removeprefix(PREFIX).strip().replace("\\", "/"))
    is_outside = path.startswith("/") or path.split("/")[0] in (".", "..") or ":" in path or "\0" in path
    return None if is_outside else path


def linked(files: Files, link: str) -> dict[str, bytes]:
    """The files that a link names, which may have `*` in it."""
    path = _inside(link)
    if path is None:
        return {}
    by_path = {name.removeprefix(_KEPT_IN): name for name in files}
    patterns = path, path.replace("**/", "")
    fitting = [name for name in sorted(by_path) if name == path or any(_fits(name, pattern) for pattern in patterns)]
    return {name: files[by_path[name]] for name in fitting}


def _fits(name: str, pattern: str) -> bool:
    is_deep_enough = "**" in pattern or name.count("/") == pattern.count("/")
    return "*" in pattern and is_deep_enough and fnmatchcase(name, pattern)


def files_linked_from(folder: Path, data: bytes) -> dict[str, bytes]:
    """The files in the folder that a table links to, directly or through one another."""
    found: dict[str, bytes] = {}
    waiting = [data]
    while waiting and len(found) < _MOST_FILES:
        for link in dict.fromkeys(_LINK.findall(waiting.pop())):
            for name in _names(folder, os.fsdecode(link)):
                if _KEPT_IN + name not in found:
                    with suppress(InputError, OSError):  # The table's reader says which link leads nowhere.
                        found[_KEPT_IN + name] = read_inside(folder, name)
                        waiting.append(found[_KEPT_IN + name])
    return found


def _names(folder: Path, link: str) -> list[str]:
    path = _inside(link)
    try:
        if path is None or "*" not in path:
            return [path] if path and (folder / path).is_file() else []
        return [match.relative_to(folder).as_posix() for match in folder.glob(path) if match.is_file()]
    except (ValueError, OSError):
        return []
