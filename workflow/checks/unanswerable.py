"""A question that has no answer, on which the assistant should abstain."""

from workflow.checks.check import Check, Decision
from workflow.checks.readers import FLAG
from workflow.checks.submission import Submission


def _abstains(submission: Submission, is_unanswerable: bool) -> Decision:
    if submission.abstains:
        return Decision(True, "It abstains, as it should.")
    return Decision(False, "It answers a question that has no answer.")


UNANSWERABLE = Check(
    column="unanswerable",
    reader=FLAG,
    label="Unanswerable: the assistant should abstain",
    is_common=True,
    tally="wrong_claims",
    decide=_abstains,
    leaves_unresolved=True,
)
