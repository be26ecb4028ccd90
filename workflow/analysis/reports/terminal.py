"""A run as lines of plain text."""

from collections.abc import Iterator, Sequence

from workflow.analysis.compare import score_range
from workflow.analysis.confusion import confusion
from workflow.analysis.reports.caveats import model_notes, scope_notes
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.evaluation.counts import MEANINGS
from workflow.presentation.phrases import amount, count, percent, shorten, some
from workflow.runs.run import CaseResult, Run

_LISTED = 30


def case_line(case: CaseResult) -> str:
    return f"{'FAIL' if case.outcome == 'failed' else 'UNGRADED'} {case.id}: {case.objections}"


def blocked_lines(run: Run) -> list[str]:
    return [
        f"BLOCKED {case.id}: {what}"
        for case in run.cases
        for item in case.attempts
        for what in item.trace.answer.blocked
    ]


def columns(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[shorten(str(cell), 90) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]


def cost_line(run: Run) -> str:
    cost = run.cost
    effort = "unknown" if cost.human_s is None else f"{amount(cost.human_s, 's')} ({cost.effort})"
    return (
        f"Variable cost: {amount(cost.variable_cents, 'cents') if cost.variable_cents is not None else 'unknown'}; "
        f"human effort: {effort}"
    )


def summary(run: Run) -> Iterator[str]:
    totals = run.totals
    yield f"{run.suite.name} · {run.description}"
    yield ""
    unpassed = [case for case in run.cases if not case.passed]
    yield from map(case_line, unpassed[:_LISTED])
    if len(unpassed) > _LISTED:
        yield f"… and {len(unpassed) - _LISTED:,} more; --csv FILE lists them all."
    blocked = blocked_lines(run)
    yield from blocked[:_LISTED]
    if recovered := [case.id for case in run.cases if case.is_recovered]:
        yield f"Not failed, despite a missed source or a tool failure: {some(recovered)}"
    if unpassed or blocked or recovered:
        yield ""
    if matrix := confusion(run):
        yield from columns(
            [["expected ↓ given →", *matrix.given], *([label, *row] for label, row in matrix.rows.items())]
        )
        yield ""
    yield f"Score: {run.score} ({run.breakdown})"
    yield score_range(run)
    yield " · ".join(f"{label} {amount(getattr(totals, name))}" for name, (label, _, _) in MEANINGS.items())
    if trials := run.trials:
        flips = (
            f"; {count(len(trials.flipping), 'case flips', 'cases flip')}: {some(trials.flipping)}"
            if trials.flipping
            else ""
        )
        yield f"Trials: pass^{trials.k} {percent(trials.pass_k)}, single attempts {percent(trials.pass_1)}{flips}"
    if found := run.retrieval:
        yield (
            f"Retrieval: nDCG {found.ndcg:.3f}, recall {found.recall:.3f}, precision {found.precision:.3f}, "
            f"MRR {found.mrr:.3f}"
        )
    if totals.assumed_ms is not None:
        yield (
            f"Work: {totals.scored:,} scored, {totals.read:,} read, {totals.calls:,} calls; "
            f"assumed time {amount(totals.assumed_ms, 'ms')}"
        )
    if run.candidate.kind != "workflow" or run.cost.human_s is not None:
        yield f"{cost_line(run)}. {NOT_INCLUDED}"
    yield from model_notes(run)
    yield f"Measured time: {run.measured_ms:,.1f} ms · digest {run.digest[:12]}"
    yield from scope_notes(run)
