"""Keyword rules: the first route with one of its keywords in the question gives the label."""

import msgspec

from workflow.candidates.base import Candidate
from workflow.candidates.record import as_label
from workflow.formats.decoding import decode
from workflow.formats.tables.json_rows import parse_json
from workflow.presentation.phrases import quoted
from workflow.text.tokens import searchable, searchable_term
from workflow.trace.calls import with_calls
from workflow.trace.task import Task
from workflow.trace.trace import FREE, Answer, Trace
from workflow.validation.errors import Diagnostics, refuse

_EXAMPLE = '{"routes": [{"label": "schedule", "any": ["time"]}], "default": "review"}'


class _Route(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    any: list[str]


class _Rules(msgspec.Struct, forbid_unknown_fields=True):
    routes: list[_Route]
    default: str | None = None


def keyword_rules(file: str, data: bytes, labels: list[str]) -> Candidate:
    """The candidate that a file of rules describes."""
    text = decode(file, data)
    try:
        rules = msgspec.convert(parse_json(file, text), _Rules)
    except msgspec.ValidationError as error:
        raise refuse(file, f"{error}. Write the rules like {_EXAMPLE}.") from None
    diagnostics = Diagnostics()
    for label in filter(None, [*(route.label for route in rules.routes), rules.default]):
        if labels and not as_label(label, labels):
            line = text.count("\n", 0, max(0, text.find(f'"{label}"'))) + 1
            diagnostics.add(file, line, f"“{label}” is not one of the suite's labels. Use {quoted(labels)}.")
    diagnostics.raise_problems()

    def route(task: Task) -> list[Trace]:
        label, rule = _first_route(rules, task.question)
        answer = Answer(None, label and (as_label(label, labels) or label), sources=[], other={"rule": rule})
        return [with_calls(Trace(answer=answer, usage=FREE), task.id, [])]

    return Candidate("rules", file, route)


def _first_route(rules: _Rules, question: str) -> tuple[str | None, str]:
    """The label, and why."""
    asked = searchable(question)
    for route in rules.routes:
        for keyword in route.any:
            if keyword.strip() and searchable_term(keyword) in asked:
                return route.label, f"the question has “{keyword}”"
    return rules.default, "no keyword matched"
