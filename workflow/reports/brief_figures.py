"""The charts and the real answers in the brief."""

from collections import Counter

from workflow.analysis.diagnosis.causes import stage_at_fault
from workflow.presentation.phrases import shorten
from workflow.reports.document import Bar, Chart, Example
from workflow.reports.findings import finding_of
from workflow.reports.wording import answer_of, expected_of
from workflow.runs.breakdowns import cases_by_group
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Run
from workflow.trace.trace import STAGES

_EXAMPLES, _GROUPS = 3, 6


def charts(run: Run) -> list[Chart]:
    """The failures by stage, and by group if the cases have any."""
    failed = {
        name: (sum(case.outcome == "failed" for case in members), len(members))
        for name, members in cases_by_group(run.cases).items()
    }
    worst = sorted(failed.items(), key=lambda item: (-item[1][0] / item[1][1], -item[1][1]))
    bars = [
        Bar(shorten(name, 24), wrong / cases, f"{wrong:,} of {cases:,}") for name, (wrong, cases) in worst[:_GROUPS]
    ]
    title = "Failures by group" + (f" (the worst {_GROUPS} of {len(worst):,})" if len(worst) > _GROUPS else "")
    return [_by_stage(run), *([Chart(title, bars)] if bars else [])]


def _by_stage(run: Run) -> Chart:
    """Where the failures come from or, if no stage is known, how the cases came out."""
    stages = Counter(stage_at_fault(run, case) for case in run.cases if case.outcome == "failed")
    totals = run.totals
    if any(stages):
        named = [stage for stage in (*STAGES, "") if stages[stage]]
        bars = [
            Bar(group.title() or "No stage shown", stages[group] / totals.failed, f"{stages[group]:,}")
            for group in named
        ]
        return Chart("Failures by stage", bars)
    outcomes = {"Passed": totals.passed, "Failed": totals.failed, "Ungraded": totals.ungraded}
    return Chart("Cases", [Bar(name, cases / totals.cases, f"{cases:,}") for name, cases in outcomes.items() if cases])


def examples(run: Run, baseline: Run | None = None) -> list[Example]:
    """The first failure of each stage, with what broke before the rest, and one pass. None is picked by its looks."""
    broken = {new.id for old, new in pair_cases(baseline, run).pairs if old.passed} if baseline else set()
    failed = sorted((case for case in run.cases if case.outcome == "failed"), key=lambda case: case.id not in broken)
    firsts: dict[str, CaseResult] = {}
    for case in failed:
        firsts.setdefault(stage_at_fault(run, case), case)
    passed = [case for case in run.cases if case.passed and answer_of(case)]
    ungraded = [case for case in run.cases if case.outcome == "ungraded" and answer_of(case)]
    wrong = list({case.id: case for case in [*firsts.values(), *failed[:_EXAMPLES], *ungraded[:_EXAMPLES]]}.values())
    return [_example(run, case) for case in [*wrong[: _EXAMPLES - bool(passed)], *passed[:_EXAMPLES]][:_EXAMPLES]]


def _example(run: Run, case: CaseResult) -> Example:
    verdict = "Passed."
    if finding := finding_of(run, case):
        expected = shorten("; ".join(expected_of(case)), 120)
        verdict = f"{case.outcome.title()}: {shorten(finding.why, 200)}"
        verdict += f" Expected: {expected}" if expected not in verdict else ""
    return Example(f"{case.id}: {shorten(case.question, 140)}", shorten(answer_of(case), 240), verdict)
