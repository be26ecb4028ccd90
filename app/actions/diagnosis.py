"""Starting an analysis that is too large to start by itself."""

from app import analyses, events
from app.context import Context


async def explain(app: Context, action: events.Explain) -> None:
    """Explains one failed case, or all."""
    if not app.jobs.is_working:
        only = [action.case] if action.case else None
        await app.jobs.run(lambda: analyses.explain(app, only), app.state.live.inputs)


async def sweep(app: Context, action: events.RunSweep) -> None:
    """Tries every combination of settings."""
    if not app.jobs.is_working:
        await app.jobs.run(lambda: analyses.sweep(app), app.state.live.inputs)


async def audit(app: Context, action: events.RunAudit) -> None:
    """Probes the suite's checks."""
    if not app.jobs.is_working:
        await app.jobs.run(lambda: analyses.audit(app), app.state.live.inputs)
