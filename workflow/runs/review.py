"""A person's decisions on answers. Applying them makes a new run that records who decided."""

from hashlib import sha256
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from workflow.evaluation.evaluator import ASSISTANT, SERVICE
from workflow.evaluation.verdict import Verdict
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_verdicts
from workflow.suite.model import canonical_json


class Review(Struct, frozen=True, omit_defaults=True):
    """One decision by a person."""

    verdict: Literal["pass", "fail"]
    by: str
    note: str = ""
    # One check by name; empty for the answer as a whole.
    check: str = ""


def answer_key(case: CaseResult, attempt: Attempt) -> str:
    """Reviews are filed under the question, its checks and the answer, so none outlives what was reviewed."""
    return f"{case.id}:{sha256(canonical_json((case.question, case.expected, attempt.trace.answer))).hexdigest()[:32]}"


def can_overrule(verdict: Verdict) -> bool:
    """An effect in the ledger, an assistant that broke and an outage are facts, not matters of judgment."""
    return verdict.check not in (ASSISTANT, SERVICE) and verdict.tally != "unauthorized_effects"


def keys_in_force(run: Run, reviews: dict[str, list[Review]]) -> dict[str, str]:
    """For each decided answer's key, the key that its decisions are filed under. They follow it to another row."""
    named = {key.rpartition(":")[0] for key in reviews}
    present = {answer_key(case, attempt) for case in run.cases if case.id in named for attempt in case.attempts}
    moved = {_content_of(key): key for key in reviews if key not in present}
    if moved:  # Only then is it worth hashing every answer.
        present = {answer_key(case, attempt) for case in run.cases for attempt in case.attempts}
    keys = {}
    for key in present:
        if filed := (key if key in reviews else moved.get(_content_of(key))):
            keys[key] = filed
    return keys


def _content_of(key: str) -> str:
    return key.rpartition(":")[2]


def apply_reviews(run: Run, reviews: dict[str, list[Review]]) -> Run:
    """A new run with the decisions that are filed under its answers, or the same run if there are none."""
    keys = keys_in_force(run, reviews)
    reviewed = {key.rpartition(":")[0] for key in keys}
    if not reviewed:
        return run

    def revise(case: CaseResult, attempt: Attempt) -> list[Verdict]:
        verdicts = attempt.checks
        if case.id in reviewed and (filed := keys.get(answer_key(case, attempt))):
            for review in reviews[filed]:
                verdicts = _reviewed(verdicts, review)
        return verdicts

    return with_verdicts(run, revise)


def _reviewed(verdicts: list[Verdict], review: Review) -> list[Verdict]:
    targets, revised = _targets(verdicts, review), []
    for verdict in verdicts:
        if verdict in targets:
            said = verdict.overruled or verdict.status
            verdict = replace(verdict, status=review.verdict, decided_by=review.by, note=review.note, overruled=said)
        revised.append(verdict)
    return revised


def _targets(verdicts: list[Verdict], review: Review) -> list[Verdict]:
    open_to_review = [verdict for verdict in verdicts if can_overrule(verdict)]
    if review.check:
        return [verdict for verdict in open_to_review if verdict.check == review.check]
    if review.verdict == "pass":
        return open_to_review
    # Failing an answer falls on the checks that were in doubt, or else on its first.
    in_doubt = [verdict for verdict in open_to_review if verdict.status != "pass" or verdict.judge or verdict.grader]
    return in_doubt or open_to_review[:1]
