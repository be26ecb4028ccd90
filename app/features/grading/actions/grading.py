"""Has a grader go through the live run, or a judge compare two runs, and stores what it said."""

import asyncio
from typing import TYPE_CHECKING

from msgspec.structs import replace

from app.core.context import Context
from app.core.ports import CANCELLED, PagePorts
from app.core.state import Live, Notice
from app.features.compare.state import pair_key
from app.features.results.live_run import save_grades
from workflow.checks.judged import GROUNDED
from workflow.graders.grader import JudgeStopped
from workflow.runner.grading import Grading, grade
from workflow.runs.run import Run
from workflow.validation.errors import refuse

if TYPE_CHECKING:
    from workflow.graders.judge.asking import Judge, Judging


async def grade_live_run(app: Context, grading: Grading) -> list[str]:
    """Gives the grader's warnings. Verdicts are shown as they come, and stay if the work is cancelled or fails."""
    state = app.state
    run, inputs, suite = None if state.slot else state.unreviewed, state.live.inputs(), state.workspace.key
    if run is None:
        raise refuse("", "There is no live run to grade yet. Try again once the score shows.")
    latest = run

    def show(so_far: Run) -> None:
        nonlocal latest
        # Asking for the check of claims must not lower the score until some claim has been checked.
        if has_graded_claims(so_far) or not grading.grounded or _checks_the_same(so_far, run):
            latest = replace(so_far, warnings=run.warnings)
        if state.live.inputs() == inputs:
            state.live.keep(Live(latest))
            app.paint()

    try:
        show(graded := await grade(run, grading._replace(on_partial=show), PagePorts(app)))
    except JudgeStopped as stopped:
        show(stopped.run)
        raise
    except asyncio.CancelledError:
        if state.notice == CANCELLED:
            state.notice = Notice("Cancelled. The verdicts so far are kept.")
            app.paint()
        raise
    finally:
        if latest is not run:
            await save_grades(app, suite, latest)
        if state.live.inputs() == inputs and not _checks_the_same(latest, run):
            state.go(grounded=True)
    return [warning for warning in graded.warnings if warning not in run.warnings]


def _checks_the_same(one: Run, other: Run) -> bool:
    return all(first.expected == second.expected for first, second in zip(one.cases, other.cases, strict=True))


def has_graded_claims(run: Run) -> bool:
    """Whether a judge or the local model has held any answer against its passages."""
    verdicts = (verdict for case in run.cases for attempt in case.attempts for verdict in attempt.checks)
    return any(verdict.check == GROUNDED.column and (verdict.judge or verdict.grader) for verdict in verdicts)


async def compare_answers(app: Context, first: Run, second: Run, judge: "Judge") -> "Judging":
    """An attempt that leaves more cases open does not replace an earlier result."""
    from workflow.analysis.trust import tally_pairs
    from workflow.graders.judge.asking import Judging
    from workflow.graders.judge.pairs import Pairs

    ports, key = PagePorts(app), pair_key(first, second)
    pairs, judging = Pairs(first, second, ports.read_file), Judging(judge, ports)
    await judging.look_up(pairs.requests)
    try:
        await judging.ask(pairs.requests)
    finally:
        result, earlier = tally_pairs(pairs.preferences(judging.judgments), first), app.state.pairwise.get(key)
        if earlier is None or result.ungraded <= earlier.ungraded:
            app.state.pairwise |= {key: result}
            await app.records.save("pairwise", {key: result})
    return judging
