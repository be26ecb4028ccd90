"""A run as lines of plain text."""

from collections.abc import Iterator, Sequence

from workflow.analysis.compare import score_range
from workflow.analysis.confusion import confusion
from workflow.analysis.trust import error_notes, estimate_line
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.evaluation.counts import MEANINGS
from workflow.graders.grader import waiting_for_a_judge
from workflow.presentation.phrases import amount, count, percent, shorten, some
from workflow.reports.notes import (
    groups_line,
    latency_line,
    measures_line,
    model_notes,
    scope_notes,
    tags_line,
)
from workflow.runs.run import CaseResult, Run

_LISTED = 30


def case_line(case: CaseResult) -> str:
    """Why a case did not pass."""
    status = "FAIL" if case.outcome == "failed" else "UNGRADED"
    return f"{status} {case.id}: {case.objections}{' (provisional)' * case.provisional}"


def blocked_lines(run: Run) -> list[str]:
    """A line for each thing that a guardrail stopped, in any attempt."""
    lines = []
    for case in run.cases:
        for trace in case.traces:
            for what in trace.answer.blocked:
                lines.append(f"BLOCKED {case.id}: {what}")
    return lines


def columns(rows: Sequence[Sequence[object]]) -> list[str]:
    """The rows as lines, with their cells aligned."""
    cells = [[shorten(str(cell), 90) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(padded).rstrip())
    return lines


def human_effort(run: Run) -> str:
    """The seconds that people spent, and what kind of figure that is."""
    if run.cost.human_s is None:
        return "unknown"
    return f"{amount(run.cost.human_s, 's')} ({run.cost.effort})"


def cost_line(run: Run) -> str:
    """The run's variable cost and human effort."""
    return f"Variable cost: {amount(run.cost.variable_cents, 'cents')}; human effort: {human_effort(run)}"


def _causes(run: Run) -> list[str]:
    has_calls = bool(run.totals.failed) and any(case.trace.answer.tools is not None for case in run.cases)
    if not (run.meaning or has_calls) or run.candidate.kind == "workflow":  # The workflow's are proved, by `explain`.
        return []
    from workflow.analysis.diagnosis.causes import cause_lines

    return cause_lines(run)


def _meaning_lines(run: Run) -> list[str]:
    errors = error_notes(run)
    lines = [estimate_line(run), measures_line(run), *errors]
    if errors and not run.estimate:
        lines.append("To correct the score for that, decide a few cases yourself: stagecheck sample RUN.")
    if waiting := waiting_for_a_judge(run):
        lines.append(
            f"To have your own chat judge the {count(len(waiting), 'ungraded or provisional case')}, with no key: "
            "save the run with -o RUN, then stagecheck judge RUN --packs packs."
        )
    return [line for line in lines if line]


def summary(run: Run) -> Iterator[str]:
    """What the command prints for a run: the cases that did not pass, the score and the caveats."""
    totals = run.totals
    yield f"{run.suite.name} · {run.description}"
    yield ""
    if causes := _causes(run):
        yield from [*causes, ""]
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
    matrix = confusion(run)
    if matrix and matrix.commonest:
        yield from ["The commonest confusions:", *columns([("expected", "given", "cases"), *matrix.commonest]), ""]
    elif matrix and matrix.rows:
        header = ["expected ↓ given →", *matrix.given]
        rows = [[label, *row] for label, row in matrix.rows.items()]
        yield from columns([header, *rows])
        yield ""
    yield f"Score: {run.score} ({run.breakdown})"
    yield from run.holds.values()
    yield score_range(run)
    yield from _meaning_lines(run)
    yield from filter(None, [groups_line(run), tags_line(run), latency_line(run)])
    yield " · ".join(f"{label} {amount(getattr(totals, name))}" for name, (label, _, _) in MEANINGS.items())
    if trials := run.trials:
        line = f"Trials: pass^{trials.k} {percent(trials.pass_k)}, single attempts {percent(trials.pass_1)}"
        if trials.flipping:
            line += f"; {count(len(trials.flipping), 'case flips', 'cases flip')}: {some(trials.flipping)}"
        yield line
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
    if run.cost.tokens_in and run.cost.tokens_out is not None and not run.spending:
        yield f"Tokens: {run.cost.tokens_in:,} in, {run.cost.tokens_out:,} out."
    yield from model_notes(run)
    yield f"Measured time: {run.measured_ms:,.1f} ms · digest {run.digest[:12]}"
    yield from scope_notes(run)
