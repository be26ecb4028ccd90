"""A question that has no answer, on which the assistant should abstain."""

from workflow.checks.check import FLAG, Check
from workflow.checks.submission import Submission
from workflow.matching.decision import Decision


def _abstains(submission: Submission, is_unanswerable: bool) -> Decision:
    if submission.whole and not submission.text:
        return Decision(False, "It holds only thinking, which is no refusal.")
    if submission.abstains or submission.refuses:
        return Decision(True, "It abstains, as it should.")
    if submission.trace.answer.facts or submission.stance == "answers":
        return Decision(False, "It answers a question that has no answer.")
    if submission.lists_refusals:
        return Decision(False, "It may be a refusal, but this wording is not listed in the suite's `refusals`.")
    return Decision(None, "It declines, and goes on to say more. Words cannot tell whether that is an answer.")


UNANSWERABLE = Check(
    column="unanswerable",
    reader=FLAG,
    label="Unanswerable: the assistant should abstain",
    is_common=True,
    tally="wrong_claims",
    decide=_abstains,
    leaves_unresolved=True,
)
