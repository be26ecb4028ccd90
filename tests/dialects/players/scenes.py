"""The scenes that every player plays with a scripted model, and the form of a recording.

A recording is `{"made": "run" or "written from SOURCE", "forms": {NAME: {"kind": KIND, "scenes": {SCENE: PAYLOAD}}}}`.
A form leaves out the scenes that it cannot show.

| Kind | Payload |
|---|---|
| `object` | the `snapshot` of what a user's function would return |
| `json` | the body of an HTTP reply, parsed |
| `stream` | the body of an HTTP reply, as text |
| `answers` | `{"name": FILE NAME, "text": …}` or `"base64"`: a trace or a log, to be graded |
| `questions` | the same, of a data set that asks QUESTION and expects ANSWER, and `refund(order=7)` if it can say so |
"""

import dataclasses
import enum
import inspect
import json
import sys

QUESTION, ANSWER = "Refund order 7", "Order 7 is refunded."
PASSAGE, SOURCE = "Orders are refunded within 14 days.", "policy.md"
ERROR, FRAGMENT = "bank is down", "Order 7 is refunded unless"
RESULTS = {"lookup": "order 7 is paid", "refund": "refund sent"}
# For each request to the model.
TOKENS_IN, TOKENS_OUT = 9, 4

# The calls that the model asks for at first, each with the argument `order=7`. Whatever comes of them, it then says
# ANSWER. A bare service, which runs no tool, is recorded with the whole list of messages of the user's own loop.
CALLS = {
    "plain": [],
    # PASSAGE, from SOURCE, is retrieved.
    "retrieval": [],
    "one_call": ["refund"],
    # In parallel. Where the player can choose, the results come back in the other order.
    "two_calls": ["lookup", "refund"],
    # The tool raises RuntimeError(ERROR), and the library deals with that in its usual way.
    "tool_throws": ["refund"],
    # A person refuses the call.
    "denied": ["refund"],
    # The run stops to ask for approval, so the model says nothing.
    "waiting": ["refund"],
    # The model says FRAGMENT, and reaches its limit of tokens.
    "cut_off": [],
    # The model's service fails after FRAGMENT.
    "service_error": [],
}
# What a result offers beside its fields.
_MEMBERS = ("all_messages", "new_messages", "to_input_list", "usage", "output_text", "text", "tolist")


def snapshot(value, skip=(), depth=0):
    """An object as data, from which a test makes a stand-in. `skip` names attributes that only lead to machinery."""

    def inner(item):
        return snapshot(item, skip, depth + 1)

    if isinstance(value, enum.Enum):
        return {"__enum__": type(value).__name__, "name": value.name, "value": inner(value.value)}
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, str):
        return {"__class__": type(value).__name__, "__str__": str.__str__(value)}
    if isinstance(value, dict):
        return {str(key): inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [inner(item) for item in value]
    fields = dict(getattr(value, "__dict__", {})) | (getattr(value, "__pydantic_extra__", None) or {})
    if dataclasses.is_dataclass(value):
        fields |= {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    made = {"__class__": type(value).__name__, "fields": {}, "methods": {}, "properties": {}}
    if depth > 14 or callable(value):
        return made
    made["fields"] = {name: inner(item) for name, item in fields.items() if name[0] != "_" and name not in skip}
    for name in _MEMBERS if depth < 3 else ():
        if name not in fields and name not in skip and (member := getattr(value, name, None)) is not None:
            is_method = inspect.isroutine(member)
            made["methods" if is_method else "properties"][name] = inner(member() if is_method else member)
    return made


def emit(forms, made="run"):
    """`forms` has each one's kind and scenes, by its name."""
    listed = {name: {"kind": kind, "scenes": scenes} for name, (kind, scenes) in forms.items()}
    json.dump({"made": made, "forms": listed}, sys.stdout)
