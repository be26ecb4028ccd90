"""Settles rubrics and long references with a model, which makes a new run."""

import json
import re
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from workflow.candidates.call_options import CallOptions
from workflow.candidates.ports import Ports
from workflow.evaluation.own_checks import FileReader
from workflow.evaluation.verdict import Verdict, status_of
from workflow.graders.grader import JudgeStopped, OpenQuestion, open_questions, with_decided
from workflow.graders.requests import Judging, images_of, reasoning_in
from workflow.models.chat.client import UnusableReply
from workflow.models.chat.connection import Connection
from workflow.presentation.phrases import call_plan
from workflow.runs.run import Run
from workflow.runtime.concurrency import map_bounded
from workflow.runtime.retries import Outage
from workflow.suite.expectation import Dimension, Rubric
from workflow.trace.calls import calls_in, described
from workflow.trace.passages import passages_in
from workflow.trace.task import as_messages
from workflow.validation.errors import InputError

_AGREES_WITH_REFERENCE = Rubric(
    [
        Dimension(
            "reference",
            "Does the answer say what one of the reference answers says, in any words, and contradict none of it?",
            low="It contradicts the reference, or leaves out its main point.",
            high="It gives every main point of the reference, and nothing against it.",
        )
    ]
)


def rubric_for(written: str, run: Run) -> Rubric:
    """One of the suite's rubrics by name, or else the cell's own words as one dimension."""
    dimension = Dimension(
        "rubric", written, low="The answer plainly breaks this.", high="The answer meets this in full."
    )
    return run.suite.policy.rubrics.get(written) or Rubric([dimension])


class ModelJudge(NamedTuple):
    """The grader that asks the user's model."""

    connection: Connection
    call_options: CallOptions = CallOptions()
    max_reply_tokens: int = 0

    async def grade(self, run: Run, ports: Ports) -> Run:
        questions = open_questions(run)
        if not questions:
            ports.announce("warning: no case has a rubric or a long reference, so the judge was not called.")
            return run
        ports.announce(f"Judging: {call_plan(len(questions), len(questions), self.connection.endpoint)}")
        client = ports.client(self.connection, self.call_options)

        judging = Judging(client, self.max_reply_tokens)

        async def judge(position: int) -> Verdict:
            return await _judge(position, questions[position], run, judging, ports.read_file)

        work = map_bounded(judge, range(len(questions)), client.concurrency, "Judging", ports.report)
        try:
            verdicts = await ports.wait(work)
        except InputError as error:
            raise JudgeStopped(error, run) from None
        judged = with_decided(run, questions, verdicts)
        return replace(judged, judge_spending=client.spending, warnings=[*run.warnings, *client.sender.warnings])


async def _judge(position: int, question: OpenQuestion, run: Run, judging: Judging, read_file: FileReader) -> Verdict:
    criterion, answer, old = question.criterion, question.attempt.trace.answer, question.verdict
    material: dict[str, Any] = {"question": question.case.question, "answer": answer.text or answer.label or ""}
    if criterion.references:
        rubric, material["reference_answers"] = _AGREES_WITH_REFERENCE, criterion.references
    else:
        rubric = rubric_for(criterion.rubric, run)
        material |= _context_of(question, run)
    passed, client = None, judging.client
    scores: dict[str, int] = {}
    try:
        images = images_of(answer, read_file)
        scores, reasons = await judging.ask(_instructions(rubric), material, images, partial(_read_scores, rubric))
        passed = (min(scores.values()) >= rubric.pass_mark) != criterion.negated
        reason = " ".join(f"{name} {scores[name]} of {rubric.scale[1]}: {reasons[name]}" for name in scores)
        reason += f" (Pass mark: {rubric.pass_mark} on each.)"
    except (Outage, UnusableReply) as fault:
        reason = f"The judge did not decide: {fault}."
        client.sender.retrier.note(position, fault if isinstance(fault, Outage) else None)
    verdict = replace(old, reason=reason, judge=client.connection.model, scores=scores)
    if old.decided_by:  # A person's decision stands; the judge's is kept beside it, to measure their agreement.
        return replace(verdict, overruled=status_of(passed))
    return replace(verdict, status=status_of(passed))


def _context_of(question: OpenQuestion, run: Run) -> dict[str, Any]:
    """What the assistant had seen and done, as far as that was recorded."""
    trace = question.attempt.trace
    context = {
        "history": as_messages(trace.earlier_turns or question.case.history),
        "passages": [passage.text for passage in passages_in(replace(trace, tools=None), run.documents) or []],
        "tool_calls": [described(call) for call in calls_in(trace) or []],
    }
    return {name: items for name, items in context.items() if items}


def _instructions(rubric: Rubric) -> str:
    low, high = rubric.scale
    dimensions = [
        f"{item.name}: {item.question}\n  Example of {low}: {item.low}\n  Example of {high}: {item.high}"
        for item in rubric.dimensions
    ]
    form = ", ".join(f'{json.dumps(item.name)}: {{"reasoning": "…", "score": N}}' for item in rubric.dimensions)
    return "\n\n".join(
        [
            f"You judge one answer. Score each dimension with a whole number from {low} to {high}.",
            *dimensions,
            f"Write your reasoning first, and only then the score. Reply with this JSON object alone: {{{form}}}",
        ]
    )


def _read_scores(rubric: Rubric, reply: dict[str, Any]) -> tuple[dict[str, int], dict[str, str]]:
    """Each dimension's score, and its reasoning."""
    # With one dimension, a judge often leaves out its name.
    unnamed = reply if len(rubric.dimensions) == 1 else None
    judgments = {item.name: reply.get(item.name, unnamed) for item in rubric.dimensions}
    reasons = {name: reasoning_in(judgment) for name, judgment in judgments.items()}
    return {name: _score(judgment, rubric) for name, judgment in judgments.items()}, reasons


def _score(judgment: Any, rubric: Rubric) -> int:
    score = judgment.get("score")
    if isinstance(score, str) and re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", score.strip()):
        score = Decimal(score)
    is_number = type(score) is int or (isinstance(score, Decimal) and score.is_finite())
    if not is_number or not rubric.scale[0] <= score <= rubric.scale[1] or score != int(score):
        raise UnusableReply(f"the score is not a whole number from {rubric.scale[0]} to {rubric.scale[1]}")
    return int(score)
