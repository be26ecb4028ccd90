"""The checks that words cannot decide, and that wait for a grader or a person: `rubric` and `grounded`."""

from workflow.checks.check import FLAG, PROSE, Check, Criterion
from workflow.checks.submission import Submission
from workflow.matching.decision import Decision
from workflow.presentation.phrases import shorten
from workflow.trace.passages import passages_in


def awaits_judge(submission: Submission, rubric: str) -> Decision:
    """Always undecided."""
    return Decision(None, f"The rubric “{shorten(rubric)}” takes a judge or a person.")


RUBRIC = Check(
    column="rubric",
    reader=PROSE,
    label="Rubric",
    help="A rubric's name, or what a judge should look for",
    decide=awaits_judge,
    criterion=Criterion,
)


AWAITS_GRADER = "Words cannot tell whether the passages support it, so it takes a judge or a person."
NO_PASSAGES = "No passages were recorded, so there is nothing to hold the answer against."


def _awaits_grader(submission: Submission, is_wanted: bool) -> Decision:
    if submission.trace.retrieve is None and passages_in(submission.trace, {}) is None:
        return Decision(None, NO_PASSAGES)
    return Decision(None, AWAITS_GRADER)


GROUNDED = Check(
    column="grounded",
    reader=FLAG,
    label="Grounded: every claim is in the passages",
    tally="wrong_claims",
    decide=_awaits_grader,
    criterion=lambda is_wanted: Criterion(),
)
