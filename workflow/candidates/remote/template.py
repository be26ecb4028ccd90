"""The body of a request. The template is parsed first and filled after, so no question can change its shape."""

import json
import re
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from workflow.candidates.remote.target import Turn
from workflow.formats.columns.cells import as_text
from workflow.formats.tables.paths import at
from workflow.trace.task import Task, as_messages
from workflow.validation.errors import refuse

DEFAULT = '{"question": {{question}}, "history": {{history}}, "inputs": {{inputs}}}'
_PLACEHOLDER = re.compile(r"\{\{\s*([^{}\"]+?)\s*\}\}")
_STRING_OR_PLACEHOLDER = re.compile(r'"(?:[^"\\]|\\.)*"|' + _PLACEHOLDER.pattern)
_NAMES = ("question", "history", "messages", "ui_messages", "contents", "conversation", "session", "inputs", "params")
# In a list, these stand for their turns, one by one.
_SPREAD = ("{{history}}", "{{messages}}", "{{ui_messages}}", "{{contents}}")
_INPUT, _PARAM, _REPLY = "inputs.", "params.", "reply."


class Template:
    """Raises `InputError` for one that is no JSON, or that would send no question."""

    def __init__(self, text: str) -> None:
        quoted = _STRING_OR_PLACEHOLDER.sub(lambda found: f'"{found[0]}"' if found[1] else found[0], text)
        try:
            self._shape = json.loads(quoted)
        except (ValueError, RecursionError) as error:
            example = '{"query": {{question}}}'
            raise refuse("", f"The body is not valid JSON ({error}). Write it like {example}.") from None
        self._is_default = text == DEFAULT
        self.names = list(dict.fromkeys(_PLACEHOLDER.findall(text)))
        for name in self.names:
            if name not in _NAMES and not name.startswith((_INPUT, _PARAM, _REPLY)):
                known = ", ".join(
                    "{{" + listed + "}}" for listed in (*_NAMES, "inputs.NAME", "params.NAME", "reply.PATH")
                )
                raise refuse("", f"The body has the unknown placeholder “{name}”. Use {known}.")
        if all(
            name in ("history", "conversation", "session", "params") or name.startswith((_PARAM, _REPLY))
            for name in self.names
        ):
            raise refuse("", "The body would send no question. Put {{question}} where it belongs.")

    def check(self, task: Task) -> None:
        """Refuses a task that lacks what the body names, or has a parameter that would not be sent."""
        for name in self.names:
            if name.startswith(_INPUT) and name.removeprefix(_INPUT) not in task.inputs:
                raise refuse("", f"The body needs `{name}`, which case “{task.id}” lacks. Add it to its `inputs`.")
            if name.startswith(_PARAM) and (param := name.removeprefix(_PARAM)) not in task.params:
                raise refuse("", f"The body needs `{name}`. Give the parameter `{param}` a value, or take it out.")
        for param in () if self._is_default or "params" in self.names else task.params:
            if _PARAM + param not in self.names:
                place = "{{" + _PARAM + param + "}}"
                raise refuse("", f"The body would not send `{param}`. Correct the name, or put {place} in the body.")

    def filled(self, task: Task, turn: Turn) -> str:
        """A server that remembers conversations by name must not take a later trial for more of the first."""
        history, inputs = as_messages(task.history), task.inputs_as_written
        messages = [*history, {"role": "user", "content": task.question}]
        conversation = (task.conversation or task.id) + (f" (trial {turn.trial})" if turn.trial > 1 else "")
        session = str(uuid5(NAMESPACE_OID, f"{turn.run} {bool(task.conversation)} {conversation}"))
        values: dict[str, Any] = {
            "question": task.question,
            "history": history,
            "messages": messages,
            "ui_messages": [_for_vercel(message, f"{session}-{number}") for number, message in enumerate(messages)],
            "contents": [_for_gemini(message) for message in messages],
            "conversation": conversation,
            "session": session,
            "inputs": inputs,
            "params": task.params,
        }
        values |= {_PARAM + name: value for name, value in task.params.items()}
        values |= {_INPUT + name: value for name, value in inputs.items()}
        for name in self.names:
            if name.startswith(_REPLY):
                values[name] = as_text(at(turn.last_reply(), name.removeprefix(_REPLY))) or ""
        body = _filled(self._shape, values)
        return json.dumps(body | {"params": task.params} if self._is_default and task.params else body)


def _for_vercel(message: dict[str, str], name: str) -> dict[str, Any]:
    return {"id": name, "role": message["role"], "parts": [{"type": "text", "text": message["content"]}]}


def _for_gemini(message: dict[str, str]) -> dict[str, Any]:
    return {"role": "model" if message["role"] == "assistant" else "user", "parts": [{"text": message["content"]}]}


def _filled(shape: Any, values: dict[str, Any]) -> Any:
    if isinstance(shape, dict):
        return {key: _filled(item, values) for key, item in shape.items()}
    if isinstance(shape, list):
        items: list[Any] = []
        for item in shape:
            is_spread = isinstance(item, str) and item.replace(" ", "") in _SPREAD
            items += _filled(item, values) if is_spread else [_filled(item, values)]
        return items
    if not isinstance(shape, str):
        return shape
    if whole := _PLACEHOLDER.fullmatch(shape):
        return values[whole[1]]
    return _PLACEHOLDER.sub(lambda found: _as_text(values[found[1]]), shape)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
