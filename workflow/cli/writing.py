"""Writes files whole or not at all, and never over another without --force."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from workflow.validation.errors import InputError, refuse

# The options that can name an input, and the parts of a suite's folder.
_INPUT_OPTIONS = (
    "suite",
    "answers",
    "rules",
    "run",
    "runs",
    "baseline",
    "prices",
    "decisions",
    "checks",
    "documents",
    "prompt",
)
_SUITE_PARTS = ("suite", "documents", "tasks", "expected", "questions", "answers", "corpus", "queries")


def add_output(parser: argparse.ArgumentParser, what: str, *, required: bool = False) -> None:
    """The flags for one output file."""
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=required, help=f"write {what}")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def _exists(path: Path) -> InputError:
    return refuse(str(path), "the file exists. Choose another name, or add --force to replace it.")


def _inputs(options: argparse.Namespace) -> list[Path]:
    inputs = []
    for name in _INPUT_OPTIONS:
        value = getattr(options, name, None) or []
        inputs += [Path(item).resolve() for item in (value if isinstance(value, list) else [value])]
    return inputs


def check_writable(options: argparse.Namespace, paths: Iterable[Path | None]) -> None:
    """Refuses before any work is done, so that no time or money is spent on a result that cannot be kept."""
    inputs = _inputs(options)
    targets = [path for path in paths if path]
    for path in targets:
        resolved = path.resolve()
        if path.is_dir() or not resolved.parent.is_dir():
            raise refuse(str(path), "it cannot be written. Name a file in a folder that exists.")
        if path.exists() and (resolved in inputs or (resolved.parent in inputs and path.stem in _SUITE_PARTS)):
            raise refuse(str(path), "this is one of the inputs, and those are never changed. Choose another name.")
        if sum(other.resolve() == resolved for other in targets) > 1:
            raise refuse(str(path), "two outputs have this name. Give each its own.")
        if path.exists() and not options.force:
            raise _exists(path)


def write_atomically(path: Path, data: bytes, force: bool) -> None:
    """The file is there whole, or as it was before."""
    try:
        if force and path.exists() and not path.is_file():  # A device or a pipe is written to, never replaced.
            path.write_bytes(data)
        else:
            _write_and_move(path.resolve(), data, force)
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise refuse(
            str(path), f"it could not be written ({error.strerror}), and nothing was changed. Try another place."
        ) from None


def _write_and_move(path: Path, data: bytes, force: bool) -> None:
    draft = path.with_name(f".stagecheck-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if force:
            os.replace(draft, path)
            return
        try:
            os.link(draft, path)  # Unlike a rename, it fails if the name has been taken meanwhile.
        except OSError:
            if path.exists():
                raise FileExistsError from None
            os.replace(draft, path)  # A file system without hard links.
    finally:
        draft.unlink(missing_ok=True)
