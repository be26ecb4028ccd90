"""The folder that cases are written to, with the documents that they are about. Nothing in it is ever lost."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from workflow.api.job import Location
from workflow.api.rows import TableInput, file_of
from workflow.formats.documents import PROSE_SUFFIXES
from workflow.formats.files import Files, Folder, read_file, suffix, unzip, without_wrapper
from workflow.formats.tables.reading import TABLE_SUFFIXES
from workflow.generation.adding import table_of, with_drafts
from workflow.retrieval.index import IndexCache
from workflow.runtime.atomic_files import write_atomically
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.documents import FOLDER
from workflow.suite.loading import document_paths, has_cases
from workflow.suite.suite import Case, Suite
from workflow.suite.writing import TASKS, with_config
from workflow.validation.errors import refuse
from workflow.workspace.on_disk import source_at
from workflow.workspace.source import Source, read_source

LEDGER = "work/generated.json"


class SuiteFolder:
    """Raises `InputError` at once for whatever would keep the cases from being written."""

    def __init__(
        self, given: Sequence[TableInput], output: Location | None, aside: list[Path], *, is_written: bool
    ) -> None:
        """`aside` are packs, replies and the like, which are no documents though they may lie among them."""
        places = [Path(place) for place in given if isinstance(place, str | PathLike)]
        if output is None and len(places) == 1 and _is_suite(places[0]):
            output = places[0]
        if output is None and is_written:
            raise refuse("", "Name the folder for the suite, with -o DIR.")
        self.path = Path(output or "")
        self._aside = [place.resolve() for place in aside]
        self.files: Files = self._present() if output is not None else {}
        self._new: dict[str, bytes] = {}
        for rows in (place for place in given if not isinstance(place, str | PathLike)):
            name, data = file_of(rows, FOLDER + "rows.json")
            if self.files.get(name, data) != data:
                raise refuse(str(self.path), f"its {name} has other documents, and is not replaced. Name a new folder.")
            self._new |= {} if name in self.files else {name: data}
        others: list[Case] = []
        for place in places:
            if output is None or place.resolve() not in (self.path.resolve(), (self.path / FOLDER).resolve()):
                others += self._take(place, is_inside=output is not None)
        suite = self._read()
        if not suite.corpus.documents:
            unread = " ".join(suite.warnings) or "Name a folder with Markdown, text, HTML, DOCX or PDF files."
            raise refuse(", ".join(map(str, places)) or str(self.path), f"there is no document to read. {unread}")
        self.cases, self.known_cases = suite.cases, [*suite.cases, *others]
        self.indexes, self.warnings = IndexCache(suite.corpus), suite.warnings
        if is_written:
            with_drafts(self.files, [])

    def _is_aside(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(place) for place in self._aside)

    def _present(self) -> Files:
        if not self.path.exists():
            return {}
        is_free = self.path.is_dir() and all(self._is_aside(self.path / name) for name in Folder(self.path))
        if not (is_free or _is_suite(self.path)):
            raise refuse(str(self.path), "it is no suite and not empty, and nothing is overwritten. Name a new folder.")
        return {} if is_free else Folder(self.path)

    def _take(self, place: Path, *, is_inside: bool) -> list[Case]:
        """Notes the documents there. Of a suite it takes those alone, and gives its cases, so as not to repeat them."""
        if not place.exists():
            raise refuse(str(place), "there is no such file or folder. Name your documents.")
        cases: list[Case] = []
        if _is_suite(place) and has_cases(Folder(place)):
            source = source_at(place)
            files = {name.removeprefix(FOLDER): source.files[name] for name in document_paths(source.files)}
            cases = read_source(source, needs_checks=False, keeps_faulty=True).cases
        elif place.is_dir():
            folder, holds_output = Folder(place), is_inside and self.path.resolve().is_relative_to(place.resolve())
            names = [name for name in folder if not (self._aside and self._is_aside(place / name))]
            inner = f"{self.path.resolve().relative_to(place.resolve()).as_posix()}/" if holds_output else "/"
            suites = [name.removesuffix(CONFIG_FILE) for name in names if name.endswith(f"/{CONFIG_FILE}")]
            files = {
                name: folder[name]
                for name in names
                if not name.startswith((inner, *suites)) and _may_be_a_document(name)
            }
        elif suffix(place.name) == ".zip":
            files = dict(without_wrapper(unzip(place.name, read_file(place)))[1])
            if CONFIG_FILE in files or TASKS in files:  # Its expected answers must not become documents.
                raise refuse(str(place), "this is a suite. Unzip it, and name its folder.")
        else:
            files = {place.name: read_file(place)}
        for name, data in files.items():
            if self._is_there(name, data):
                continue
            if FOLDER + name in self.files or self._new.setdefault(FOLDER + name, data) != data:
                hint = f"Rename one, or copy the newer into {self.path / FOLDER} yourself."
                raise refuse(str(place), f"the suite has another document named “{name}”. {hint}")
        return cases

    def _is_there(self, name: str, data: bytes) -> bool:
        return any(path in self.files and self.files[path] == data for path in (FOLDER + name, name))

    def _read(self) -> Suite:
        if has_cases(self.files) or table_of(self.files):
            source = source_at(self.path)
        else:
            kept = [*document_paths(self.files), *([CONFIG_FILE] if CONFIG_FILE in self.files else [])]
            source = Source(self.path.name, {name: self.files[name] for name in kept})
        layers: list[Any] = [source.files, self._new]
        source = Source(source.name, ChainMap(*layers), source.roles)
        return read_source(source, needs_checks=False, may_be_empty=True, keeps_faulty=True)

    def write(self, changed: Mapping[str, bytes]) -> None:
        """The documents first and the ledger last, so that a write which fails leaves a suite that can go on."""
        config = {} if self.files else with_config({}, self.path.resolve().name, {"name": self.path.resolve().name})
        for name, data in sorted({**config, **self._new, **changed}.items(), key=lambda item: _turn(item[0])):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path / name, data, force=name in self.files)


def _turn(name: str) -> int:
    if name == LEDGER:
        return 2
    return 0 if "/" in name or name == CONFIG_FILE else 1


def _is_suite(path: Path) -> bool:
    return path.is_dir() and (
        (path / CONFIG_FILE).is_file() or has_cases(dict.fromkeys((entry.name for entry in path.iterdir()), b""))
    )


def _may_be_a_document(name: str) -> bool:
    """Images and code lie among documents, and need no copy."""
    return suffix(name) in PROSE_SUFFIXES + TABLE_SUFFIXES
