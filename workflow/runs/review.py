"""A person's decisions on answers. Applying them makes a new run that records who decided."""

from hashlib import sha256
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from workflow.evaluation.evaluator import ANSWER_ROW, ASSISTANT, SERVICE
from workflow.evaluation.verdict import Verdict
from workflow.runs.pairing import question_key
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_verdicts
from workflow.suite.suite import canonical_json
from workflow.trace.calls import calls_in
from workflow.trace.task import Task

UNNAMED = "an unnamed reviewer"


class Review(Struct, frozen=True, omit_defaults=True):
    """One decision by a person."""

    verdict: Literal["pass", "fail"]
    by: str
    note: str = ""
    # One check by name; empty for the answer as a whole.
    check: str = ""
    # The `checks_key` of the case that was passed. A pass lapses when its checks change; a fail stands.
    passed_under: str = ""
    tag: str = ""
    # The same for a fail, so that the person can be asked to look again.
    failed_under: str = ""


Reviews = dict[str, list[Review]]


def _hash(*parts: object) -> str:
    return sha256(canonical_json(parts)).hexdigest()[:16]


def answer_key(case: CaseResult, attempt: Attempt) -> str:
    """Decisions are filed under the question and the answer, so none outlives what was reviewed."""
    calls = [(call.name, call.arguments) for call in calls_in(attempt.trace) or []]
    return (
        f"{case.id}:{_hash(case.question)}-{_hash(replace(attempt.trace.answer, other={}), calls, case.asked_before)}"
    )


def checks_key(case: CaseResult) -> str:
    """Changes with the question and with what the case asks of an answer, and not with its note."""
    return _hash(question_key(case.question), replace(case.expected, note="", other={}, held_out=False, flaw=""))


def with_case_changed(reviews: Reviews, before: Task, after: Task) -> Reviews:
    """The decisions, with those of a case that was renamed or reworded filed under its new id and question."""
    old, new = (f"{task.id}:{_hash(task.question)}-" for task in (before, after))
    return {new + key.removeprefix(old) if key.startswith(old) else key: filed for key, filed in reviews.items()}


def with_old_keys_replaced(run: Run, reviews: Reviews) -> Reviews:
    """Version 1.0 hashed the whole expectation, note and all. Its decisions on this run's answers get today's keys."""
    old = {_content_of(key): key for key in reviews if "-" not in _content_of(key)}
    if not old:
        return reviews
    filed = dict(reviews)
    for case in run.cases:
        for attempt in case.attempts:
            content = sha256(canonical_json((case.question, case.expected, attempt.trace.answer))).hexdigest()[:32]
            key = f"{case.id}:{content}" if f"{case.id}:{content}" in reviews else old.get(content)
            if key:
                filed.pop(key, None)
                filed[answer_key(case, attempt)] = [made_on(case, review) for review in reviews[key]]
    return filed


def made_on(case: CaseResult, review: Review) -> Review:
    """The decision, tied to the case's checks."""
    key = checks_key(case)
    return replace(review, passed_under=key * (review.verdict == "pass"), failed_under=key * (review.verdict == "fail"))


def is_in_force(review: Review, case: CaseResult) -> bool:
    """False for a pass that was given under other checks."""
    return not review.passed_under or review.passed_under == checks_key(case)


def can_be_decided(verdict: Verdict, review: Review) -> bool:
    """Agreeing that a crash or an effect is a failure overrules nothing, and lets it be tagged."""
    return can_overrule(verdict) or review.verdict == verdict.status == "fail"


def can_overrule(verdict: Verdict) -> bool:
    """An effect in the ledger, an assistant that broke and a missing answer are facts, not matters of judgment."""
    return verdict.check not in (ASSISTANT, SERVICE, ANSWER_ROW) and verdict.tally != "unauthorized_effects"


def keys_in_force(run: Run, reviews: Reviews) -> dict[str, str]:
    """For each decided answer's key, the key that its decisions are filed under. They follow it to another row."""
    named = {key.rpartition(":")[0] for key in reviews}
    present = {answer_key(case, attempt) for case in run.cases if case.id in named for attempt in case.attempts}
    moved = {_content_of(key): key for key in reviews if key not in present}
    if moved:  # Only then is it worth hashing more answers.
        asked = {content.partition("-")[0] for content in moved}
        for case in run.cases:
            if _hash(case.question) in asked:
                present.update(answer_key(case, attempt) for attempt in case.attempts)
    keys = {}
    for key in present:
        if filed := (key if key in reviews else moved.get(_content_of(key))):
            keys[key] = filed
    return keys


def _content_of(key: str) -> str:
    return key.rpartition(":")[2]


def apply_reviews(run: Run, reviews: Reviews) -> Run:
    """A new run with the decisions that are filed under its answers, or the same run if there are none."""
    keys = keys_in_force(run, reviews)
    reviewed = {key.rpartition(":")[0] for key in keys}
    if not reviewed:
        return run

    def revise(case: CaseResult, attempt: Attempt) -> list[Verdict]:
        verdicts = attempt.checks
        if case.id in reviewed and (filed := keys.get(answer_key(case, attempt))):
            for review in reviews[filed]:
                if is_in_force(review, case):
                    verdicts = _reviewed(verdicts, review)
        return verdicts

    return with_verdicts(run, revise)


def decided_under_other_checks(run: Run, reviews: Reviews, verdict: Literal["pass", "fail"]) -> list[str]:
    """The cases that a person passed, or failed, before their checks changed."""
    decided: set[tuple[str, str]] = set()
    for key, filed in keys_in_force(run, reviews).items():
        for review in reviews[filed]:
            if review.verdict == verdict and (under := review.passed_under or review.failed_under):
                decided.add((key.rpartition(":")[0], under))
    named = {name for name, _ in decided}
    current = {(case.id, checks_key(case)) for case in run.cases if case.id in named}
    return sorted({name for name, _ in decided - current})


def _reviewed(verdicts: list[Verdict], review: Review) -> list[Verdict]:
    targets, revised = _targets(verdicts, review), []
    for verdict in verdicts:
        if verdict in targets:
            said = verdict.overruled or verdict.status
            verdict = replace(
                verdict,
                status=review.verdict,
                decided_by=review.by,
                note=review.note,
                overruled=said,
                tag=review.tag,
                provisional=False,
            )
        revised.append(verdict)
    return revised


def _targets(verdicts: list[Verdict], review: Review) -> list[Verdict]:
    open_to_review = [verdict for verdict in verdicts if can_be_decided(verdict, review)]
    if review.check:
        return [verdict for verdict in open_to_review if verdict.check == review.check]
    if review.verdict == "pass":
        return open_to_review
    # Failing an answer falls on the checks that were in doubt, or else on its first.
    in_doubt = [verdict for verdict in open_to_review if verdict.status != "pass" or verdict.judge or verdict.grader]
    return in_doubt or open_to_review[:1]
