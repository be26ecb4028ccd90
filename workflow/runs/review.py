"""A person's decisions on answers. Applying them makes a new run that records who decided."""

from hashlib import sha256
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from workflow.evaluation.evaluator import ASSISTANT, SERVICE
from workflow.evaluation.verdict import Verdict
from workflow.formats.cells import rows_of
from workflow.formats.columns import ColumnMap
from workflow.formats.fields import Fields
from workflow.formats.reading import read_table
from workflow.formats.sheet import Sheet
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_verdicts
from workflow.suite.model import canonical_json
from workflow.validation.errors import Findings

_FIELDS = Fields("id verdict check note by")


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


def apply_reviews(run: Run, reviews: dict[str, list[Review]]) -> Run:
    """A new run with the decisions that are filed under its answers, or the same run if there are none."""
    reviewed = {key.rpartition(":")[0] for key in reviews}
    if not any(case.id in reviewed for case in run.cases):
        return run

    def revise(case: CaseResult, attempt: Attempt) -> list[Verdict]:
        verdicts = attempt.checks
        if case.id in reviewed:
            for review in reviews.get(answer_key(case, attempt), []):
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
    in_doubt = [verdict for verdict in open_to_review if verdict.status != "pass" or verdict.judge]
    return in_doubt or open_to_review[:1]


def read_reviews(file: str, data: bytes, run: Run, by: str) -> dict[str, list[Review]]:
    """A table of `id` and `verdict`, with `check`, `note` and `by` if wanted."""
    findings = Findings()
    sheet = Sheet(read_table(file, data, _FIELDS, ColumnMap()), _FIELDS, ColumnMap(), findings)
    if not (sheet.require("id") and sheet.require("verdict")):
        findings.raise_problems()
    cases = {case.id: case for case in run.cases}
    reviews: dict[str, list[Review]] = {}
    for cells in rows_of(sheet):
        case, verdict, check = cases.get(cells.identifier()), cells.text("verdict").lower(), cells.text("check")
        names = [item.check for item in case.checks if can_overrule(item)] if case else []
        if not verdict:
            continue
        if case is None:
            cells.problem("id", f"the run has no case “{cells.identifier()}”. Correct the id.")
        elif verdict not in ("pass", "fail"):
            cells.problem("verdict", f"`verdict` (“{verdict}”) is neither pass nor fail. Write one, or leave it empty.")
        elif not names or (check and check not in names):
            cells.problem("check", f"this case has no such check to decide. It has: {', '.join(names) or 'none'}.")
        elif not (cells.text("by") or by):
            cells.problem("by", "nobody is named as having decided. Add a `by` column, or give --by NAME.")
        else:
            review = Review("pass" if verdict == "pass" else "fail", cells.text("by") or by, cells.text("note"), check)
            own = reviews.setdefault(answer_key(case, case.attempts[0]), [])
            if any(earlier.check == check for earlier in own):
                cells.problem("id", f"“{case.id}” is decided twice. Keep one row.")
            own.append(review)
    findings.raise_problems()
    return reviews
