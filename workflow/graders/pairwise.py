"""Judges two runs' answers against each other, in both orders. A preference that flips with the order is a tie."""

from typing import Any, Literal

from msgspec import Struct

from workflow.checks.judged import RUBRIC
from workflow.checks.reference import REFERENCE
from workflow.evaluation.own_checks import FileReader
from workflow.graders.judge import rubric_for
from workflow.graders.requests import Judging, images_of, reasoning_in
from workflow.models.chat.client import UnusableReply
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Run
from workflow.runtime.concurrency import map_bounded
from workflow.runtime.progress import Reporter
from workflow.runtime.retries import Outage
from workflow.trace.task import as_messages

Standing = Literal["win", "loss", "tie", "ungraded"]
_INSTRUCTIONS = (
    "You compare two answers to one question. Prefer the one that is more correct and more useful by any criteria "
    "given; length and position count for nothing. Images are in the order of the answers. Write your reasoning first. "
    'Reply with this JSON object alone: {"reasoning": "…", "better": "first" or "second" or "tie"}'
)


class Preference(Struct, frozen=True):
    """Which run's answer to one case the judge preferred."""

    id: str
    # From the second run's side.
    result: Standing
    reason: str


async def judge_pairs(
    first: Run, second: Run, judging: Judging, read_file: FileReader, report: Reporter | None = None
) -> list[Preference]:
    """The judge's preference for each case that both runs have."""
    client, pairs = judging.client, pair_cases(first, second).pairs

    async def prefer(one: CaseResult, other: CaseResult) -> tuple[str, str]:
        images = [images_of(case.trace.answer, read_file) for case in (one, other)]
        material: dict[str, Any] = {"question": one.question}
        if RUBRIC.of(one.expected):
            material["criteria"] = [item.question for item in rubric_for(RUBRIC.of(one.expected), second).dimensions]
        if REFERENCE.of(one.expected):
            material["reference_answers"] = REFERENCE.of(one.expected)
        if one.history:
            material["history"] = as_messages(one.history)
        for place, case, pictures in zip(("first", "second"), (one, other), images, strict=True):
            material[place] = _said(case) + (f"\n({len(pictures)} attached)" if pictures else "")
        return await judging.ask(_INSTRUCTIONS, material, images[0] + images[1], _read_preference)

    async def decide(position: int) -> Preference:
        old, new = pairs[position]
        if any(case.trace.answer.outage or case.trace.answer.flaw for case in (old, new)):
            return Preference(old.id, "ungraded", "The service never answered this case in one of the runs.")
        if _said(old) == _said(new) and old.trace.answer.files == new.trace.answer.files:
            return Preference(old.id, "tie", "The answers are the same.")
        try:
            (forward, reason), (backward, _) = await prefer(old, new), await prefer(new, old)
        except (Outage, UnusableReply) as fault:
            client.sender.retrier.note(position, fault if isinstance(fault, Outage) else None)
            return Preference(old.id, "ungraded", f"The judge did not decide: {fault}.")
        if {forward, backward} == {"first", "second"}:
            return Preference(old.id, "win" if forward == "second" else "loss", reason)
        if forward == backward == "tie":
            return Preference(old.id, "tie", reason)
        return Preference(old.id, "tie", "The preference changed with the order.")

    return await map_bounded(decide, range(len(pairs)), client.concurrency, "Judging pairs", report)


def _read_preference(reply: dict[str, Any]) -> tuple[str, str]:
    if reply.get("better") not in ("first", "second", "tie"):
        raise UnusableReply("the reply names no better answer")
    return reply["better"], reasoning_in(reply)


def _said(case: CaseResult) -> str:
    return case.trace.answer.text or case.trace.answer.label or "(no answer)"
