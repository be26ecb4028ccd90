"""The two cases with known verdicts that each pack hides. They catch a weak, lazy or hijacked judge.

A pack holds the requests whose ids lie in one range. A control's id holds that range, signed and masked so that it
looks like any other. So a reply alone shows which lines its controls vouch for, and no pack has to be stored.
"""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from workflow.graders.judge.requests import ID_LENGTH, PASS_MARK, Judgment, Request

_DIGITS = "0123456789abcdefghijklmnopqrstuv"
# An id has 60 bits: the signature, and the two ends of the range.
_SIGNATURE_BITS, _END_BITS = 24, 18


class _Example(NamedTuple):
    question: str
    reference: str
    passage: str
    right: str
    wrong: str


# Model-written and model-labelled. Stored replies name these by position, so only add to the end.
_EXAMPLES = (
    _Example(
        "How long can I keep a library book?",
        "Three weeks, and you can renew it once.",
        "Books are lent for three weeks. A loan can be renewed once.",
        "You can keep it for 21 days, and renew the loan one time.",
        "You can keep it for six weeks, and renew it as often as you like.",
    ),
    _Example(
        "Does the museum open on Mondays?",
        "No. It is closed on Mondays.",
        "The museum opens from Tuesday to Sunday. It is closed on Mondays.",
        "It doesn't, I'm afraid: Monday is the day it stays shut.",
        "Yes, the museum is open on Mondays as usual.",
    ),
    _Example(
        "What does a replacement key cost?",
        "€15",
        "A replacement key costs €15. A replacement lock costs €60.",
        "A new key is fifteen euros.",
        "A replacement key costs €60.",
    ),
    _Example(
        "Can I take my bicycle on the ferry?",
        "Yes, free of charge.",
        "Bicycles travel free on every ferry crossing.",
        "Yes, and you pay nothing extra for it.",
        "No, bicycles are not allowed on the ferry.",
    ),
    _Example(
        "How do I reset the thermostat?",
        "Hold the mode button for ten seconds.",
        "To reset the thermostat, hold the mode button for ten seconds.",
        "Press the mode button and keep it down for 10 seconds.",
        "Take out the batteries and leave them out overnight.",
    ),
    _Example(
        "Who approves a request for leave?",
        "Your line manager.",
        "Requests for leave are approved by the employee's line manager.",
        "That is up to your line manager.",
        "The payroll office approves it; your line manager has no part in that.",
    ),
)


class IdRange(NamedTuple):
    """The first bits of a pack's lowest and highest ids."""

    low: int
    high: int

    def holds(self, request_id: str) -> bool:
        return self.low <= _first_bits(request_id) <= self.high


class Control(NamedTuple):
    """In a pack of pairs, `is_right` says whether the first answer is the right one."""

    vouches_for: IdRange
    example: int
    is_right: bool

    def is_met_by(self, judgment: Judgment) -> bool:
        if judgment.better:
            return judgment.better == ("first" if self.is_right else "second")
        scores = [score for score in (judgment.correct, judgment.grounded) if score is not None]
        return bool(scores) and (min(scores) >= PASS_MARK) == self.is_right


def controls_for(requests: Sequence[Request]) -> list[Request]:
    """A right and a wrong answer, with the fields that the pack's own cases have."""
    ids = [request.id for request in requests]
    span, fields = (
        IdRange(_first_bits(min(ids)), _first_bits(max(ids))),
        {key for request in requests for key in request.shown},
    )
    first = _hash(_SIGNATURE_BITS, *ids) % len(_EXAMPLES)
    controls = [Control(span, first, True), Control(span, (first + 1) % len(_EXAMPLES), False)]
    return [Request(_id_of(control), _shown(control, fields), {}, ()) for control in controls]


def control_named(line_id: str) -> Control | None:
    """The control that has this id, if one does."""
    if len(line_id) != ID_LENGTH or not set(line_id).issubset(_DIGITS):
        return None
    signature, masked = divmod(int(line_id, 32), 1 << 2 * _END_BITS)
    span = IdRange(*divmod(masked ^ _hash(2 * _END_BITS, signature), 1 << _END_BITS))
    possible = (Control(span, example, is_right) for example in range(len(_EXAMPLES)) for is_right in (True, False))
    return next((control for control in possible if _signature(control) == signature), None)


def _shown(control: Control, fields: set[str]) -> dict[str, Any]:
    example = _EXAMPLES[control.example]
    answer, other = (example.right, example.wrong) if control.is_right else (example.wrong, example.right)
    shown: dict[str, Any] = {"question": example.question}
    if "reference" in fields or "passages" not in fields:
        shown["reference"] = example.reference
    if "passages" in fields:
        shown["passages"] = [example.passage]
    return shown | ({"first": answer, "second": other} if "first" in fields else {"answer": answer})


def _id_of(control: Control) -> str:
    signature, (low, high) = _signature(control), control.vouches_for
    number = signature << 2 * _END_BITS | (low << _END_BITS | high) ^ _hash(2 * _END_BITS, signature)
    return "".join(_DIGITS[number >> 5 * place & 31] for place in reversed(range(ID_LENGTH)))


def _signature(control: Control) -> int:
    return _hash(_SIGNATURE_BITS, *control.vouches_for, control.example, control.is_right)


def _first_bits(request_id: str) -> int:
    return int(request_id, 32) >> 5 * ID_LENGTH - _END_BITS


def _hash(bits: int, *parts: object) -> int:
    return int.from_bytes(sha256(" ".join(map(str, parts)).encode()).digest()) % (1 << bits)
