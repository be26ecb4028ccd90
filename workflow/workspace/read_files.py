"""Notes which of a suite's files are read, so that no output can replace one."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from workflow.formats.files import Files, standard_name
from workflow.suite.documents import FOLDER


class NotedFiles(Mapping[str, bytes]):
    """The files of the suite in `folder`, which remember being read."""

    def __init__(self, files: Files, folder: Path) -> None:
        self._files, self._folder = files, folder.absolute()
        self._read: set[str] = set()

    def __getitem__(self, name: str) -> bytes:
        self._read.add(name)
        return self._files[name]

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def paths(self) -> Iterator[Path]:
        """Where the files that were read may lie. Some names count in any case, and loose documents were renamed."""
        spelled = {standard_name(entry.name): entry for entry in self._folder.glob("*")}
        documents = [entry for name, entry in spelled.items() if f"{name.lower()}/" == FOLDER]
        for name in self._read:
            yield spelled.get(name, self._folder / name)
            if name.startswith(FOLDER):
                places = [folder / name.removeprefix(FOLDER) for folder in documents]
                yield next((path for path in places if path.exists()), self._folder / name.removeprefix(FOLDER))
