"""The topics of a case. They are among its kept columns, so that runs of any release can be split by them."""

from functools import lru_cache

from workflow.formats.fields import squash
from workflow.formats.lists import printed_list
from workflow.suite.expectation import Expectation

GROUP = "group"
# Where a table has several, the first of these counts.
NAMES = (GROUP, "groups", "category", "categories", "topic", "topics", "tags", "tag")


@lru_cache(maxsize=256)
def group_column(columns: tuple[str, ...]) -> str | None:
    """The one that holds the groups."""
    squashed = {squash(name): name for name in columns}
    return next((squashed[name] for name in NAMES if name in squashed), None)


def groups_of(expected: Expectation) -> list[str]:
    """A cell may list several: with semicolons, or under a plural such as `tags` with commas too."""
    column = group_column(tuple(expected.other)) if expected.other else None
    return list(_listed(expected.other[column], column.strip().lower().endswith("s"))) if column else []


@lru_cache(maxsize=1024)
def _listed(cell: str, has_commas: bool) -> tuple[str, ...]:
    items = printed_list(cell.strip())
    if items is None:
        items = list((cell.replace(",", ";") if has_commas else cell).split(";"))
    return tuple(dict.fromkeys(name for item in items if (name := " ".join(str(item).split()))))
