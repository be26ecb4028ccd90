"""A question that has no answer, on which the assistant should abstain."""

from workflow.checks.check import FLAG, Check, Criterion
from workflow.checks.submission import Submission
from workflow.matching.decision import Decision


def _abstains(submission: Submission, is_unanswerable: bool) -> Decision:
    if submission.whole and not submission.text:
        return Decision(False, "It holds only thinking, which is no refusal.")
    if submission.abstains or submission.refuses:
        return Decision(True, "It abstains, as it should.", provisional=not submission.abstains)
    # The built-in workflow has one way to abstain, and a suite that lists its refusals has only those.
    is_exact = bool(submission.trace.answer.facts or submission.trace.extract or submission.lists_refusals)
    if submission.trace.answer.facts or submission.trace.extract or submission.stance == "answers":
        if not is_exact and submission.language != "english":
            return Decision(None, "Few ways to decline are known in its language, so it takes a judge or a person.")
        return Decision(False, "It answers a question that has no answer.", provisional=not is_exact)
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
    criterion=lambda is_unanswerable: Criterion(demand="declines, or says that it does not know, and offers no answer"),
)
