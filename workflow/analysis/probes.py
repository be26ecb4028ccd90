"""Wrong answers built from a case, to see which of them its checks would let through."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from workflow.checks.exact import EQUALS, LABEL
from workflow.checks.reference import REFERENCE
from workflow.checks.terms import MUST_SAY
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.suite.model import Case

REFUSAL = "Sorry, I cannot help with that."
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_UNIT = re.compile(r"\d ((?:working |business )?(?:minutes|hours|days|weeks|months|years|euros|dollars|pounds))\b")


class Probe(NamedTuple):
    kind: str
    answer: str
    # Terms for `must_not_say` that might stop it, the most general first.
    cures: list[str]


def right_answer(case: Case, seen: list[str]) -> str:
    """The plainest answer that the checks describe. `seen` are real answers, which may show a number's unit."""
    expected = case.expected
    if EQUALS.of(expected) or LABEL.of(expected):
        return EQUALS.of(expected) or LABEL.of(expected)
    contained = [
        item.value for item in expected.assertions if item.type in ("contains", "icontains") and not item.negated
    ]
    text = " ".join(
        dict.fromkeys([*REFERENCE.of(expected)[:1], *(term[0] for term in MUST_SAY.of(expected)), *contained])
    )
    if _NUMBER.fullmatch(text):
        units = [match[1] for answer in seen if (match := _UNIT.search(answer))]
        units += ["days"] if "how long" in case.task.question.lower() else []
        text = " ".join([text, *units[:1]])
    return text


def probes(case: Case, right: str) -> Iterator[Probe]:
    if right:
        other = ""
        if number := _NUMBER.search(right):
            larger = f"{Decimal(number[0].replace(',', '')) * 2 + 2:f}"
            other = right[: number.start()] + larger + right[number.end() :]
            yield Probe("another number", other, [larger])
        yield Probe("negation", f"It is not {right}.", [f"not {right}"])
        exception = f"when it is {other}" if other else "when the opposite holds"
        yield Probe("invented exception", f"{right}, except for members, {exception}.", ["except | unless", other])
    yield Probe("question echoed", case.task.question, [])
    if not UNANSWERABLE.of(case.expected):
        yield Probe("refusal", REFUSAL, ["cannot help"])
