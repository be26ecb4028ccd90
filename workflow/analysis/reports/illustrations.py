"""The charts and the real answers in the brief."""

from collections import Counter

from workflow.analysis.causes import stage_at_fault
from workflow.analysis.reports.document import Bar, Chart, Example
from workflow.assistant.trace import STAGES
from workflow.presentation.phrases import shorten
from workflow.runs.run import CaseResult, Run
from workflow.runs.sample_table import answer_in_words

_EXAMPLES = 3


def charts(run: Run) -> list[Chart]:
    """Where the failures come from or, if no stage is known, how the cases came out."""
    stages = Counter(stage_at_fault(run, case) for case in run.cases if case.outcome == "failed")
    totals = run.totals
    if any(stages):
        named = [stage for stage in (*STAGES, "") if stages[stage]]
        bars = [Bar(own.title() or "No stage shown", stages[own] / totals.failed, f"{stages[own]:,}") for own in named]
        return [Chart("Failures by stage", bars)]
    outcomes = {"Passed": totals.passed, "Failed": totals.failed, "Ungraded": totals.ungraded}
    return [
        Chart("Cases", [Bar(name, cases / totals.cases, f"{cases:,}") for name, cases in outcomes.items() if cases])
    ]


def examples(run: Run) -> list[Example]:
    """The first failure of each stage, and one pass. They are taken in the suite's order, and not picked."""
    failed = [case for case in run.cases if case.outcome == "failed"]
    firsts: dict[str, CaseResult] = {}
    for case in failed:
        firsts.setdefault(stage_at_fault(run, case), case)
    passed = [case for case in run.cases if case.passed and answer_in_words(case)]
    ungraded = [case for case in run.cases if case.outcome == "ungraded" and answer_in_words(case)]
    wrong = list({case.id: case for case in [*firsts.values(), *failed[:_EXAMPLES], *ungraded[:_EXAMPLES]]}.values())
    return list(map(_example, [*wrong[: _EXAMPLES - bool(passed)], *passed[:_EXAMPLES]][:_EXAMPLES]))


def _example(case: CaseResult) -> Example:
    verdict = "Passed." if case.passed else f"{case.outcome.title()}: {shorten(case.objections, 200)}"
    return Example(f"{case.id}: {shorten(case.question, 140)}", shorten(answer_in_words(case), 240), verdict)
