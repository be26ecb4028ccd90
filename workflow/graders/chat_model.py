"""The grader that has the user's model go through the points and the claims, in any language."""

from functools import partial
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace

from workflow.candidates.call_options import CallOptions
from workflow.candidates.ports import Ports
from workflow.checks.judged import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.graders.grader import JudgeStopped
from workflow.graders.requests import Judging
from workflow.graders.verdicts import is_decided_by_words, on_claims, on_points, settled
from workflow.graders.words import NOTHING_TO_GRADE, grading_input, with_means
from workflow.matching.claims.by_words import GradingInput, Reading, meaning_of, read, weighted
from workflow.matching.claims.overlap import Pool
from workflow.matching.claims.records import MODEL, ClaimStatus, Meaning, PointStatus
from workflow.matching.decision import Decision
from workflow.models.chat.client import UnusableReply
from workflow.models.chat.connection import Connection
from workflow.presentation.phrases import call_plan
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_attempts
from workflow.runtime.concurrency import map_bounded
from workflow.runtime.retries import Outage
from workflow.trace.task import as_messages
from workflow.validation.errors import InputError

_INSTRUCTIONS = """You compare an answer with a reference and with passages. Go by meaning, not by wording, and use \
no knowledge of your own.

For each of `points`, in order, give its `status` in the answer: stated, contradicted, missing or unsure. `evidence` \
is the sentence of the answer that decides it, quoted exactly, or null. If there are passages, `reachable` says \
whether they hold the point.

For each of `claims`, in order, give its `status` in the passages: supported, contradicted, unsupported or unsure. \
`evidence` is the sentence of a passage that decides it, quoted exactly, or null.

Reply with this JSON object alone: {"points": [{"evidence": "…", "status": "…", "reachable": true}], \
"claims": [{"evidence": "…", "status": "…"}]}"""
_CREDIT = {"stated": 1.0, "supported": 1.0, "contradicted": 0.0, "missing": 0.0, "unsupported": 0.0}


class ModelGrader(NamedTuple):
    """One call for each answer."""

    connection: Connection
    call_options: CallOptions = CallOptions()
    max_reply_tokens: int = 0

    async def grade(self, run: Run, ports: Ports) -> Run:
        waiting = []
        for case in run.cases:
            for attempt in case.attempts:
                if material := grading_input(run, case, attempt):
                    waiting.append((case, attempt, material))
        if not waiting:
            ports.announce(NOTHING_TO_GRADE)
            return run
        ports.announce(f"Grading by meaning: {call_plan(len(waiting), len(waiting), self.connection.endpoint)}")
        client = ports.client(self.connection, self.call_options)
        judging, graded = Judging(client, self.max_reply_tokens), {}

        async def grade(position: int) -> None:
            case, attempt, material = waiting[position]
            graded[case.id, attempt.trace.trial] = await _graded(position, case, attempt, material, judging)

        try:
            work = map_bounded(grade, range(len(waiting)), client.concurrency, "Grading by meaning", ports.report)
            await ports.wait(work)
        except InputError as error:
            raise JudgeStopped(error, run) from None
        revised = with_attempts(run, lambda case, old: graded.get((case.id, old.trace.trial), old))
        revised = replace(revised, judge_spending=client.spending, warnings=[*run.warnings, *client.sender.warnings])
        return with_means(revised, MODEL, self.connection.model)


async def _graded(
    position: int, case: CaseResult, attempt: Attempt, material: GradingInput, judging: Judging
) -> Attempt:
    reading = read(material)
    meaning = meaning_of(reading)
    try:
        if meaning.points or meaning.claims:
            meaning = await judging.ask(_INSTRUCTIONS, _shown(case, reading), [], partial(_read_reply, reading))
    except (Outage, UnusableReply) as fault:
        judging.client.sender.retrier.note(position, fault if isinstance(fault, Outage) else None)
        undecided = [verdict.check for verdict in attempt.checks if verdict.status == "ungraded"]
        failed = Decision(None, f"The grader did not decide: {fault}.")
        return settled(attempt, meaning, dict.fromkeys({REFERENCE.column, GROUNDED.column} & {*undecided}, failed))
    decisions = {GROUNDED.column: on_claims(meaning, reading)}
    for verdict in attempt.checks:
        if verdict.check == REFERENCE.column and not is_decided_by_words(verdict, reading):
            passed = _is_stated(meaning)
            # The model saw one reference, so it cannot fail an answer that gives another of them.
            if passed or verdict.status != "pass" or len(material.references) == 1:
                decisions[verdict.check] = on_points(meaning, passed)
    return settled(attempt, replace(meaning, grader=MODEL), decisions)


def _is_stated(meaning: Meaning) -> bool | None:
    statuses = {point.status for point in meaning.points}
    if statuses & {"missing", "contradicted"}:
        return False
    return None if "unsure" in statuses else True


def _shown(case: CaseResult, reading: Reading) -> dict[str, Any]:
    material = reading.material
    shown: dict[str, Any] = {"history": as_messages(case.history), "question": material.question}
    shown["answer"] = material.answer
    shown["passages"] = [text for _, text in material.passages or []]
    shown["points"] = [point.text for point in reading.points]
    shown["claims"] = [claim.text for claim in reading.claims]
    return shown


def _read_reply(reading: Reading, reply: dict[str, Any]) -> Meaning:
    by_words, points, claims = meaning_of(reading), [], []
    for point, said in zip(by_words.points, _items(reply, "points", len(by_words.points), PointStatus), strict=True):
        if point.reachable is not None and isinstance(said.get("reachable"), bool):
            point = replace(point, reachable=said["reachable"], passage=point.passage if said["reachable"] else None)
        if not point.reason:  # An exact disagreement stands.
            point = replace(point, status=said["status"], evidence=_quotation(said, reading.answer) or point.evidence)
        points.append(point)
    for claim, said in zip(by_words.claims, _items(reply, "claims", len(by_words.claims), ClaimStatus), strict=True):
        if not claim.reason:
            claim = replace(claim, status=said["status"], evidence=_quotation(said, reading.passages) or claim.evidence)
        claims.append(claim)
    covered = [_CREDIT.get(point.status, match.share) for point, match in zip(points, reading.points, strict=True)]
    supported = [_CREDIT.get(claim.status, match.share) for claim, match in zip(claims, reading.claims, strict=True)]
    reachable = weighted(reading.sought, [float(bool(point.reachable)) for point in points])
    return Meaning(weighted(reading.points, covered), weighted(reading.claims, supported), reachable, points, claims)


def _items(reply: dict[str, Any], name: str, wanted: int, statuses: Any) -> list[dict[str, Any]]:
    items = reply.get(name) if wanted else []
    if not isinstance(items, list) or len(items) != wanted:
        raise UnusableReply(f"the reply does not have one item for each of the {name}")
    if not all(isinstance(item, dict) and item.get("status") in get_args(statuses) for item in items):
        raise UnusableReply(f"one of the {name} has no known status")
    return items


def _quotation(said: dict[str, Any], pool: Pool | None) -> str | None:
    """The sentence that the model quoted, if it is really there."""
    quoted = said.get("evidence")
    if not (pool and isinstance(quoted, str) and quoted.strip()):
        return None
    return next(
        (sentence.text for sentence in pool.sentences if quoted.strip() in sentence.text or sentence.text in quoted),
        None,
    )
