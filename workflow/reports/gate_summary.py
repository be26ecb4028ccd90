"""The gate's result as Markdown, for a pull request or a CI job's summary."""

from workflow.analysis.compare import compare, score_range
from workflow.analysis.diagnosis.causes import stage_at_fault
from workflow.analysis.gate import GateResult
from workflow.presentation.phrases import shorten, some
from workflow.reports.document import Banner, Bullets, Grid, Heading, Part, as_markdown
from workflow.reports.notes import groups_line, latency_line, origin, tags_line
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Run
from workflow.runs.sampling import answer_in_words

_LISTED = 20


def gate_summary(run: Run, baseline: Run | None, result: GateResult) -> str:
    """The verdict, the change from the baseline, and the cases to look at."""
    made = origin(run.made_at, run.commit)
    parts: list[Part] = [
        Banner(result.verdict, result.passed),
        Bullets([*result.reasons, *result.remarks]),
        f"Score: {run.score} ({run.breakdown}). {score_range(run)} {f'Made {made}.' if made else ''}",
        Bullets(list(filter(None, [latency_line(run, baseline), groups_line(run), tags_line(run)]))),
    ]
    broken = []
    if baseline:
        change = compare(baseline, run)
        broken = [new for old, new in pair_cases(baseline, run).pairs if old.passed and not new.passed]
        lines = [f"The baseline passed {baseline.score}. {change.conclusion}", *change.warnings]
        parts += [
            Heading("Change"),
            Bullets([*lines, f"Fixed: {some(change.fixed, _LISTED)}."] if change.fixed else lines),
        ]
    names = {case.id for case in broken}
    others = [case for case in run.cases if not case.passed and case.id not in names]
    parts += [*_cases("Broken", run, broken), *_cases("Also not passed" if broken else "Not passed", run, others)]
    return as_markdown(f"Stagecheck: {run.suite.name}", parts)


def _cases(title: str, run: Run, cases: list[CaseResult]) -> list[Part]:
    if not cases:
        return []
    rows = [["Case", "Question", "Answer", "Why", "Stage"]]
    for case in cases[:_LISTED]:
        said, why = shorten(answer_in_words(case), 160), shorten(case.objections, 240)
        rows.append([shorten(case.id), shorten(case.question, 120), said, why, stage_at_fault(run, case)])
    more = [f"… and {len(cases) - _LISTED:,} more."] if len(cases) > _LISTED else []
    return [Heading(title), Grid(rows), *more]
