"""Finds a run on disk. `FILE#2` is the second run of an export."""

from pathlib import Path

from workflow.formats.files import read_file
from workflow.runs.run import Run
from workflow.runs.storing import Noted, read_runs
from workflow.validation.errors import refuse


def open_runs(source: str | Path) -> list[Noted]:
    """Every run in the file, or the one that `#N` names."""
    file, _, number = str(source).rpartition("#")
    if Path(source).exists() or not (file and number.isdecimal()):
        return read_runs(str(source), read_file(Path(source)))
    runs = read_runs(file, read_file(Path(file)))
    if not 1 <= int(number) <= len(runs):
        raise refuse(file, f"it has no run {number}. Choose from 1 to {len(runs)}.")
    return [runs[int(number) - 1]]


def open_run(source: str | Path) -> Run:
    """The file's only run, or the one that `#N` names."""
    runs = open_runs(source)
    if len(runs) > 1:
        choices = "; ".join(f"{source}#{number} ({item.run.title})" for number, item in enumerate(runs, 1))
        raise refuse(str(source), f"it holds {len(runs)} runs. Choose one: {choices}.")
    return runs[0].run
