"""Keyword rules: the first route with one of its keywords in the question gives the label."""

import msgspec

from workflow.assistant.task import Task
from workflow.assistant.trace import FREE, Answer, Trace
from workflow.candidates.base import Candidate
from workflow.candidates.record import as_label
from workflow.formats.decoding import decode
from workflow.formats.json_rows import parse_json
from workflow.presentation.phrases import quoted
from workflow.text.terms import searchable, searchable_term
from workflow.validation.errors import Findings, refuse

_EXAMPLE = '{"routes": [{"label": "schedule", "any": ["time"]}], "default": "review"}'


class _Route(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    any: list[str]


class _Rules(msgspec.Struct, forbid_unknown_fields=True):
    routes: list[_Route]
    default: str | None = None


def keyword_rules(file: str, data: bytes, labels: list[str]) -> Candidate:
    text = decode(file, data)
    try:
        rules = msgspec.convert(parse_json(file, text), _Rules)
    except msgspec.ValidationError as error:
        raise refuse(file, f"{error}. Write the rules like {_EXAMPLE}.") from None
    findings = Findings()
    for label in filter(None, [*(route.label for route in rules.routes), rules.default]):
        if labels and not as_label(label, labels):
            line = text.count("\n", 0, max(0, text.find(f'"{label}"'))) + 1
            findings.add(file, line, f"“{label}” is not one of the suite's labels. Use {quoted(labels)}.")
    findings.raise_problems()

    def route(task: Task) -> list[Trace]:
        question = searchable(task.question)
        found = (
            (item.label, word)
            for item in rules.routes
            for word in item.any
            if word.strip() and searchable_term(word) in question
        )
        label, keyword = next(found, (rules.default, None))
        rule = f"the question has “{keyword}”" if keyword else "no keyword matched"
        answer = Answer(None, label and (as_label(label, labels) or label), sources=[], tools=[], other={"rule": rule})
        return [Trace(answer=answer, usage=FREE)]

    return Candidate("rules", file, route)
