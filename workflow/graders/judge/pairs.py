"""Judges two runs' answers against each other, in both orders. A preference that flips with the order is a tie."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from workflow.checks.judged import RUBRIC
from workflow.checks.reference import REFERENCE
from workflow.evaluation.own_checks import FileReader
from workflow.graders.judge.cases import rubric_for
from workflow.graders.judge.requests import Judgment, Request, UnseenFile, images_of, request_for
from workflow.matching.answer_text import without_thinking
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Run
from workflow.trace.task import as_messages

Standing = Literal["win", "loss", "tie", "ungraded"]


class Preference(Struct, frozen=True):
    """Which run's answer to one case the judge preferred."""

    id: str
    # From the second run's side.
    result: Standing
    reason: str


class _Orders(NamedTuple):
    id: str
    forward: Request
    backward: Request


class Pairs:
    """The cases that both runs have."""

    def __init__(self, first: Run, second: Run, read_file: FileReader) -> None:
        self._run, self._read_file = second, read_file
        self._pairs = [self._pair(old, new) for old, new in pair_cases(first, second).pairs]

    def __len__(self) -> int:
        return len(self._pairs)

    @property
    def requests(self) -> list[Request]:
        return [
            request for pair in self._pairs if isinstance(pair, _Orders) for request in (pair.forward, pair.backward)
        ]

    def preferences(self, judgments: Mapping[str, Judgment]) -> list[Preference]:
        return [_preference(pair, judgments) if isinstance(pair, _Orders) else pair for pair in self._pairs]

    def _pair(self, old: CaseResult, new: CaseResult) -> _Orders | Preference:
        if any(case.trace.answer.outage or case.trace.answer.flaw for case in (old, new)):
            return Preference(old.id, "ungraded", "The service never answered this case in one of the runs.")
        if _said(old) == _said(new) and old.trace.answer.files == new.trace.answer.files:
            return Preference(old.id, "tie", "The answers are the same.")
        try:
            return _Orders(old.id, self._request(old, new), self._request(new, old))
        except UnseenFile as fault:
            return Preference(old.id, "ungraded", f"It cannot be judged: {fault}.")

    def _request(self, one: CaseResult, other: CaseResult) -> Request:
        rubric, accepted = RUBRIC.of(one.expected), REFERENCE.of(one.expected)
        images = [images_of(case.trace.answer, self._read_file) for case in (one, other)]
        shown: dict[str, Any] = {
            "history": as_messages(one.history),
            "question": one.question,
            "criteria": rubric and [dimension.question for dimension in rubric_for(rubric, self._run).dimensions],
            "reference": accepted[0] if len(accepted) == 1 else accepted,
            "first": _said(one),
            "second": _said(other),
            "images": any(images) and {"first": len(images[0]), "second": len(images[1])},
        }
        return request_for({field: value for field, value in shown.items() if value}, images=images[0] + images[1])


def _preference(pair: _Orders, judgments: Mapping[str, Judgment]) -> Preference:
    forward, backward = judgments.get(pair.forward.id), judgments.get(pair.backward.id)
    if not (forward and backward):
        return Preference(pair.id, "ungraded", "The judge has not compared them in both orders.")
    if {forward.better, backward.better} == {"first", "second"}:
        return Preference(pair.id, "win" if forward.better == "second" else "loss", forward.reason)
    if forward.better == backward.better == "tie":
        return Preference(pair.id, "tie", forward.reason)
    return Preference(pair.id, "tie", "The preference changed with the order.")


def _said(case: CaseResult) -> str:
    return without_thinking(case.trace.answer.text or case.trace.answer.label or "") or "(no answer)"
