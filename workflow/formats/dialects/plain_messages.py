"""Messages with a role and content, as OpenAI's Chat, Anthropic and Bedrock have them, and any that none claims."""

import re
from typing import Any

from workflow.formats.columns.fields import squash
from workflow.formats.messages.calls import calls_within, id_of
from workflow.formats.messages.chat import body_of, role_of, text_of
from workflow.formats.messages.outcomes import RESULT_KEYS, Outcome, outcome_in
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at

_RESULT_TYPE = re.compile(r"\w*(toolresult|calloutput|callresponse)")
_RESULT_HOLDERS = ("functionResponse", "function_response", "toolResult")


def read_message(message: dict[str, Any], record: Record) -> None:
    body, role = body_of(message), role_of(message) or "user"
    parts: list[Any] = next((body[key] for key in ("content", "parts") if isinstance(body.get(key), list)), [])
    results = [result for part in [message, *parts] if (result := _result_in(part))]
    if role != "tool":
        record.say("system" if role == "developer" else role, text_of(message) or text_of(body.get("refusal")))
        others = [part for part in parts if not _result_in(part)]
        for call in (
            [] if results and role == "user" else calls_within(message | {"content": others} if results else message)
        ):
            record.conclude(record.call(call["id"], call["name"], call["arguments"]), outcome_in(call))
    for result in results or [body] * (role == "tool"):
        call_id = id_of({key: value for key, value in result.items() if key != "id"}) or id_of(
            result if results else {}
        )
        name = result.get("name") or result.get("toolName")
        record.settle(call_id or body.get("tool_call_id"), outcome_of_result(result), name)
    if role == "assistant":
        reason = body.get("stop_reason") or body.get("finish_reason")
        record.end_turn(reason, body.get("usage") or at(body, "metadata.usage"), body.get("model"))


def outcome_of_result(result: dict[str, Any]) -> Outcome:
    """A result shows that the call ran, even where it is empty."""
    value = next((result[key] for key in ("content", *RESULT_KEYS) if result.get(key) is not None), "")
    is_error = str(at(value, "type")).endswith("_error")  # Of a tool that Anthropic runs itself.
    return outcome_in(result | {"result": value} | ({"is_error": True} if is_error else {}))


def _result_in(part: Any) -> dict[str, Any] | None:
    if not isinstance(part, dict):
        return None
    if _RESULT_TYPE.fullmatch(squash(str(part.get("type")))):
        return part
    return next((part[key] for key in _RESULT_HOLDERS if isinstance(part.get(key), dict)), None)
