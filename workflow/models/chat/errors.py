"""What a failed response means: whether to try again, give up on the case, or stop the run."""

import json
import re
from typing import Any

from workflow.models.chat.connection import KEY_VARIABLES, Connection
from workflow.presentation.phrases import shorten
from workflow.runtime.retries import ServiceFault, passing_fault
from workflow.runtime.transport import Response

# Services disagree on the status for these faults, so the error's own words decide.
_MODERATED = re.compile(r"moderation|flagged|guardrail|content.?(filter|policy|management)|usage polic|\brefusal\b")
_TOO_LONG = re.compile(r"context.(length|window|size)|(prompt|input|string).(is.)?too.long|request.too.large")
_NO_CREDIT = re.compile(
    r"insufficient.(quota|credit|balance|funds)|credit balance|specified (workspace )?api usage limit"
    r"|billing.(hard.limit|not.active|error)|spend.limit.reached"
)
_BAD_KEY = re.compile(r"api.?key.(is.)?(not.valid|invalid|expired)|(invalid|incorrect|valid).(x-)?api.?key")
# Finish reasons which say that the service, not the model, broke off.
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_BAD_GATEWAY = 502


def error_in(body: Any) -> dict[str, Any] | None:
    """The error that a parsed body reports, wherever it does so, or None."""
    if isinstance(body, list) and body:  # Gemini wraps its errors in a list.
        body = body[0]
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    if error := body.get("error") or choice.get("error"):
        return error if isinstance(error, dict) else {"message": error}
    if choice.get("finish_reason") in _BROKEN_OFF:
        return {"message": f"the reply ended with “{choice['finish_reason']}”"}
    return None


def diagnose(response: Response, connection: Connection) -> ServiceFault:
    """What a response that brought no reply means."""
    status, text = response.status, connection.without_key(response.text)
    if status < 200 or 300 <= status < 400:
        hint = "Use the address that it redirects to"
        return ServiceFault("stop", f"the server redirects, and the key is sent to the chosen endpoint alone. {hint}")
    try:
        error = error_in(json.loads(text))
    except (ValueError, RecursionError):
        if status < 300 and text.lstrip()[:1] in ("", "{"):
            return ServiceFault("retry", "the reply broke off before its end")
        error = None
    detail = str((error or {}).get("message") or text).encode("utf-8", "replace").decode()
    said = f"HTTP {status}: {shorten(detail, 200)}" if detail else f"HTTP {status}"
    if status < 300 and error is None:
        hint = "Check the URL and the protocol"
        return ServiceFault("give_up", f"the reply is not in the {connection.protocol} format ({said}). {hint}")
    if status < 300 and error:
        status = _status_within(error)
    fault = _refusal(status, _words_of(error or {"message": text}), said, connection)
    fault = fault or passing_fault(status, response.headers, said)
    return fault or ServiceFault("give_up", f"the server rejected the request ({said})")


def _status_within(error: dict[str, Any]) -> int:
    """A gateway that has already sent 200 gives the real status as the error's code."""
    code = str(error.get("code"))
    if re.fullmatch("[45][0-9][0-9]", code):
        return int(code)
    words = _words_of(error)
    if re.search("rate.limit", words):
        return 429
    if any(pattern.search(words) for pattern in (_MODERATED, _TOO_LONG, _NO_CREDIT, _BAD_KEY)):
        return 400
    return _BAD_GATEWAY


def _words_of(error: dict[str, Any]) -> str:
    words = [error.get(name) or "" for name in ("message", "code", "type", "details")]
    metadata = error.get("metadata")
    if isinstance(metadata, dict):  # Its values may quote the question, which must not be read as the fault.
        words += [*metadata, metadata.get("error_type") or ""]
    return " ".join(map(str, words)).lower()


def _refusal(status: int, words: str, said: str, connection: Connection) -> ServiceFault | None:
    """The fault, if it is a known one that no retry would cure."""
    if status >= 500:
        return None
    if status in (400, 403, 422, 451) and _MODERATED.search(words):
        return ServiceFault("skip", f"the server's moderation rejected the request ({said})")
    if status == 402 or _NO_CREDIT.search(words):
        return ServiceFault("stop", f"the account is out of credit ({said}). Add some, then run it again")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(words)):
        verb = "refused the" if connection.key else "wants a"
        where = f"{KEY_VARIABLES[connection.protocol]}, or the key field in the page"
        return ServiceFault("stop", f"the server {verb} key ({said}). Check {where}")
    if status in (404, 405):
        hint = "Check the model's name, the protocol, and that the URL ends in /v1"
        return ServiceFault("stop", f"the server has no such model or path ({said}). {hint}")
    if status == 413 or _TOO_LONG.search(words):
        return ServiceFault("skip", f"the server rejected the request ({said})")
    return None
