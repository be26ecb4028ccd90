"""The fields of a suite's tables."""

from workflow.checks import CHECKS
from workflow.formats.fields import ANSWER_FIELDS, Fields

DOCUMENT_FIELDS = Fields("id text title source facts expires instructs file page")
TASK_FIELDS = Fields(
    "id question asks documents records products faults allowed_actions inputs own_documents skipped_documents "
    "history conversation"
)
CHECK_FIELDS = Fields("", {check.column: check.aliases for check in CHECKS})
EXPECTED_FIELDS = (
    Fields("id answers sources allowed_effects note split")
    | CHECK_FIELDS
    | Fields("whole_reference expected_sources relevance assertions own_checks other unreadable group")
)
# One table may hold all of it.
QUESTION_FIELDS = TASK_FIELDS | EXPECTED_FIELDS | ANSWER_FIELDS
