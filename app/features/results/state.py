"""Which cases the results list, and in what order."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from app.core.state import State
from workflow.reports.wording import teaches_stages
from workflow.runs.breakdowns import cases_by_group
from workflow.runs.run import CaseResult, Run

if TYPE_CHECKING:
    from workflow.reports.findings import Finding

OUTCOMES: dict[str, tuple[str, Callable[[CaseResult], bool]]] = {
    "": ("Any outcome", lambda case: True),
    "flagged": ("Rows to correct", lambda case: case.is_flagged),
    "failed": ("Failed", lambda case: case.outcome == "failed"),
    "ungraded": ("Ungraded", lambda case: case.outcome == "ungraded"),
    "provisional": ("Provisional", lambda case: case.provisional),
    "passed": ("Passed", lambda case: case.passed),
    "handled": ("Handled", lambda case: case.outcome == "handled"),
    "complete": ("Complete", lambda case: case.outcome == "complete"),
    "recovered": ("Not failed, despite a fault", lambda case: case.is_recovered),
}


def findings_in(state: State, run: Run) -> dict[str, "Finding"]:
    """Worked out once for a run, however often it is drawn."""
    from workflow.reports.findings import findings_of

    if state.findings is None or state.findings[0] is not run:
        state.findings = run, findings_of(run)
    return state.findings[1]


def listed(state: State, run: Run) -> list[CaseResult]:
    """The open case stays in the list, even when a change takes it out of the filter."""
    route = state.route
    keeps, search = OUTCOMES.get(route.show, OUTCOMES[""])[1], route.search.casefold()
    cases = [case for case in run.cases if keeps(case) or case.id == route.case]
    if search:
        cases = [case for case in cases if search in _finder(case) or case.id == route.case]
    if route.group:
        members = {case.id for case in cases_by_group(run.cases).get(route.group, [])}
        cases = [case for case in cases if case.id in members or case.id == route.case]
    if route.stage:
        from workflow.analysis.diagnosis.causes import stage_at_fault

        cases = [case for case in cases if stage_at_fault(run, case) == route.stage or case.id == route.case]
    if route.cause:
        named = {name for name, finding in findings_in(state, run).items() if finding.label == route.cause}
        cases = [case for case in cases if case.id in named or case.id == route.case]
    if not teaches_stages(run):  # Here the point is to see what is wrong, so that comes first.
        cases.sort(key=lambda case: (not case.is_flagged, case.outcome != "failed", case.passed, _coverage(case)))
    return cases


def _finder(case: CaseResult) -> str:
    return f"{case.id}\n{case.question}\n{case.trace.answer.text or ''}".casefold()


def _coverage(case: CaseResult) -> float:
    """Of the ungraded, those that look worst come first."""
    meaning = case.meaning if case.outcome == "ungraded" else None
    known = [share for share in (meaning.covered, meaning.supported) if share is not None] if meaning else []
    return known[0] if known else 1.0


def is_unchecked(run: Run) -> bool:
    """Whether it is a log: answers with no check at all, which are there to be read and reviewed."""
    return all(case.expected.flaw and not case.expected.checks_answer for case in run.cases)
