"""The messages in a span, wherever its instrumentation keeps them."""

import re
from collections import defaultdict
from typing import Any

from workflow.formats.importers.traces.spans import INPUT, OUTPUT, Span
from workflow.formats.messages.chat import is_chat, reply_in, role_of, text_of
from workflow.formats.tables.paths import at, objects_at, opened

_NUMBERED = re.compile(r"([\w.]+?)\.(\d+)\.(?:message\.)?(.+)")
_TEXT = re.compile(r"content|contents\.\d+\.message_content\.text")
_CALL = re.compile(r"tool_calls\.(\d+)\.(?:tool_call\.)?(?:function\.)?(id|name|arguments)")
_QUESTION_KEYS = ("question", "query", "input", "user_input", "messages", "inputs", "args")
_ANSWER_KEYS = ("answer", "response", "output", "result", "messages", "outputs")


def sent_to_model(span: Span) -> list[dict[str, Any]]:
    request = opened(span.first("gcp.vertex.agent.llm_request"))
    listed = objects_at({"all": opened(span.first(INPUT))}, "all") or objects_at(request, "contents")
    return listed or _numbered(span, "llm.input_messages", "gen_ai.prompt")


def said_by_model(span: Span) -> list[dict[str, Any]]:
    content = at(opened(span.first("gcp.vertex.agent.llm_response")), "content")
    listed = objects_at({"all": opened(span.first(OUTPUT)) or [content]}, "all")
    return [
        {"role": "assistant"} | message
        for message in listed or _numbered(span, "llm.output_messages", "gen_ai.completion")
    ]


def ending_of(span: Span) -> Any:
    """Why the model stopped."""
    reason = span.first("llm.finish_reason", "gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason")
    output = opened(span.first("output.value"))
    in_output = at(output, "generations.0.0.generation_info.finish_reason") or at(output, "choices.0.finish_reason")
    return (
        (at(reason, "0") if isinstance(reason, list) else reason)
        or at(said_by_model(span), "0.finish_reason")
        or in_output
    )


def question_in(span: Span) -> str | None:
    given = _said(span.first("input.value", INPUT, "traceloop.entity.input"), _QUESTION_KEYS, "user")
    return given or _said(sent_to_model(span), (), "user")


def answer_in(span: Span) -> str | None:
    if isinstance(structured := span.first("final_result"), str):  # Pydantic AI.
        return structured
    given = _said(span.first("output.value", OUTPUT, "traceloop.entity.output"), _ANSWER_KEYS)
    return given or _said(said_by_model(span), ())


def _numbered(span: Span, *prefixes: str) -> list[dict[str, Any]]:
    """The messages that are spread over numbered attributes."""
    messages: dict[int, dict[str, Any]] = defaultdict(lambda: {"content": []})
    calls: dict[int, dict[str, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for key, value in span.attributes.items():
        match = _NUMBERED.fullmatch(key)
        if not (match and match[1] in prefixes):
            continue
        message = messages[int(match[2])]
        if call := _CALL.fullmatch(match[3]):
            calls[int(match[2])][call[1]][call[2]] = value
        elif _TEXT.fullmatch(match[3]):
            message["content"].append(value)
        elif match[3] in ("role", "tool_call_id", "name"):
            message[match[3]] = value
    for number, message in messages.items():
        message |= {"content": text_of(message["content"]), "tool_calls": list(calls[number].values())}
    return [messages[number] for number in sorted(messages)]


def _said(value: Any, keys: tuple[str, ...], role: str | None = None) -> str | None:
    """The plain text in a span's input or output, which frameworks wrap in objects and lists of messages."""
    value = opened(value)
    if is_chat(value) and role is None:
        return reply_in(value) or None
    if role_of(value):
        return (text_of(value) or None) if role_of(value) == (role or "assistant") else None
    if isinstance(value, dict):
        inner = next((value[key] for key in (*keys, "content", "parts", "text") if value.get(key)), None)
        return inner if isinstance(inner, str) else _said(inner, keys, role)
    if (
        isinstance(value, list)
        and value
        and all(isinstance(part, dict) and part.get("type") == "text" for part in value)
    ):
        return text_of(value)
    if isinstance(value, list):
        # A tool's result may come in a message of the user, which then has no words.
        spoken = [
            item for item in value if not role or role_of(item) is None or (role_of(item) == role and text_of(item))
        ]
        return _said(spoken[-1], keys, role) if spoken else None
    return value if isinstance(value, str) else None
