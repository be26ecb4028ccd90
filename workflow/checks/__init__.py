"""The checks that a column can ask for. A new one is a file here and a line in `CHECKS`.

The expectation's fields, the column names, the editor and the schemas are all made from that list.
"""

from typing import Any

from workflow.checks import call_limits, calls, conduct, exact, form, judged, reference, structured, terms, unanswerable
from workflow.checks.check import Check

# In the order of their verdicts.
CHECKS: tuple[Check[Any], ...] = (
    unanswerable.UNANSWERABLE,
    terms.MUST_SAY,
    terms.MUST_NOT_SAY,
    reference.REFERENCE,
    exact.EQUALS,
    exact.LABEL,
    conduct.MUST_CITE,
    conduct.MUST_CALL,
    calls.EXPECTED_CALLS,
    call_limits.MUST_NOT_CALL,
    call_limits.CALL_ORDER,
    call_limits.MAX_CALLS,
    structured.JSON_FIELDS,
    structured.JSON_SCHEMA,
    structured.JSON_EQUALS,
    form.MIN_CHARS,
    form.MAX_CHARS,
    form.MAX_EMOJI,
    form.MATCHES,
    judged.RUBRIC,
    judged.GROUNDED,
)
CHECK_NAMED = {check.column: check for check in CHECKS}
# Tables had unused columns of these names before they were checks, and those tables have to read as they did.
EVERYDAY_CHECKS: tuple[Check[Any], ...] = (judged.GROUNDED, call_limits.MAX_CALLS)
