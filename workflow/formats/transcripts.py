"""A recorded conversation, in the form of any usual service or framework: its turns, and its calls with results."""

import re
from typing import Any

from workflow.assistant.history import CALL, Said
from workflow.formats.calls import arguments_in
from workflow.formats.cells import json_or_text
from workflow.formats.chat import body_of, is_chat, role_of, text_of
from workflow.formats.fields import ANSWER_FIELDS

_CALL_TYPES = ("tool_use", "server_tool_use", "mcp_tool_use", "function_call", "tool_call", "tool-call")
_RESULT_TYPES = ("tool_result", "mcp_tool_result", "function_call_output", "tool_call_response", "tool-result")
_ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")
_SPEAKER = re.compile(
    r"^[ \t]*(user|human|customer|q|assistant|ai|bot|agent|a|system)[ \t]*:[ \t]*", re.IGNORECASE | re.MULTILINE
)
_SPEAKERS = {"system": "system"} | dict.fromkeys(("user", "human", "customer", "q"), "user")


class Transcript:
    """`turns` has one with the role `CALL` for each of `calls`, which are objects as in a `tools` cell."""

    def __init__(self, messages: list[Any]) -> None:
        self.turns: list[Said] = []
        self.calls: list[dict[str, Any]] = []
        # The calls that have no result yet, each with its id.
        self._waiting: list[tuple[Any, dict[str, Any]]] = []
        for message in messages:
            if isinstance(message, dict):
                self._read(message)

    def _read(self, message: dict[str, Any]) -> None:
        body, role = body_of(message), role_of(message) or "user"
        content: list[Any] = next((body[key] for key in ("content", "parts") if isinstance(body.get(key), list)), [])
        parts = [part for part in [message, *content] if isinstance(part, dict)]
        results = [
            part.get("functionResponse") or part for part in parts if _is(part, _RESULT_TYPES, "functionResponse")
        ]
        for result in results or [body] * (role == "tool"):
            self._answer(result)
        if role != "tool" and (text := text_of(message)):
            self.turns.append(Said("system" if role == "developer" else role, text))
        listed = body.get("tool_calls") or (body.get("additional_kwargs") or {}).get("tool_calls")
        inline = [part.get("functionCall") or part for part in parts if _is(part, _CALL_TYPES, "functionCall")]
        # LangChain lists the calls that its content holds too.
        for call in listed or inline or filter(None, [body.get("function_call")]):
            function = call.get("function")
            named = function if isinstance(function, dict) else {"name": function} | call
            own = {"name": str(named.get("name") or named.get("toolName") or "a tool with no name")}
            self.calls.append(own | {"arguments": arguments_in(call)})
            self._waiting.append((_id_of(call), self.calls[-1]))
            self.turns.append(Said(CALL, ""))

    def _answer(self, result: dict[str, Any]) -> None:
        """By its id, or else its name, or else its order. Some records use an id twice, so the latest counts."""
        name, given = result.get("name"), _id_of(result)
        fitting = [own for own in reversed(self._waiting) if given and own[0] == given]
        unnamed = [own for own in self._waiting if not (given and own[0]) or "tool_call_id" not in result]
        fitting = fitting or [own for own in unnamed if own[1]["name"] == name] or unnamed
        if not fitting:
            return
        self._waiting = [own for own in self._waiting if own is not fitting[0]]
        value = next((result[key] for key in ("content", "output", "result", "response") if key in result), "")
        text = (text_of(value) if isinstance(value, list) else "") or ("" if value is None else json_or_text(value))
        has_failed = any(map(result.get, ("is_error", "isError", "error"))) or result.get("status") == "error"
        fitting[0][1].update({"error": text or "it failed"} if has_failed else {"result": text})

    def last_question(self, *, answered: bool) -> int:
        """The position of the last turn of the user, or of the last that something follows."""
        asked = [position for position, turn in enumerate(self.turns) if turn.role == "user"]
        replied = [position for position, turn in enumerate(self.turns) if turn.role in ("assistant", CALL)]
        before = [position for position in asked if replied and position < replied[-1]]
        return ((answered and before) or asked or [0])[-1]

    def history(self, end: int) -> list[dict[str, str]]:
        """The words before that position."""
        return [{"role": turn.role, "content": turn.content} for turn in self.turns[:end] if turn.role != CALL]

    def as_answer(self, *, is_whole: bool) -> dict[str, Any]:
        """The cells of a recorded answer. Unless it `is_whole`, only the calls after the last question count."""
        asked = self.last_question(answered=is_whole)
        said = [turn.content for turn in self.turns[asked:] if turn.role == "assistant"]
        earlier = 0 if is_whole else sum(turn.role == CALL for turn in self.turns[:asked])
        turns = [turn for position, turn in enumerate(self.turns) if is_whole or position >= asked or turn.role != CALL]
        transcript = [{"role": turn.role, "content": turn.content} for turn in turns]
        return {"answer": said[-1] if said else "", "tools": self.calls[earlier:], "transcript": transcript}


def _is(part: dict[str, Any], types: tuple[str, ...], key: str) -> bool:
    return part.get("type") in types or isinstance(part.get(key), dict)


def _id_of(part: dict[str, Any]) -> Any:
    return next((part[key] for key in _ID_KEYS if isinstance(part.get(key), str | int)), None)


def history_in(value: Any) -> list[Said]:
    """Earlier turns as people write them: messages, pairs, texts in turn, or lines such as "User: …"."""
    if is_chat(value):
        return [turn for turn in Transcript(value).turns if turn.role != CALL]
    if isinstance(value, list):
        texts = []
        for item in value:
            texts += item if isinstance(item, list) else list(item.values()) if isinstance(item, dict) else [item]
        return [Said("assistant" if number % 2 else "user", json_or_text(text)) for number, text in enumerate(texts)]
    opening, *parts = _SPEAKER.split(json_or_text(value))
    turns = [Said("user", opening.strip())] if opening.strip() else []
    for speaker, text in zip(parts[::2], parts[1::2], strict=True):
        turns.append(Said(_SPEAKERS.get(speaker.lower(), "assistant"), text.strip()))
    return turns


def with_messages_read(reply: dict[str, Any]) -> dict[str, Any]:
    """A live assistant's reply, with the answer and the calls that its `messages` hold, if it has any."""
    messages = reply.get("messages")
    if not (
        isinstance(messages, list)
        and messages
        and (is_chat(messages) or any(isinstance(own, dict) and own.get("type") in _CALL_TYPES for own in messages))
    ):
        return reply
    recorded = Transcript(messages).as_answer(is_whole=False)
    fields = set(map(ANSWER_FIELDS.named, reply))
    if "tools" in fields:
        del recorded["transcript"]
    return {name: own for name, own in recorded.items() if name not in fields} | {
        name: own for name, own in reply.items() if name != "messages"
    }
