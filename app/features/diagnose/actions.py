"""Explanations, the sweep and the audit. On a small suite they start by themselves, after the paint."""

from app.core import events
from app.core.context import Context
from app.core.jobs import Work
from workflow.workspace.answer_sets import WORKFLOW

_SMALL_SUITE = 50
_SMALL_CORPUS = 500


def wanted_analysis(app: Context) -> Work | None:
    """What the view would show, and is cheap enough to work out unasked."""
    state, suite = app.state, app.state.workspace.suite
    if not (suite and 0 < len(suite.cases) <= _SMALL_SUITE and len(suite.corpus.documents) <= _SMALL_CORPUS):
        return None
    if state.route.view == "diagnose" and (state.audit.value is None or _lacks_sweep(app)):
        return lambda: _diagnose(app)
    run = state.run if state.can_replay and state.route.view in ("workbench", "suite") else None
    if run and run.totals.failed and not state.explained:
        return lambda: _explain(app, None)
    return None


def _lacks_sweep(app: Context) -> bool:
    state = app.state
    return state.candidate == WORKFLOW and state.sweep.value is None and state.workspace.replayer is not None


async def _diagnose(app: Context) -> None:
    if _lacks_sweep(app):
        await _sweep(app)
    await _audit(app)


async def _explain(app: Context, only: list[str] | None) -> None:
    """Explains every failed case, or `only` these."""
    from workflow.analysis.diagnosis import explain

    state, inputs = app.state, app.state.explanations.inputs()
    if replayer := state.workspace.replayer:
        known = state.explained
        found = await app.jobs.drive(explain.explain(replayer, state.route.settings, only))
        state.explanations.keep(known | {explanation.id: explanation for explanation in found}, inputs)


async def _sweep(app: Context) -> None:
    """Tries every combination of settings."""
    from workflow.analysis.diagnosis import sweep

    state, inputs = app.state, app.state.sweep.inputs()
    if replayer := state.workspace.replayer:
        state.sweep.keep(await app.jobs.drive(sweep.sweep(replayer, state.route.settings)), inputs)


async def _audit(app: Context) -> None:
    """Probes the suite's checks, with the frozen runs of this very suite."""
    from workflow.analysis.audit import weaknesses

    state, inputs = app.state, app.state.audit.inputs()
    if suite := state.workspace.suite:
        runs = [run for run in state.shelf.runs.values() if run.suite.fingerprint == suite.fingerprint]
        runs = runs if len(runs) > 1 else []  # One run cannot show that a check tells none apart.
        steps = weaknesses.audit(suite, state.workspace.indexes, runs, state.live_run, state.workspace.own_checks)
        state.audit.keep(await app.jobs.drive(steps), inputs)


async def explain(app: Context, action: events.Explain) -> None:
    """Explains one failed case, or all."""
    if not app.jobs.is_working:
        only = [action.case] if action.case else None
        await app.jobs.run(lambda: _explain(app, only), app.state.live.inputs)


async def sweep(app: Context, action: events.RunSweep) -> None:
    """Tries every combination of settings."""
    if not app.jobs.is_working:
        await app.jobs.run(lambda: _sweep(app), app.state.live.inputs)


async def audit(app: Context, action: events.RunAudit) -> None:
    """Probes the suite's checks."""
    if not app.jobs.is_working:
        await app.jobs.run(lambda: _audit(app), app.state.live.inputs)
