"""Where nested rows come from: their lines in the file, and the files that they link to."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workflow.formats.files import Files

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
