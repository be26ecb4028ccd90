"""An answer that claims nothing beyond its passages. Words cannot decide that, so it waits for a grader."""

from workflow.assistant.passages import passages_in
from workflow.checks.check import Check, Decision
from workflow.checks.readers import FLAG
from workflow.checks.submission import Submission

NO_PASSAGES = "No passages were recorded, so there is nothing to hold the answer against."


def _awaits_grader(submission: Submission, is_wanted: bool) -> Decision:
    if submission.trace.retrieve is None and passages_in(submission.trace, {}) is None:
        return Decision(None, NO_PASSAGES)
    return Decision(None, "Words cannot tell whether the passages support it, so it takes a grader of meaning.")


GROUNDED = Check(
    column="grounded",
    reader=FLAG,
    label="Grounded: every claim is in the passages",
    tally="wrong_claims",
    decide=_awaits_grader,
)
