"""One of promptfoo's tests as a row. An assertion that cannot be run keeps a type that leaves its case ungraded."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from workflow.formats.columns.cells import as_text, json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.columns.headings import meaning_of
from workflow.formats.importers.promptfoo.assertions import VARIABLE, WITH_JSON
from workflow.formats.importers.rows import asked_by_variables, given
from workflow.formats.tables.paths import at

_LISTING = re.compile(r"i?contains-(all|any)")
_WORD = re.compile(r"\w+")
_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}")


def row_of(test: Mapping[str, Any], prompts: list[str], *, is_transformed: bool = False) -> dict[str, Any]:
    """The question, inputs and assertions. `is_transformed` says that code would change the answer first."""
    variables = test.get("vars") or {}
    written = test.get("assert") or []
    texts = {name: json_or_text(value) for name, value in variables.items()}
    assertions = [assertion for item in written for assertion in _assertions(item, texts, is_transformed)]
    if test.get("assertScoringFunction"):
        assertions.append({"type": "assertScoringFunction"})
    # A variable that only the assertions use holds what is expected, so the assistant must not see it.
    expected = _named_in(json_or_text(written)) | {name for name in variables if meaning_of(name) == "reference"}
    asking = {name for name in variables if ANSWER_FIELDS.named(name) == "question"}
    hidden = expected - _named_in("\n".join(prompts)) - asking
    row = asked_by_variables({name: value for name, value in variables.items() if name not in hidden})
    if not asking and "history" not in row and len(prompts) == 1:
        # With no variable to be the question, it is what promptfoo would have sent.
        filled = VARIABLE.sub(lambda name: texts.get(name[1], name[0]), prompts[0])
        is_whole = not _TEMPLATE.search(VARIABLE.sub(lambda name: "" if name[1] in texts else name[0], prompts[0]))
        row["question"] = (
            filled if is_whole and (not row["question"] or filled != prompts[0]) else row["question"] or None
        )
    conversation = at(test, "metadata.conversationId")
    return row | {"assertions": assertions} | given(note=test.get("description"), conversation=conversation)


def _named_in(template: str) -> set[str]:
    return {word for part in _TEMPLATE.findall(template) for word in _WORD.findall(part)}


def _assertions(item: Any, variables: dict[str, str], is_transformed: bool) -> Iterator[dict[str, Any]]:
    if not isinstance(item, dict) or not isinstance(item.get("type"), str):
        yield {"type": "unreadable", "value": json_or_text(item)}
        return
    is_transformed = is_transformed or bool(item.get("transform"))
    if item["type"] == "assert-set" and item.get("threshold") in (None, 1):
        for inner in item["assert"]:
            yield from _assertions(inner, variables, is_transformed)
        return
    kind = item["type"].removeprefix("not-")
    value = _value(kind, item.get("value"), variables)
    if is_transformed:
        kind += " after a transform"
    elif value is None:
        kind += WITH_JSON
    threshold = None if item.get("threshold") is None else float(item["threshold"])
    text = json_or_text(item["value"]) if value is None else value
    yield {"type": kind, "value": text, "negated": item["type"].startswith("not-"), "threshold": threshold}


def _value(kind: str, value: Any, variables: dict[str, str]) -> str | None:
    """The value as a CSV cell would have it. None if it has no such form."""
    if value is None:
        return ""
    if isinstance(value, str):
        return VARIABLE.sub(lambda name: variables.get(name[1], name[0]), value)
    if not (isinstance(value, list) and _LISTING.fullmatch(kind)):
        return as_text(value)
    items = [_value("", item, variables) or "" for item in value]
    if not all(items) or any("\\" in item or item.startswith("file://") for item in items):
        return None
    return ",".join('"' + item.replace('"', '""') + '"' for item in items)
