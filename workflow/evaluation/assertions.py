"""promptfoo's assertions, with promptfoo's meaning: `contains` is a plain substring. The rest are left ungraded."""

import json
import re
from collections.abc import Iterator

from workflow.checks.check import Tally
from workflow.checks.exact import is_exactly
from workflow.checks.form import matches
from workflow.checks.judged import awaits_judge
from workflow.checks.structured import equals_json, why_not_json
from workflow.checks.submission import Submission
from workflow.formats.importers.promptfoo.assertions import EQUALS_JSON, JUDGED, SCHEMA_TYPES, WITH_JSON, Assertion
from workflow.matching.decision import Decision
from workflow.matching.json_values import is_json
from workflow.presentation.phrases import quoted, shorten

_CONTAINS = re.compile(r"(i?)contains(-all|-any)?")
_LISTED_VALUE = re.compile(r'\s*"((?:[^"\\]|\\.|"")*)"\s*(?:,|$)|([^,]+)')
_TEMPLATE = re.compile(r"\{\{\s*\w[^{}]*\}\}|\{%[^{}]*%\}")
_JSON_OPENINGS_TRIED = 200


def tally_of(assertion: Assertion) -> Tally:
    """The count that the assertion's failure adds to."""
    is_content = _CONTAINS.fullmatch(assertion.type) or assertion.type in ("equals", EQUALS_JSON, "starts-with")
    return "wrong_claims" if is_content else "failed_checks"


def run_assertion(submission: Submission, assertion: Assertion) -> Decision:
    """What the assertion makes of the answer."""
    decision = _decide(submission, assertion)
    if assertion.negated and decision.passed is not None:
        return Decision(not decision.passed, decision.reason, decision.marks)
    return decision


def _decide(submission: Submission, assertion: Assertion) -> Decision:
    kind, value, text = assertion.type, assertion.value, submission.text
    if kind == JUDGED:
        return awaits_judge(submission, value)
    if _TEMPLATE.search(value) or value.startswith(("file://", "package:")):
        return Decision(None, f"“{shorten(value)}” points at a variable or a file that the table does not have.")
    if (contains := _CONTAINS.fullmatch(kind)) and value:
        return _contains(text, value, ignores_case=bool(contains[1]), how_many=contains[2])
    if kind == "equals":
        return _stated(is_exactly(text, value), "is", "is not", f"exactly “{shorten(value)}”")
    if kind == "starts-with" and value:
        return _stated(text.startswith(value), "starts", "does not start", f"with “{shorten(value)}”")
    if kind == "regex" and value:
        # JavaScript names a group (?<name>…); Python wants (?P<name>…).
        return matches(submission, re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", value))
    if kind == EQUALS_JSON and is_json(value):
        return equals_json(submission, value)
    if kind.endswith(WITH_JSON) and kind.removesuffix(WITH_JSON) in SCHEMA_TYPES and is_json(value):
        return _fits_schema(text, value, is_whole=kind.startswith("is-json"))
    if kind == "is-json" and not value:
        return _stated(is_json(text), "is", "is not", "valid JSON")
    if kind == "contains-json" and not value:
        return _stated(any(_objects_in(text)), "contains", "does not contain", "a JSON object")
    if kind in ("latency", "cost") and assertion.threshold is not None:
        return _within(submission, kind, assertion.threshold)
    return Decision(None, f"Stagecheck cannot run this `{kind}` assertion, so a person has to settle it.")


def _contains(text: str, value: str, *, ignores_case: bool, how_many: str | None) -> Decision:
    wanted = _listed_values(value) if how_many else [value]
    if ignores_case:
        found = [item for item in wanted if item.lower() in text.lower()]
    else:
        found = [item for item in wanted if item in text]
    if len(found) == len(wanted) or (found and how_many == "-any"):
        return Decision(True, f"It contains {quoted(found)}.", found)
    return Decision(False, f"It does not contain {quoted(item for item in wanted if item not in found)}.", found)


def _listed_values(value: str) -> list[str]:
    listed = []
    for item in _LISTED_VALUE.finditer(value):
        in_quotes, bare = item.groups()
        listed.append(bare.strip() if in_quotes is None else re.sub(r'\\"|""', '"', in_quotes))
    return [item for item in listed if item] or [value]


def _stated(holds: bool, yes: str, no: str, rest: str) -> Decision:
    return Decision(holds, f"It {yes if holds else no} {rest}.")


def _objects_in(text: str) -> Iterator[str]:
    """The JSON objects among other text. One inside another is part of that."""
    end = 0
    for opening in list(re.finditer(r"\{", text))[:_JSON_OPENINGS_TRIED]:
        if opening.start() < end:
            continue
        try:
            _, end = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        yield text[opening.start() : end]


def _fits_schema(text: str, schema: str, *, is_whole: bool) -> Decision:
    from workflow.checks.json_schema import fits

    # promptfoo validates with Ajv, whose default is draft 7.
    if is_whole:
        return why_not_json(text) or fits(text, schema, draft_7=True)
    decisions = [fits(found, schema, draft_7=True) for found in _objects_in(text) if is_json(found)]
    fitting = [decision for decision in decisions if decision.passed]
    return next(iter(fitting or decisions), Decision(False, "It does not contain a JSON object."))


def _within(submission: Submission, kind: str, most: float) -> Decision:
    timing, usage = submission.trace.timing, submission.trace.usage
    if kind == "latency":
        value, unit = timing.latency_ms if timing else None, "ms"
    else:
        value, unit = float(usage.cost_cents / 100) if usage and usage.cost_cents is not None else None, "dollars"
    if value is None:
        return Decision(None, f"The answer's {kind} was not recorded.")
    return _stated(value <= most, "is within", "is over", f"the {kind} limit of {most:g} {unit}")
