"""Settles rubrics and long references with a model, which makes a new run."""

import json
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec.structs import replace

from workflow.evaluation.assertions import JUDGED
from workflow.evaluation.own_checks import FileReader
from workflow.evaluation.verdict import Verdict, status_of
from workflow.judging.asking import ask_judge, images_of, reasoning_in
from workflow.models.client import Client, NoReply
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_verdicts
from workflow.suite.expectation import Dimension, Rubric
from workflow.supervision.concurrency import map_bounded
from workflow.supervision.progress import Reporter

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


class Question(NamedTuple):
    case: CaseResult
    attempt: Attempt
    position: int
    rubric: Rubric
    negated: bool = False


def rubric_for(written: str, run: Run) -> Rubric:
    """One of the suite's rubrics by name, or else the cell's own words as one dimension."""
    own = Dimension("rubric", written, low="The answer plainly breaks this.", high="The answer meets this in full.")
    return run.suite.policy.rubrics.get(written) or Rubric([own])


def questions_for_judge(run: Run) -> list[Question]:
    questions = []
    for case in run.cases:
        for attempt in case.attempts:
            assertions = iter(item for item in case.expected.assertions if item.type == JUDGED)
            for position, verdict in enumerate(attempt.checks):
                is_open = verdict.judge or (verdict.overruled or verdict.status) == "ungraded"
                if verdict.check == "rubric":
                    questions.append(Question(case, attempt, position, rubric_for(case.expected.rubric, run)))
                elif verdict.check == "reference" and is_open:
                    questions.append(Question(case, attempt, position, _AGREES_WITH_REFERENCE))
                elif verdict.check.endswith(JUDGED) and (assertion := next(assertions, None)):
                    questions.append(
                        Question(case, attempt, position, rubric_for(assertion.value, run), assertion.negated)
                    )
    return questions


async def judge_run(run: Run, client: Client, read_file: FileReader, report: Reporter | None = None) -> Run:
    questions = questions_for_judge(run)
    verdicts = await map_bounded(
        lambda question: _judge(question, client, read_file), questions, client.concurrency, "Judging", report
    )
    judged = {
        (item.case.id, item.attempt.trace.trial, item.position): new
        for item, new in zip(questions, verdicts, strict=True)
    }

    def revise(case: CaseResult, attempt: Attempt) -> list[Verdict]:
        return [
            judged.get((case.id, attempt.trace.trial, position), old) for position, old in enumerate(attempt.checks)
        ]

    return replace(
        with_verdicts(run, revise), judge_spending=client.spending, warnings=[*run.warnings, *client.warnings]
    )


async def _judge(question: Question, client: Client, read_file: FileReader) -> Verdict:
    case, rubric, answer = question.case, question.rubric, question.attempt.trace.answer
    old = question.attempt.checks[question.position]
    material: dict[str, Any] = {"question": case.question, "answer": answer.text or answer.label or ""}
    if old.check == "reference":
        material["reference_answers"] = case.expected.reference
    passed, scores = None, {}
    try:
        reply = await ask_judge(client, _instructions(rubric), material, images_of(answer, read_file))
        judgments = {
            item.name: reply.get(item.name, reply if len(rubric.dimensions) == 1 else None)
            for item in rubric.dimensions
        }
        reasons = {name: reasoning_in(judgment) for name, judgment in judgments.items()}
        scores = {name: _score(judgment, rubric) for name, judgment in judgments.items()}
        passed = (min(scores.values()) >= rubric.pass_mark) != question.negated
        reason = " ".join(f"{name} {scores[name]} of {rubric.scale[1]}: {reasons[name]}" for name in scores)
        reason += f" (Pass mark: {rubric.pass_mark} on each.)"
    except NoReply as fault:
        reason = f"The judge did not decide: {fault}."
    verdict = replace(old, reason=reason, judge=client.connection.model, scores=scores)
    # A person's decision stands; the judge's is kept beside it, to measure their agreement.
    return (
        replace(verdict, overruled=status_of(passed)) if old.decided_by else replace(verdict, status=status_of(passed))
    )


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


def _score(judgment: Any, rubric: Rubric) -> int:
    score = judgment.get("score")
    is_number = type(score) is int or (isinstance(score, Decimal) and score.is_finite())
    if not is_number or not rubric.scale[0] <= score <= rubric.scale[1] or score != int(score):
        raise NoReply(f"the score is not a whole number from {rubric.scale[0]} to {rubric.scale[1]}")
    return int(score)
