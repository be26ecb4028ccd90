"""Checks before any work that an output can be written, and would replace no input."""

import argparse
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from workflow.formats.files import Folder
from workflow.runtime.atomic_files import draft_beside, file_exists, unwritable
from workflow.validation.errors import refuse

# The options that can name an input, and the parts of a suite's folder.
INPUT_OPTIONS = (
    "only_failed",
    "replies",
    "suite",
    "answers",
    "rules",
    "run",
    "runs",
    "first",
    "second",
    "baseline",
    "prices",
    "decisions",
    "checks",
    "documents",
    "prompt",
    "reuse",
)
_SUITE_PARTS = ("suite", "documents", "tasks", "expected", "questions", "answers", "corpus", "queries")
OUTPUT_OPTIONS = ("output", "csv", "junit")


def add_output(parser: argparse.ArgumentParser, what: str, *, required: bool = False) -> None:
    """The flags for one output file."""
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=required, help=f"write {what}")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def _named_inputs(options: argparse.Namespace) -> Iterator[Path]:
    for name in INPUT_OPTIONS:
        value = getattr(options, name, None) or []
        for item in value if isinstance(value, list) else [value]:
            path = Path(item)
            yield path if path.exists() else Path(re.sub(r"#\d+$", "", str(item)))
            if name == "documents":
                yield from (path / inner for inner in (Folder(path) if path.is_dir() else ()))
            elif name == "suite":
                yield from (entry for entry in path.glob("*") if entry.stem in _SUITE_PARTS)
    if getattr(options, "python", None):
        yield Path(options.python.rpartition(":")[0])
    for module in list(sys.modules.values()):  # Among them is whatever the user's code has imported.
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
            yield Path(file)


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    """Refuses a path that is one of these files, under whatever name or link."""
    if not path.is_file():
        return
    for other in inputs:
        try:
            is_same = path.samefile(other)
        except (OSError, ValueError):
            continue
        if is_same:
            raise refuse(str(path), "this is one of the inputs, and those are never changed. Choose another name.")


def check_writable(options: argparse.Namespace, paths: Iterable[Path | None], also_read: Iterable[Path] = ()) -> None:
    """Refuses before any work is done, so that no time or money is spent on a result that cannot be kept."""
    targets = [path for path in paths if path]
    inputs = [*_named_inputs(options), *also_read] if any(path.exists() for path in targets) else []
    for path in targets:
        resolved = path.resolve()
        if path.is_dir() or not resolved.parent.is_dir():
            raise refuse(str(path), "it cannot be written. Name a file in a folder that exists.")
        check_not_input(path, inputs)
        if sum(other.resolve() == resolved for other in targets) > 1:
            raise refuse(str(path), "two outputs have this name. Give each its own.")
        if path.exists() and not options.force:
            raise file_exists(path)
        _probe(path)


def _probe(path: Path) -> None:
    """Only making a file shows that one can be made: permissions say nothing of a full or read-only disk."""
    if path.exists() and not path.is_file():
        return
    draft = draft_beside(path.resolve())
    try:
        try:
            draft.write_bytes(b"probe")
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None


def save_elsewhere(run: bytes) -> Path | None:
    """Saves a run's JSON under a new name, in the first of a few folders that takes it."""
    import tempfile

    for folder in (None, os.curdir, os.path.expanduser("~")):
        with suppress(OSError):
            descriptor, name = tempfile.mkstemp(".json", "stagecheck-run-", folder)
            try:
                with open(descriptor, "wb") as file:
                    file.write(run)
            except OSError:
                os.unlink(name)
                raise
            return Path(name)
    return None
