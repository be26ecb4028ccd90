"""Runs that are drawn from files, and take no slot: those that `stagecheck view` serves, or many dropped at once."""

from collections.abc import Awaitable, Callable, Collection

from msgspec.structs import replace

from workflow.analysis.history import PastRun, RunHistory, run_key
from workflow.runs.run import Run
from workflow.runs.storage import read_runs
from workflow.validation.errors import refuse


class RunFiles:
    """Only the runs that are on screen are in memory."""

    def __init__(
        self, history: RunHistory, read: Callable[[PastRun], Awaitable[bytes]], written: dict[str, float] | None = None
    ) -> None:
        # When each file was written, which places a run that has no date.
        self.history, self.read, self.written = history, read, written or {}
        self.past = {run.key: run for run in history.runs}
        self.open: dict[str, Run] = {}

    def before(self, key: str) -> str:
        """The key of the run before this one. Empty for the first."""
        keys = ["", *self.past]
        return keys[keys.index(key) - 1]

    async def show(self, keys: Collection[str]) -> None:
        """Reads those of the keys that are runs here, and lets the others go."""
        self.open = {key: run for key, run in self.open.items() if key in keys}
        for key in (wanted for wanted in keys if wanted in self.past and wanted not in self.open):
            past = self.past[key]
            runs = [run for run, _, _ in read_runs(past.file, await self.read(past)) if run_key(run) == key]
            if not runs:
                raise refuse(past.file, "it has changed since it was opened. Open it again.")
            self.open[key] = replace(runs[0], name=past.name)
