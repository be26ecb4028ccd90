"""Sweeping an assistant's variants on a suite on disk, and keeping their runs in a folder."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from workflow.analysis.variants.table import Variants, tabulate
from workflow.api.job import Job, Location
from workflow.api.judging import write_open_packs
from workflow.api.rows import TableInput
from workflow.api.session import Session
from workflow.candidates.params import Params, check_names, grid_of
from workflow.candidates.specs import BuiltInWorkflow, LiveModel, PythonFunction, RemoteAssistant
from workflow.pipeline.settings import SEARCH_SETTINGS
from workflow.runner.earlier_answers import EarlierAnswers
from workflow.runner.local_ports import complete
from workflow.runner.variants import Variant, VariantRunner
from workflow.runs.run import Run, encode
from workflow.runs.storage import open_run
from workflow.runtime.atomic_files import unwritable, write_atomically
from workflow.runtime.local_transport import FolderStore
from workflow.validation.errors import InputError, refuse

_RUNS = "variant-*.json"


class RunFolder:
    """Runs wait in `unfinished` until the sweep ends, so that one that is stopped loses none and replaces none."""

    def __init__(self, folder: Path, force: bool) -> None:
        self.path, self._unfinished = folder, folder / "unfinished"
        self._written: list[Path] = []
        if not force and any(folder.glob(_RUNS)):
            raise refuse(
                str(folder),
                "it holds the runs of a sweep, which `compare` can show. Name another folder, or add --force.",
            )
        try:
            self._unfinished.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(folder, error) from None

    def add(self, position: int, run: Run) -> None:
        self._written.append(self._unfinished / _RUNS.replace("*", f"{position + 1:03}"))
        write_atomically(self._written[-1], encode(run), force=True)

    def finish(self) -> None:
        for path in self.path.glob(_RUNS):
            path.unlink()
        for path in self._written:
            path.replace(self.path / path.name)
        if not any(self._unfinished.iterdir()):
            self._unfinished.rmdir()


class SweepPlan(NamedTuple):
    """What to vary, and where the results go."""

    vary: Mapping[str, Sequence[Any]]
    output: Location | None = None
    packs: Location | None = None
    force: bool = False
    # The number of the variant, from 1, that is to be run beside the first on the held-out cases.
    confirm: int | None = None


def sweep_variants(suite: TableInput, job: Job, plan: SweepPlan) -> Variants:
    """Runs every combination. With nothing to vary, it checks the runs of the sweep that `job.reuse` names again."""
    if plan.packs is not None and plan.output is None:
        raise refuse("", "The replies to packs are applied to the runs that were kept. Add -o DIR.")
    if plan.vary or plan.confirm:
        grid = _grid(plan, job)
        session = Session(suite, replace(job.varied(grid[0]), split="test" if plan.confirm else "dev"))
        variants, own_bot = _variants(session, grid)
    else:
        session, own_bot = Session(suite, job), None
        variants = [Variant(EarlierAnswers(run), {}) for run in _kept_runs(job.reuse)]
    runner = VariantRunner(session.suite, variants, session.indexes, session.job.split)
    grading, ports, commit = session.grading(variants[0].spec), session.ports(), session.commit()
    folder = _folder(plan, job, variants[0])

    def keep(position: int, run: Run) -> None:
        if folder:
            folder.add(position, replace(run, commit=commit))

    runs = complete(runner.run(grading, ports, session.own_checks.functions, keep))
    if folder:
        folder.finish()
        ports.announce(f"The runs are in {os.path.relpath(folder.path, job.started_in)}.")
    if plan.packs is not None:
        write_open_packs(runs, Path(plan.packs), job, ports)
    found = tabulate(runs, own_bot=own_bot)
    warnings = [*(told for run in runs for told in run.warnings), *session.unapplied(variants[0].spec), *found.warnings]
    if own_bot and not found.own_bot:
        warnings.append("Your bot's answers record no passages, so its own search is not compared. Add `contexts`.")
    return replace(found, warnings=list(dict.fromkeys(warnings)))


def _grid(plan: SweepPlan, job: Job) -> list[Params]:
    if isinstance(job.reuse, str | Path) and Path(job.reuse).is_dir():
        raise refuse(str(job.reuse), "beside --vary, --reuse takes one run of your bot. Name a file in this folder.")
    grid = grid_of(plan.vary)
    if plan.confirm is None:
        return grid
    if plan.confirm not in range(2, len(grid) + 1):
        raise refuse("", f"`confirm` takes the number of a variant, from 2 to {len(grid)}.")
    return [grid[0], grid[plan.confirm - 1]]


def _folder(plan: SweepPlan, job: Job, variant: Variant) -> RunFolder | None:
    """A live assistant's answers are paid for, so with no folder named they replace the last sweep's in the cache."""
    inner = "held-out" if plan.confirm else ""
    if plan.output is not None:
        return RunFolder(job.started_in / plan.output / inner, plan.force)
    with suppress(OSError, InputError):
        if job.cache and isinstance(variant.spec, PythonFunction | RemoteAssistant):
            return RunFolder(FolderStore(job.started_in / job.cache).made() / "last-sweep" / inner, force=True)
    return None


def _variants(session: Session, grid: list[Params]) -> tuple[list[Variant], Run | None]:
    """Answers that are already given cannot vary. The built-in search then does, and they are its yardstick."""
    spec = session.candidate()
    jobs = [session.varied(params) for params in grid]
    if isinstance(spec, PythonFunction | RemoteAssistant):
        return [Variant(spec, dict(other.job.params or {})) for other in jobs], None
    if isinstance(spec, BuiltInWorkflow | LiveModel):
        variants, own_bot = [Variant(other.candidate(), dict(other.job.params or {})) for other in jobs], None
    else:
        _check_searchable(session, grid[0])
        variants = [Variant(BuiltInWorkflow(other.job.settings), dict(other.job.params or {})) for other in jobs]
        session.job = replace(session.job, params=None)
        own_bot = session.run(spec) if session.job.split == "dev" else None
    if not session.suite.corpus.documents and not grid[0].keys().isdisjoint(SEARCH_SETTINGS):
        raise refuse(session.given, "the suite has no documents to search. Add some (--documents).")
    return variants, own_bot


def _check_searchable(session: Session, params: Params) -> None:
    suite = session.suite
    if not (suite.corpus.documents and any(case.expected.evidence for case in suite.cases)):
        live = "Name a live assistant with --python, --url, --command or --endpoint"
        search = "To try searches instead, add documents, and `source_quotes` or `sources`"
        raise refuse(session.given, f"its answers are already given, so nothing can vary. {live}. {search}.")
    check_names(params, SEARCH_SETTINGS, "the search, which is all that can vary where the answers are already given")


def _kept_runs(folder: Location | Run | None) -> list[Run]:
    paths = sorted(Path(folder).glob(_RUNS)) if isinstance(folder, str | Path) else []
    if len(paths) < 2:
        raise refuse("", "Say what to try, like --vary k=2,4,8. Or name the folder of an earlier sweep with --reuse.")
    return list(map(open_run, paths))
