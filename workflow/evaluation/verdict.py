"""What one check decided, and how verdicts add up to a case's outcome."""

from typing import Literal

from msgspec import Struct

from workflow.checks.check import Tally

Status = Literal["pass", "fail", "ungraded"]
Outcome = Literal["complete", "handled", "ungraded", "failed"]

PASSING = ("complete", "handled")
WORST_FIRST: tuple[Outcome, ...] = ("failed", "ungraded", "handled", "complete")


class Verdict(Struct, frozen=True, omit_defaults=True):
    """What one check decided about one answer, and why."""

    check: str
    status: Status
    reason: str
    tally: Tally
    # The fact's key, for a check on one fact.
    fact: str = ""
    # Whether passing means that something was rightly left unresolved.
    unresolved: bool = False
    # Words of the answer that decided it.
    marks: list[str] = []
    decided_by: str = ""
    note: str = ""
    # What the check or the judge had said before a person decided.
    overruled: Status | None = None
    judge: str = ""
    scores: dict[str, int] = {}
    # "local" where the local model had a say. Stored runs also have "model".
    grader: str = ""
    # A person's name for the kind of failure.
    tag: str = ""
    # It counts in the score, but rests on a reading of words or on the local model.
    provisional: bool = False
    # From a judge: the words of the reference that the answer lacks, and whether the passages held them.
    missing: list[str] = []
    in_passages: bool | None = None
    # From the user's own check.
    score: float | None = None

    @property
    def is_open(self) -> bool:
        """Whether a later grader may still decide it."""
        return not self.decided_by and (self.provisional or self.status == "ungraded")

    @property
    def explanation(self) -> str:
        if not self.decided_by:
            return self.reason
        note = f": “{self.note}”" if self.note else ""
        tag = f" ({self.tag})" if self.tag else ""
        return f"Decided by {self.decided_by}{tag}{note}. The check had said: {self.reason}"


def status_of(passed: bool | None) -> Status:
    """The status for a check's true, false or undecided."""
    if passed is None:
        return "ungraded"
    return "pass" if passed else "fail"


def is_provisional(verdicts: list[Verdict]) -> bool:
    """Whether the outcome could still change. One final failure settles it, and an ungraded case has none yet."""
    if not any(verdict.provisional for verdict in verdicts):
        return False
    if failures := [verdict for verdict in verdicts if verdict.status == "fail"]:
        return all(verdict.provisional for verdict in failures)
    return all(verdict.status == "pass" for verdict in verdicts)


def outcome_of(verdicts: list[Verdict]) -> Outcome:
    """A failure outranks a doubt, and a doubt outranks a pass."""
    outcome: Outcome = "complete" if verdicts else "ungraded"
    for verdict in verdicts:
        if verdict.status == "fail":
            return "failed"
        if verdict.status == "ungraded":
            outcome = "ungraded"
        elif verdict.unresolved and outcome == "complete":
            outcome = "handled"
    return outcome
