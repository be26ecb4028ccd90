"""What people are told about a run's meaning and its estimate, in the page, the terminal and the brief."""

from workflow.checks.grounded import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.meaning.records import LOCAL, MODEL
from workflow.presentation.phrases import count, percent
from workflow.runs.run import Run

MEASURES = {
    "covered": "of the references is in the answers",
    "supported": "of the answers is in the passages",
    "reachable": "of the references is in the passages",
}
# From docs/benchmarks.md, which has the method.
_LOCAL_ERRORS = (
    "The local grader errs: on model-labelled helpdesk answers it passed 5% of the wrong ones and failed 6% of the "
    "right ones. On long references it failed 23% of the right ones, and on code 43%."
)
_GROUNDED_ERRORS = "For grounded, it passed 12% of the ungrounded answers and failed 11% of the grounded."
_MODEL_ERRORS = "How often this model errs as a grader has not been measured."


def measures_line(run: Run) -> str:
    """The means that the run has, and who worked them out."""
    if run.meaning is None:
        return ""
    known = [f"{name} {percent(share)}" for name in MEASURES if (share := getattr(run.meaning, name)) is not None]
    return f"Meaning, by {grader_name(run)}: {', '.join(known) or 'nothing to measure'}."


def grader_name(run: Run) -> str:
    """For people."""
    if run.meaning and run.meaning.grader == LOCAL:
        return "the local model"
    return run.meaning.model if run.meaning and run.meaning.grader == MODEL else "words alone"


def awaiting_grader(run: Run) -> int:
    """How many cases are ungraded on a check that a grader of meaning has not tried yet."""
    waiting = 0
    for case in run.cases:
        if case.outcome == "ungraded":
            untried = {own.check for own in case.checks if own.status == "ungraded" and not own.grader}
            waiting += REFERENCE.column in untried or (GROUNDED.column in untried and case.meaning is not None)
    return waiting


def error_notes(run: Run) -> list[str]:
    """How far to trust the verdicts that a grader of meaning gave."""
    if run.meaning and run.meaning.grader == MODEL:
        return [_MODEL_ERRORS]
    if not (run.meaning and run.meaning.grader == LOCAL):
        return []
    has_grounded = any(GROUNDED.of(case.expected) for case in run.cases)
    return [_LOCAL_ERRORS, _GROUNDED_ERRORS] if has_grounded else [_LOCAL_ERRORS]


def estimate_line(run: Run) -> str:
    """The corrected score, if a sample was reviewed."""
    if not (found := run.estimate):
        return ""
    return (
        f"Estimate: a person would pass {percent(found.rate)} of these cases (95% interval {percent(found.low)} to "
        f"{percent(found.high)}), going by a random sample of {count(found.reviewed, 'review')}."
    )
