"""A rubric, which no word check can apply: it waits for a grader or a person."""

from workflow.checks.check import Check, Criterion, Decision
from workflow.checks.readers import PROSE
from workflow.checks.submission import Submission
from workflow.presentation.phrases import shorten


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
