"""Sweeping an assistant's variants on a suite on disk, and keeping their runs in a folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from workflow.analysis.variants.table import Variants, tabulate
from workflow.api.job import Job, Location
from workflow.api.judging import write_open_packs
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
from workflow.validation.errors import refuse

_RUNS = "variant-*.json"


class RunFolder:
    """Runs wait in `unfinished` until the sweep ends, so that one that is stopped loses none and replaces none."""

    def __init__(self, folder: Path, force: bool) -> None:
        self._folder, self._unfinished = folder, folder / "unfinished"
        self._written: list[Path] = []
        if not force and any(folder.glob(_RUNS)):
            raise refuse(str(folder), "it holds the runs of another sweep. Name another folder, or add --force.")
        try:
            self._unfinished.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(folder, error) from None

    def add(self, position: int, run: Run) -> None:
        self._written.append(self._unfinished / _RUNS.replace("*", f"{position + 1:03}"))
        write_atomically(self._written[-1], encode(run), force=True)

    def finish(self) -> None:
        for path in self._folder.glob(_RUNS):
            path.unlink()
        for path in self._written:
            path.replace(self._folder / path.name)
        if not any(self._unfinished.iterdir()):
            self._unfinished.rmdir()


def sweep_variants(
    suite: Location,
    job: Job,
    vary: Mapping[str, Sequence[Any]],
    output: Location | None = None,
    packs: Location | None = None,
    force: bool = False,
) -> Variants:
    """Runs every combination. With no `vary`, it checks the runs of the sweep that `job.reuse` names again."""
    if packs is not None and output is None:
        raise refuse("", "The replies to packs are applied to the runs that were kept. Add -o DIR.")
    if vary:
        grid = grid_of(vary)
        session = Session(suite, job.varied(grid[0]))
        variants, own_bot = _variants(session, grid)
    else:
        session, own_bot = Session(suite, job), None
        variants = [Variant(EarlierAnswers(run), {}) for run in _kept_runs(job.reuse)]
    runner = VariantRunner(session.suite, variants, session.indexes)
    grading, ports, commit = session.grading(variants[0].spec), session.ports(), session.commit()
    folder = RunFolder(job.started_in / output, force) if output is not None else None

    def keep(position: int, run: Run) -> None:
        if folder:
            folder.add(position, replace(run, commit=commit))

    runs = complete(runner.run(grading, ports, session.own_checks.functions, keep))
    if folder:
        folder.finish()
    if packs is not None:
        write_open_packs(runs, Path(packs), job, ports)
    found = tabulate(runs, own_bot=own_bot)
    warnings = [*(told for run in runs for told in run.warnings), *session.unapplied(variants[0].spec), *found.warnings]
    if own_bot and not found.own_bot:
        warnings.append("Your bot's answers record no passages, so its own search is not compared. Add `contexts`.")
    return replace(found, warnings=list(dict.fromkeys(warnings)))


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
        own_bot = session.run(spec)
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


def _kept_runs(folder: Location | None) -> list[Run]:
    paths = sorted(Path(folder).glob(_RUNS)) if folder else []
    if len(paths) < 2:
        raise refuse("", "Say what to try, like --vary k=2,4,8. Or name the folder of an earlier sweep with --reuse.")
    return list(map(open_run, paths))
