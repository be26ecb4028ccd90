"""Finds a suite on disk or among the built-in ones."""

from collections import ChainMap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from workflow.formats.columns import ColumnMap
from workflow.formats.files import Files, Folder, read_file, suffix, unzip, without_wrapper
from workflow.suite.built_in import CASES
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.documents import FOLDER
from workflow.suite.loading import read_suite
from workflow.suite.model import Suite
from workflow.validation.errors import refuse

DEFAULT_SUITE = "campus"


def built_in_names() -> list[str]:
    return sorted(
        (path.name for path in CASES.iterdir() if path.is_dir()), key=lambda name: (name != DEFAULT_SUITE, name)
    )


def locate(source: str | Path) -> Path:
    path = Path(source)
    if str(source) in built_in_names() and not path.is_file() and not (path / CONFIG_FILE).exists():
        has_own_questions = path.is_dir() and any(path.glob("questions.*"))
        if not has_own_questions:
            return CASES / str(source)
    if not path.exists():
        raise refuse(
            str(source), f"there is no such file or folder. Give a path, or one of {', '.join(built_in_names())}."
        )
    return path


def files_at(path: Path) -> tuple[Files, str | None]:
    """The suite's files and, where the path is its table of questions, that table's name."""
    if path.is_dir():
        return Folder(path), None
    if suffix(path.name) == ".zip":
        return without_wrapper(unzip(path.name, read_file(path)))[1], None
    if path.name.lower() == CONFIG_FILE:
        return Folder(path.parent), None
    # The suite's gate and labels must not vanish because its table was named instead of its folder.
    has_config = path.stem.lower() == "questions" and any(
        entry.name.lower() == CONFIG_FILE for entry in path.parent.iterdir()
    )
    return Folder(path.parent) if has_config else {path.name: read_file(path)}, path.name


def open_suite(
    source: str | Path,
    choices: ColumnMap | None = None,
    documents: Iterable[str | Path] = (),
    *,
    needs_checks: bool = True,
) -> Suite:
    path = locate(source)
    files, table = files_at(path)
    layers: list[Any] = [files, _extra_documents(documents)]
    suite = read_suite(path.resolve().name, ChainMap(*layers), choices, table=table, needs_checks=needs_checks)
    return replace(suite, built_in=True) if path.parent == CASES else suite


def _extra_documents(sources: Iterable[str | Path]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in map(Path, sources):
        for name, data in (Folder(path) if path.is_dir() else {path.name: read_file(path)}).items():
            if files.setdefault(FOLDER + name, data) != data:
                raise refuse(
                    str(path), f"two documents are named “{name}”. Rename one, or name the folder that holds both."
                )
    return files
