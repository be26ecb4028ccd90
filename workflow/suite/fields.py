"""The fields of a suite's tables, and the groups of a case."""

from functools import lru_cache

from workflow.checks import CHECKS
from workflow.formats.columns.cell_syntax import printed_list
from workflow.formats.columns.fields import ANSWER_FIELDS, Fields, squash
from workflow.suite.expectation import Expectation

DOCUMENT_FIELDS = Fields("id text title source facts expires instructs file page")
TASK_FIELDS = Fields(
    "id question asks documents records products faults allowed_actions inputs own_documents skipped_documents "
    "history conversation"
)
CHECK_FIELDS = Fields("", {check.column: check.aliases for check in CHECKS})
EXPECTED_FIELDS = (
    Fields("id answers sources allowed_effects note split")
    | CHECK_FIELDS
    | Fields("whole_reference expected_sources relevance assertions own_checks other unreadable group source_quotes")
)
# One table may hold all of it.
QUESTION_FIELDS = TASK_FIELDS | EXPECTED_FIELDS | ANSWER_FIELDS


# Columns that are only kept. They say where a generated case came from, and who has read it.
WRITTEN_BY, CHECKED_BY, BY_A_MODEL = "written_by", "checked_by", "a model"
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
