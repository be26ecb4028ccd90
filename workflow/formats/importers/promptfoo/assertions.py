"""promptfoo's `__expected` cells: `type: value`, with optional `not-` and `(threshold)`, or else `equals`."""

import re
from collections.abc import Mapping

from msgspec import Struct

# Every type has to be known by name, even those we cannot run: an unknown prefix is part of an `equals` text.
_TYPES = frozenset(
    "agent-rubric answer-relevance bleu classifier contains contains-all contains-any contains-html contains-json "
    "contains-sql contains-xml context-faithfulness context-recall context-relevance conversation-relevance cost "
    "equals f-score factuality finish-reason g-eval gleu guardrails icontains icontains-all icontains-any is-html "
    "is-json is-refusal is-sql is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call is-xml "
    "javascript latency levenshtein llm-rubric max-score meteor model-graded-closedqa model-graded-factuality "
    "moderation perplexity perplexity-score pi python regex rouge-n ruby search-rubric select-best similar "
    "skill-used starts-with tool-call-f1 trace-error-spans trace-span-count trace-span-duration trajectory webhook "
    "word-count".split()
)
JUDGED = "llm-rubric"
# Follows a type whose value is JSON, and no text.
WITH_JSON = " with a list or an object"
EQUALS_JSON = "equals" + WITH_JSON
SCHEMA_TYPES = ("is-json", "contains-json")
_OLD_NAMES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
_ASSERTION = re.compile(r"(not-)?([a-z0-9-]+)(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL)
VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


class Assertion(Struct, frozen=True, omit_defaults=True):
    """One of promptfoo's checks, as its file has it."""

    type: str
    value: str = ""
    negated: bool = False
    threshold: float | None = None

    @property
    def name(self) -> str:
        return f"promptfoo {'not-' if self.negated else ''}{self.type.removesuffix(WITH_JSON)}"


def read_assertion(cell: str, variables: Mapping[str, str]) -> Assertion:
    """The assertion in a cell, with the row's variables filled in."""

    def filled(value: str) -> str:
        return VARIABLE.sub(lambda name: variables.get(name[1], name[0]), value.strip())

    if cell.startswith("file://"):
        return Assertion("file", cell)
    match = _ASSERTION.fullmatch(cell)
    if not match or not (match[2] in _TYPES or (match[2] in _OLD_NAMES and match[4] is not None)):
        return Assertion("equals", filled(cell))
    threshold = float(match[3][:20]) if match[3] else None
    return Assertion(_OLD_NAMES.get(match[2], match[2]), filled(match[4] or ""), bool(match[1]), threshold)
