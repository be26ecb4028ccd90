"""A recorded conversation, in the form of any usual service or framework: its turns, and its calls with results."""

import re
from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS, squash
from workflow.formats.messages.calls import (
    calls_within,
    id_of,
    lists_offered_tools,
    merged,
    name_of,
    outcome_in,
    written_calls,
)
from workflow.formats.messages.chat import body_of, is_chat, role_of, text_of
from workflow.trace.task import CALL, Message

_RESULT_TYPE = re.compile(r"\w*(toolresult|calloutput|callresponse)")
_RESULT_KEYS = ("functionResponse", "function_response", "toolResult")
_SPEAKER = re.compile(
    r"^[ \t]*(user|human|customer|q|assistant|ai|bot|agent|a|system)[ \t]*:[ \t]*", re.IGNORECASE | re.MULTILINE
)
_SPEAKERS = {"system": "system"} | dict.fromkeys(("user", "human", "customer", "q"), "user")


class Transcript:
    """`turns` has one with the role `CALL` for each of `calls`, which are objects as in a `tools` cell."""

    def __init__(self, messages: list[Any]) -> None:
        self.turns: list[Message] = []
        self.calls: list[dict[str, Any]] = []
        # The calls that have no result yet, each with its id.
        self._waiting: list[tuple[Any, dict[str, Any]]] = []
        for message in messages:
            if isinstance(message, dict):
                self._read(message)

    def _read(self, message: dict[str, Any]) -> None:
        body, role = body_of(message), role_of(message) or "user"
        content: list[Any] = next((body[key] for key in ("content", "parts") if isinstance(body.get(key), list)), [])
        results = [result for part in [message, *content] if (result := _result_in(part))]
        for result in results or [body] * (role == "tool"):
            self._answer(result)
        if role == "tool":
            return
        if text := text_of(message):
            self.turns.append(Message("system" if role == "developer" else role, text))
        for call in [] if results and role == "user" else calls_within(message):
            self._add(call.pop("id"), call)

    def _add(self, given_id: Any, call: dict[str, Any]) -> None:
        self.calls.append(call)
        self._waiting.append((given_id, call))
        self.turns.append(Message(CALL, ""))

    def _answer(self, result: dict[str, Any]) -> None:
        """By its id, or else its name, or else its order. Some records use an id twice, so the latest counts."""
        name, given = result.get("name") or result.get("toolName"), id_of(result)
        fitting = [waiting for waiting in reversed(self._waiting) if given and waiting[0] == given]
        unnamed = [waiting for waiting in self._waiting if not (given and waiting[0]) or "tool_call_id" not in result]
        fitting = fitting or [waiting for waiting in unnamed if waiting[1]["name"] == name] or unnamed
        if not fitting and any(call["name"] == name or not name for call in self.calls):
            return
        if not fitting:  # A result shows that there was a call.
            self._add(given, {"name": name_of(result), "arguments": {}})
            fitting = self._waiting[-1:]
        self._waiting = [waiting for waiting in self._waiting if waiting is not fitting[0]]
        value = next((result[key] for key in ("content", "output", "result", "response") if key in result), "")
        text = (text_of(value) if isinstance(value, list) else "") or ("" if value is None else json_or_text(value))
        fitting[0][1].update(outcome_in(result | {"result": text}))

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


def _result_in(part: Any) -> dict[str, Any] | None:
    if not isinstance(part, dict):
        return None
    if _RESULT_TYPE.fullmatch(squash(str(part.get("type")))):
        return part
    return next((part[key] for key in _RESULT_KEYS if isinstance(part.get(key), dict)), None)


def history_in(value: Any) -> list[Message]:
    """Earlier turns as people write them: messages, pairs, texts in turn, or lines such as "User: …"."""
    if is_chat(value):
        return [turn for turn in Transcript(value).turns if turn.role != CALL]
    if isinstance(value, list):
        texts = []
        for item in value:
            texts += item if isinstance(item, list) else list(item.values()) if isinstance(item, dict) else [item]
        return [Message("assistant" if number % 2 else "user", json_or_text(text)) for number, text in enumerate(texts)]
    opening, *parts = _SPEAKER.split(json_or_text(value))
    turns = [Message("user", opening.strip())] if opening.strip() else []
    for speaker, text in zip(parts[::2], parts[1::2], strict=True):
        turns.append(Message(_SPEAKERS.get(speaker.lower(), "assistant"), text.strip()))
    return turns


def with_messages_read(reply: dict[str, Any]) -> dict[str, Any]:
    """A live assistant's reply, with the answer and the calls that its `messages` hold, if it has any."""
    messages = reply.get("messages")
    if not (isinstance(messages, list) and (any(map(role_of, messages)) or calls_within(messages))):
        return reply
    recorded = Transcript(messages).as_answer(is_whole=False)
    return with_record({name: value for name, value in reply.items() if name != "messages"}, recorded)


def with_record(cells: dict[str, Any], recorded: dict[str, Any]) -> dict[str, Any]:
    """The cells, with what a conversation adds to them. Their own list of calls cannot hide one of its calls."""
    columns = [name for name in cells if ANSWER_FIELDS.named(name) == "tools"]
    row = {name: value for name, value in cells.items() if name not in columns}
    listed = [call for name in columns if not lists_offered_tools(cells[name]) for call in written_calls(cells[name])]
    if listed:
        recorded = {"answer": recorded["answer"], "tools": merged(listed, recorded["tools"])}
    fields = set(map(ANSWER_FIELDS.named, row))
    return {name: value for name, value in recorded.items() if name not in fields} | row
