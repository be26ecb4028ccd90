"""Runs in files and folders, as a history."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from workflow.analysis.history import HistoryBuilder, RunHistory
from workflow.formats.files import Folder, read_file, suffix
from workflow.runtime.progress import Progress, Reporter
from workflow.validation.errors import InputError, refuse


def run_files(places: Iterable[str | Path]) -> Iterator[Path]:
    """Each file that is named, and the JSON files in each folder, at any depth."""
    for place in map(Path, places):
        if place.is_dir():
            yield from (place / name for name in Folder(place) if suffix(name) == ".json")
        elif place.exists():
            yield place
        else:
            raise refuse(str(place), "there is no such file or folder. Name runs, or a folder of them.")


def history_of(places: Iterable[str | Path], report: Reporter | None = None) -> RunHistory:
    """A file that cannot be read is named in the warnings, and skipped."""
    builder, files = HistoryBuilder(), list(dict.fromkeys(run_files(places)))
    for done, path in enumerate(files):
        if report:
            report(Progress("Reading runs", done, len(files)))
        try:
            builder.add(path.as_posix(), read_file(path), path.stat().st_mtime)
        except InputError as error:
            builder.skipped += error.problems
    return builder.result()
