"""Finds a suite on disk or among the built-in ones."""

from collections import ChainMap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from workflow.formats.files import Files, Folder, read_file, suffix, unzip, without_wrapper
from workflow.formats.tables.links import files_linked_from
from workflow.formats.tables.reading import YAML_SUFFIXES
from workflow.suite.built_in import CASES, built_in_names
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.documents import FOLDER
from workflow.suite.loading import has_cases, question_tables
from workflow.suite.suite import Suite
from workflow.validation.errors import refuse
from workflow.workspace.roles import arrange, content_of
from workflow.workspace.source import Source, built_in, read_source, roles_by_name


def locate(given: str | Path) -> Path:
    """The path of a suite. A suite of the user's own goes before a built-in one of the same name."""
    path = Path(given)
    is_own = path.is_file() or (path / CONFIG_FILE).exists() or any(path.glob("questions.*"))
    if str(given) in built_in_names() and not is_own:
        return CASES / str(given)
    if not path.exists():
        hint = f"Give a path, or one of {', '.join(built_in_names())}."
        raise refuse(str(given), f"there is no such file or folder. {hint}")
    return path


def source_at(path: Path, documents: Files | None = None, *, is_answered: bool = False) -> Source:
    """The source in a folder, a zip or one table, with any further documents."""
    name = path.resolve().name
    source = _table_at(path) if _is_table(path) else _folder_at(name, _files_of(path), is_answered or bool(documents))
    layers: list[Any] = [source.files, documents or {}]
    return replace(source, name=name, files=ChainMap(*layers))


def open_suite(given: str | Path) -> Suite:
    """The suite at a path, or a built-in one, with no choices made."""
    path = locate(given)
    return read_source(source_at(path), is_built_in=path.parent == CASES)


def _is_table(path: Path) -> bool:
    return not path.is_dir() and suffix(path.name) != ".zip" and path.name.lower() != CONFIG_FILE


def _files_of(path: Path) -> Files:
    if suffix(path.name) == ".zip" and not path.is_dir():
        return without_wrapper(unzip(path.name, read_file(path)))[1]
    if path.parent == CASES:
        return built_in(path.name).files
    return Folder(path if path.is_dir() else path.parent)


def _folder_at(name: str, files: Files, is_answered: bool) -> Source:
    source = arrange(name, files, is_folder=True, is_answered=is_answered)
    if has_cases(files) or len(question_tables(files)) < 2:
        return source
    # The page shows its guess between two tables of questions. The command cannot, so it lets the reader refuse.
    has_rivals = any(content_of(path, source.files) != "answers" for path in source.having("answers"))
    return Source(name, files) if has_rivals else source


def _table_at(path: Path) -> Source:
    # The suite's gate and labels must not vanish because its table was named instead of its folder.
    has_config = path.is_file() and _has_config(path.parent)
    if has_config and path.stem.lower() == "questions":
        folder = Folder(path.parent)
        return Source(path.name, folder, roles_by_name(folder) | {path.name: "questions"})
    files = {path.name: read_file(path)}
    if suffix(path.name) in (*YAML_SUFFIXES, ".json"):
        files |= files_linked_from(path.parent, files[path.name])
    warnings = []
    if has_config:
        hint = f"To use its gate and labels, name the table questions{path.suffix}."
        warnings.append(f"The {CONFIG_FILE} beside {path.name} is not used. {hint}")
    return Source(path.name, files, {path.name: "questions"}, warnings=warnings)


def _has_config(folder: Path) -> bool:
    try:
        return any(entry.name.lower() == CONFIG_FILE for entry in folder.iterdir())
    except OSError:  # A file can be readable in a folder that cannot be listed.
        return (folder / CONFIG_FILE).exists()


def documents_at(sources: Iterable[str | Path]) -> dict[str, bytes]:
    """The documents in these files and folders, by their paths in a suite."""
    files: dict[str, bytes] = {}
    for path in map(Path, sources):
        found: Files = Folder(path) if path.is_dir() else {path.name: read_file(path)}
        for name, data in found.items():
            if files.setdefault(FOLDER + name, data) != data:
                hint = "Rename one, or name the folder that holds both."
                raise refuse(str(path), f"two documents are named “{name}”. {hint}")
    return files
