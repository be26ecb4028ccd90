"""Every count and measure of a run, for `--details`."""

from collections.abc import Iterator

from workflow.analysis.compare import score_range
from workflow.analysis.confusion import confusion
from workflow.analysis.diagnosis.causes import doubts_line
from workflow.analysis.gate import unchecked_calls_line
from workflow.analysis.trust import error_notes, estimate_line
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.evaluation.counts import MEANINGS
from workflow.presentation.phrases import amount, count, percent, some
from workflow.reports.notes import (
    cost_line,
    groups_line,
    latency_line,
    measures_line,
    model_notes,
    own_figures_line,
    retrieval_line,
    scope_notes,
    tags_line,
)
from workflow.reports.terminal import columns
from workflow.runs.run import Run


def _confusions(run: Run) -> list[str]:
    matrix = confusion(run)
    if matrix and matrix.commonest:
        return ["The commonest confusions:", *columns([("expected", "given", "cases"), *matrix.commonest])]
    if matrix and matrix.rows:
        return columns([["expected ↓ given →", *matrix.given], *([label, *row] for label, row in matrix.rows.items())])
    return []


def detail_lines(run: Run) -> Iterator[str]:
    """They follow the score."""
    totals, errors = run.totals, error_notes(run)
    yield from [*run.holds.values(), f"Outcomes: {run.breakdown}", score_range(run)]
    if recovered := [case.id for case in run.cases if case.is_recovered]:
        yield f"Not failed, despite a missed source or a tool failure: {some(recovered)}"
    yield from _confusions(run)
    yield from filter(
        None, [unchecked_calls_line(run), doubts_line(run), estimate_line(run), measures_line(run), *errors]
    )
    if errors and not run.estimate:
        yield "To correct the score for that, decide a few cases yourself: stagecheck sample RUN."
    yield from filter(None, [own_figures_line(run, 200), groups_line(run), tags_line(run), latency_line(run)])
    yield " · ".join(f"{label} {amount(getattr(totals, name))}" for name, (label, _, _) in MEANINGS.items())
    if trials := run.trials:
        line = f"Trials: pass^{trials.k} {percent(trials.pass_k)}, single attempts {percent(trials.pass_1)}"
        if trials.flipping:
            line += f"; {count(len(trials.flipping), 'case flips', 'cases flip')}: {some(trials.flipping)}"
        yield line
    if run.retrieval:
        yield retrieval_line(run)
    if totals.assumed_ms is not None:
        yield (
            f"Work: {totals.scored:,} scored, {totals.read:,} read, {totals.calls:,} calls; "
            f"assumed time {amount(totals.assumed_ms, 'ms')}"
        )
    if run.candidate.kind != "workflow" or run.cost.human_s is not None:
        yield f"{cost_line(run)}. {NOT_INCLUDED}"
    if run.cost.tokens_in and run.cost.tokens_out is not None and not run.spending:
        yield f"Tokens: {run.cost.tokens_in:,} in, {run.cost.tokens_out:,} out."
    yield from model_notes(run)
    yield f"Measured time: {run.measured_ms:,.1f} ms · digest {run.digest[:12]}"
    yield from scope_notes(run)
