"""Explaining, sweeping and auditing a suite on disk."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from workflow.analysis.audit.weaknesses import Weakness, audit
from workflow.analysis.coverage import uncovered
from workflow.analysis.diagnosis.explain import Explanation, explain, explain_record
from workflow.analysis.diagnosis.replay import Replayer
from workflow.analysis.diagnosis.sweep import LARGEST_SWEPT_K, Sweep, sweep
from workflow.analysis.variants.table import Variants
from workflow.api.job import Job
from workflow.api.judging import judge_run
from workflow.api.rows import TableInput
from workflow.api.session import Session
from workflow.api.variants import SweepPlan, sweep_variants
from workflow.candidates.searching import check_chunking, chunked_for, embed
from workflow.candidates.specs import BuiltInWorkflow, check_params
from workflow.evaluation.own_checks import no_files
from workflow.formats.files import read_file
from workflow.pipeline.settings import Settings
from workflow.retrieval import BY_MEANING
from workflow.runner.grading import Grading, grade
from workflow.runner.local_ports import complete
from workflow.runs.run import Run
from workflow.runs.storage import open_run
from workflow.runtime.progress import finish
from workflow.validation.errors import InputError, refuse
from workflow.workspace.roles import is_run


class Explained(Struct, frozen=True):
    """Every failed case, explained. Only the built-in workflow can be replayed, and so repaired."""

    settings: Settings
    cases: list[Explanation]
    replayed: bool


class Audited(Struct, frozen=True):
    """What the audit found."""

    findings: list[Weakness]
    # The documents that no case touches.
    uncovered: list[str]


def explain_given(given: TableInput | Run, job: Job, all_retrievers: bool = False) -> Explained:
    """Explains a run, a run's file, or the job's candidate on a suite."""
    if isinstance(given, Run):
        return _inferred(given, job)
    if isinstance(given, str | Path):
        file = Path(re.sub(r"#\d+$", "", str(given)))
        if file.suffix.lower() == ".json" and file.is_file() and is_run(file.name, read_file(file)):
            return _inferred(open_run(given), job)
    return explain_suite(Session(given, job), all_retrievers)


def _inferred(run: Run, job: Job) -> Explained:
    run = judge_run(run, job, ".") if job.names_grader else complete(grade(run, Grading(), job.ports(no_files)))
    return Explained(run.settings, explain_record(run), replayed=False)


def explain_suite(session: Session, all_retrievers: bool = False) -> Explained:
    """Explains the failures of the session's candidate. With `all_retrievers`, it may download the search model."""
    spec, job = session.candidate(), session.job
    # A replay applies the word checks alone.
    if not isinstance(spec, BuiltInWorkflow) or job.names_grader:
        run = session.run(spec)
        return Explained(run.settings, explain_record(run), replayed=False)
    check_params(spec, dict(job.params or {}))
    replayer = _replayer(session)
    if all_retrievers or spec.settings.retriever in BY_MEANING:
        indexes = chunked_for(spec.settings, session.indexes)
        complete(embed(indexes, (case.task for case in replayer.cases), session.ports()))
    cases = finish(explain(replayer, spec.settings), session.job.on_progress)
    return Explained(spec.settings, cases, replayed=True)


def sweep_given(suite: TableInput, job: Job, max_k: int | None, plan: SweepPlan) -> Sweep | Variants:
    """The plain sweep, unless something is named that only a sweep of variants can use."""
    if not (any(plan) or job.names_candidate or job.names_grader or job.endpoint or job.params):
        return sweep_suite(Session(suite, job), max_k)
    if max_k is not None:
        raise refuse("", "`max_k` is for the plain sweep. List the values instead, like --vary k=2,4,8.")
    return sweep_variants(suite, job, plan)


def sweep_suite(session: Session, max_k: int | None) -> Sweep:
    """Tries the built-in workflow under every combination of settings."""
    if max_k is not None and not 1 <= max_k <= LARGEST_SWEPT_K:
        raise refuse("", f"Use a whole number from 1 to {LARGEST_SWEPT_K} for `max_k`.")
    if not session.suite.corpus.documents:
        message = "a sweep tries the built-in workflow, which needs documents. Add some (--documents)."
        raise refuse(session.given, message)
    check_chunking(session.job.settings)
    return finish(sweep(_replayer(session), session.job.settings, max_k), session.job.on_progress)


def audit_suite(session: Session, runs: Sequence[Run]) -> Audited:
    """Probes the suite's checks, and looks in the runs for those that never fail."""
    steps = audit(session.suite, session.indexes, runs, _own_run(session), session.own_checks)
    return Audited(finish(steps, session.job.on_progress), uncovered(session.suite.cases, session.indexes))


def _own_run(session: Session) -> Run | None:
    """The answers that come with the suite, if it has any. They cost nothing, and give the probes real sentences."""
    try:
        return session.run()
    except InputError:
        return None


def _replayer(session: Session) -> Replayer:
    return Replayer(session.suite, session.indexes, session.own_checks)
