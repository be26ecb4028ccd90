"""Explaining, sweeping and auditing a suite on disk."""

from collections.abc import Sequence

from msgspec import Struct

from workflow.analysis.audit import Weakness, audit
from workflow.analysis.explain import Explanation, explain, explain_record
from workflow.analysis.replay import Replayer
from workflow.analysis.sweep import LARGEST_SWEPT_K, Sweep, sweep
from workflow.api.session import Session
from workflow.candidates.specs import BuiltInWorkflow
from workflow.pipeline.settings import Settings
from workflow.runs.run import Run
from workflow.supervision.progress import finish
from workflow.validation.errors import InputError, refuse


class Explained(Struct, frozen=True):
    """Every failed case, explained. Only the built-in workflow can be replayed, and so repaired."""

    settings: Settings
    cases: list[Explanation]
    replayed: bool


class Audited(Struct, frozen=True):
    """What the audit found."""

    findings: list[Weakness]


def explain_suite(session: Session) -> Explained:
    """Explains the failures of the session's candidate."""
    spec = session.candidate()
    if not isinstance(spec, BuiltInWorkflow):
        run = session.run(spec)
        return Explained(run.settings, explain_record(run), replayed=False)
    cases = finish(explain(_replayer(session), spec.settings), session.job.on_progress)
    return Explained(spec.settings, cases, replayed=True)


def sweep_suite(session: Session, max_k: int | None) -> Sweep:
    """Tries the built-in workflow under every combination of settings."""
    if max_k is not None and not 1 <= max_k <= LARGEST_SWEPT_K:
        raise refuse("", f"Use a whole number from 1 to {LARGEST_SWEPT_K} for `max_k`.")
    if not session.suite.corpus.documents:
        message = "a sweep tries the built-in workflow, which needs documents. Add some (--documents)."
        raise refuse(session.given, message)
    return finish(sweep(_replayer(session), session.job.settings, max_k), session.job.on_progress)


def audit_suite(session: Session, runs: Sequence[Run]) -> Audited:
    """Probes the suite's checks, and looks in the runs for those that never fail."""
    steps = audit(session.suite, session.indexes, runs, _own_run(session))
    return Audited(finish(steps, session.job.on_progress))


def _own_run(session: Session) -> Run | None:
    """The answers that come with the suite, if it has any. They cost nothing, and give the probes real sentences."""
    try:
        return session.run()
    except InputError:
        return None


def _replayer(session: Session) -> Replayer:
    return Replayer(session.suite, session.indexes, session.own_checks)
