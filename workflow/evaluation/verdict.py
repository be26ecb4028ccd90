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
    # Set where a grader of meaning decided: "local" or "model".
    grader: str = ""
    # A person's name for the kind of failure.
    tag: str = ""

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
