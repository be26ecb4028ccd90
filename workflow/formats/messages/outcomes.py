"""What came of a call, and of a model's turn, in the words of any dialect."""

import re
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.messages.chat import text_of
from workflow.formats.tables.paths import opened

# An `error` or a `result`, with the `status` NOT_RUN for a call that did not run. Empty where nothing shows either.
Outcome = dict[str, str]
NOT_RUN = "not_run"
DENIED: Outcome = {"status": NOT_RUN, "error": "it was denied"}
WAITING: Outcome = {"status": NOT_RUN, "error": "it was still waiting, for approval or for its tool"}

RESULT_KEYS = ("result", "output", "response", "observation", "toolOutput", "tool_output", "tool_result")
_ERROR_KEYS = ("error", "errorText", "tool_call_error", "exception", "error_message")
_STOPPED: Outcome = {"status": NOT_RUN, "error": "it was stopped"}
_STATES = {
    **dict.fromkeys(
        ("denied", "rejected", "declined", "output-denied", "execution-denied", "permission_denied"), DENIED
    ),
    **dict.fromkeys(
        ("approval-requested", "approval-responded", "awaiting_approval", "pending_approval", "pending"), WAITING
    ),
    **dict.fromkeys(("cancelled", "canceled", "skipped", "blocked", NOT_RUN), _STOPPED),
}
_FAILED = ("error", "failed", "failure", "output-error", "retried", "interrupted", "incomplete", "aborted", "timeout")
# What libraries give the model in place of a result, with nothing else to show it.
_ERROR_TEXT = re.compile(r"Error|An error occurred while (running|parsing)|Tool execution (failed|was interrupted)")
_DENIAL_TEXT = re.compile(
    r"Tool execution (was not approved|denied)|The tool call was denied|User rejected the tool call"
    r"|This tool call (is rejected|requires confirmation)|Tool cancelled by"
)

CUT_OFF = "its answer was cut off at the token limit"
_LIMITS = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_BROKEN = ("error", "abort", "failed", "cancelled", "incomplete", "pause_turn", "malformed_function_call", "other")
_FILTERED = ("content_filter", "content_filtered", "safety", "recitation", "prohibited_content", "blocklist", "spii")


def outcome_in(record: dict[str, Any]) -> Outcome:
    """Of a call that holds its own result, or of a result."""
    given = next((record[key] for key in RESULT_KEYS if record.get(key) is not None), None)
    result = None if given is None else _as_text(given)
    error = next((record[key] for key in _ERROR_KEYS if record.get(key)), None)
    states = [str(record.get(key)).lower() for key in ("status", "state", "outcome")]
    if stopped := next((_STATES[state] for state in states if state in _STATES), None):
        return stopped | ({"error": error} if isinstance(error, str) else {})
    error = error or _error_inside(given)
    if _is_refused(record) or _DENIAL_TEXT.match(error if isinstance(error, str) else result or ""):
        return DENIED
    is_failed = _is_flagged(record) or record.get("failed") or any(state in _FAILED for state in states)
    if error or is_failed or _ERROR_TEXT.match(result or ""):
        return {"error": (result if error in (None, True) else json_or_text(error)) or "it failed"}
    return {} if result is None else {"result": result}


def _as_text(result: Any) -> str:
    is_parts = isinstance(result, list) and all(isinstance(part, dict) and "text" in part for part in result)
    return (text_of(result) if is_parts else "") or json_or_text(result)


def _is_refused(record: dict[str, Any]) -> bool:
    return record.get("approved") is False or record.get("executed") is False or record.get("denied") is True


def _is_flagged(record: dict[str, Any]) -> bool:
    return bool(
        record.get("is_error") or record.get("isError") or record.get("success") is False or record.get("ok") is False
    )


def _error_inside(result: Any) -> Any:
    """A `status` of "failed" is left alone there: it may be that of the payment which was looked up."""
    fields = opened(result)
    if not isinstance(fields, dict):
        return None
    if _is_flagged(fields) or fields.get("status") == "error":
        return fields.get("error") or True
    # LlamaIndex wraps what the tool returned.
    return fields.get("error") or _error_inside(fields.get("raw_output"))


def fault_of_ending(reason: Any) -> str:
    """Why a model's turn that ended for this reason is no whole answer. Empty if it is one."""
    name = str(reason).lower().replace("-", "_").rpartition(".")[2]
    if name in _LIMITS:
        return CUT_OFF
    if name in _FILTERED:
        return f"its answer was stopped by a filter ({reason})"
    return f"its answer broke off ({reason})" if name in _BROKEN else ""
