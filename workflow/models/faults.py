"""What a failed response means: whether to try again, give up on the case, or stop the run."""

import json
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal, NamedTuple

from workflow.models.connection import KEY_VARIABLES, Connection
from workflow.models.ports import Response
from workflow.presentation.phrases import shorten


class ServiceFault(NamedTuple):
    """A failed call, and what to do about it."""

    remedy: Literal["retry", "skip", "stop"]
    message: str
    wait: float | None = None


def diagnose(response: Response, connection: Connection) -> ServiceFault:
    """What a response that brought no reply means."""
    status, detail = response.status, connection.without_key(_detail(response.text))
    said = f"HTTP {status}: {shorten(detail, 200)}" if detail else f"HTTP {status}"
    if status in (401, 403):
        where = f"{KEY_VARIABLES[connection.protocol]}, or the key field in the page"
        return ServiceFault(
            "stop", f"the server {'refused the' if connection.key else 'wants a'} key ({said}). Check {where}"
        )
    if status in (404, 405):
        return ServiceFault(
            "stop",
            f"the server has no such model or path ({said}). Check the model's name, the protocol, "
            "and that the URL ends in /v1",
        )
    if status == 402 or (status == 429 and "insufficient_quota" in response.text):
        return ServiceFault("stop", f"the account is out of credit ({said}). Add some, then run it again")
    if status < 200 or 300 <= status < 400:
        return ServiceFault(
            "stop",
            "the server redirects, and the key is sent to the chosen endpoint alone. "
            "Use the address that it redirects to",
        )
    if status < 300:
        return ServiceFault(
            "skip", f"the reply is not in the {connection.protocol} format ({said}). Check the URL and the protocol"
        )
    if status in (408, 409, 429) or status >= 500:
        return ServiceFault(
            "retry",
            f"the server is {'limiting requests' if status == 429 else 'failing or overloaded'} ({said})",
            _retry_after(response),
        )
    return ServiceFault("skip", f"the server rejected the request ({said})")


def _detail(text: str) -> str:
    try:
        error = json.loads(text)["error"]
        return str(error["message"] if isinstance(error, dict) else error).encode("utf-8", "replace").decode()
    except (ValueError, LookupError, TypeError, RecursionError):
        return text


def _retry_after(response: Response) -> float | None:
    headers = response.headers
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
