"""Explanations, the sweep and the audit. On a small suite they start by themselves, after the paint."""

from app.controller import App, Work
from app.host import Event
from app.workspace import WORKFLOW

SMALL_SUITE = 50
_SMALL_CORPUS = 500


def wanted_analysis(app: App) -> Work | None:
    state, suite = app.state, app.state.workspace.suite
    if not suite or not suite.cases:
        return None
    is_small = len(suite.cases) <= SMALL_SUITE and len(suite.corpus.documents) <= _SMALL_CORPUS
    if (
        state.route.view == "diagnose"
        and is_small
        and (state.audit is None or (state.sweep is None and can_sweep(app)))
    ):
        return lambda: _diagnose(app)
    if state.route.view in ("workbench", "suite") and is_small and state.can_replay and state.run:
        failed = [case.id for case in state.run.cases if case.outcome == "failed"]
        if failed and not state.explanations:
            return lambda: _explain(app, None)
    return None


def can_sweep(app: App) -> bool:
    workspace = app.state.workspace
    return WORKFLOW in workspace.candidates() and workspace.replayer() is not None


async def _explain(app: App, only: list[str] | None) -> None:
    from workflow.analysis.explain import explain

    if replayer := app.state.workspace.replayer():
        found = await app.drive(explain(replayer, app.state.route.settings, only))
        app.state.explanations |= {explanation.id: explanation for explanation in found}


async def _sweep(app: App) -> None:
    from workflow.analysis.sweep import sweep

    if replayer := app.state.workspace.replayer():
        app.state.sweep = await app.drive(sweep(replayer, app.state.route.settings))


async def _audit(app: App) -> None:
    from workflow.analysis.audit import audit

    state, workspace = app.state, app.state.workspace
    if workspace.suite and workspace.indexes:
        runs = [run for run in state.shelf.runs.values() if run.suite.fingerprint == workspace.suite.fingerprint]
        state.audit = await app.drive(audit(workspace.suite, workspace.indexes, runs))


async def _diagnose(app: App) -> None:
    if app.state.sweep is None and can_sweep(app):
        await _sweep(app)
    await _audit(app)


async def explain(app: App, event: Event) -> None:
    if not app.is_working:
        await app.run_job(lambda: _explain(app, [event.arg] if event.arg else None))


async def sweep(app: App, event: Event) -> None:
    if not app.is_working:
        await app.run_job(lambda: _sweep(app))


async def audit(app: App, event: Event) -> None:
    if not app.is_working:
        await app.run_job(lambda: _audit(app))
