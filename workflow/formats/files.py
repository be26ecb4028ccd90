"""Collects the files of a folder or a zip, within the limits on size."""

import io
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, TypeAlias, cast

from workflow.validation import limits
from workflow.validation.errors import refuse

if TYPE_CHECKING:
    from zipfile import ZipFile

Files: TypeAlias = Mapping[str, bytes]
_ZSTANDARD = 93


def suffix(name: str) -> str:
    """The extension in lower case, with its dot."""
    return PurePosixPath(name).suffix.lower()


def is_clutter(name: str) -> bool:
    """Hidden files, and what operating systems and office programs leave behind."""
    return any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini")
        for part in name.split("/")
    )


def standard_name(path: str) -> str:
    """Names with a fixed meaning count in any case, as they do on Windows and macOS."""
    if path.lower() in ("suite.json", "corpus.jsonl", "queries.jsonl", "qrels/test.tsv"):
        return path.lower()
    top, slash, rest = path.partition("/")
    if slash and top.lower() == "documents":
        return f"documents/{rest}"
    return path


def check_size(name: str, size: int) -> None:
    """Refuses a file that is over the limit."""
    if size > limits.FILE_BYTES:
        raise refuse(name, f"the file is larger than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB. Split it.")


def read_file(path: Path) -> bytes:
    """The bytes of a file or a pipe, refused if it is unreadable or too large."""
    try:
        check_size(str(path), path.stat().st_size)
        with path.open("rb") as file:
            # A pipe reports no size, so it is read in pieces.
            data = bytearray()
            while piece := file.read(8 * limits.MEGABYTE):
                data += piece
                check_size(str(path), len(data))
    except OSError as error:
        raise refuse(str(path), f"the file cannot be read ({error.strerror}). Check the path.") from None
    return bytes(data)


def read_inside(folder: Path, name: str) -> bytes:
    """A file that a table names. A table from someone else must not be able to reach the rest of the disk."""
    path = (folder / name.replace("\0", "")).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise refuse(name, "it is outside the folder of the table that names it. Move it there.")
    return read_file(path)


def file_named(files: Files, name: str) -> bytes:
    """A file that a cell names, which may have been brought without its folder."""
    for path in (name, name.rpartition("/")[2]):
        if path in files:
            return files[path]
    raise refuse(name, "this file is not in the suite. Add it under Suite.")


class Folder(Mapping[str, bytes]):
    """A folder's files by relative path. Each is read when it is asked for, so unrelated files cost nothing."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._names = {standard_name(path): path for path in sorted(self._walk(root))}

    def _walk(self, folder: Path) -> Iterator[str]:
        for entry in folder.iterdir():
            if is_clutter(entry.name):
                continue
            if entry.is_file():
                yield entry.relative_to(self._root).as_posix()
            elif entry.is_dir() and not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
                yield from self._walk(entry)

    def __getitem__(self, name: str) -> bytes:
        return read_file(self._root / self._names[name])

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def open_archive(name: str, data: bytes) -> "ZipFile":
    """A zip, xlsx or DOCX file. Its declared sizes are checked here, and `zipfile` reads no further than those."""
    import zipfile

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, EOFError, OSError):
        raise refuse(
            name, "the file is damaged, protected by a password, or not what its name says. Save it again."
        ) from None
    members = archive.infolist()
    if len(members) > limits.ARCHIVE_MEMBERS:
        raise refuse(name, f"it holds more than the limit of {limits.ARCHIVE_MEMBERS:,} files. Split it.")
    if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        raise refuse(
            name, f"it unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MEGABYTE} MB. Split it."
        )
    methods = {member.compress_type for member in members}
    if not methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _ZSTANDARD}:
        raise refuse(name, "it uses an unusual compression. Save it as an ordinary zip.")
    if _ZSTANDARD in methods and sys.version_info < (3, 14):
        from backports.zstd import zipfile as with_zstandard

        return cast("ZipFile", with_zstandard.ZipFile(io.BytesIO(data)))
    return archive


def read_member(name: str, archive: "ZipFile", member: str) -> bytes:
    """One file of an archive, refused if it is damaged or too large."""
    size = archive.getinfo(member).file_size
    check_size(f"{name}/{member}", size)
    try:
        with archive.open(member) as file:
            return file.read(size + 1)
    except Exception:  # zipfile and zlib raise a dozen types for one thing: damage.
        raise refuse(name, f"{member} is damaged or protected by a password. Save the file again.") from None


def unzip(name: str, data: bytes) -> dict[str, bytes]:
    """The files of a zip by path, without folders and clutter."""
    with open_archive(name, data) as archive:
        files = {}
        for member in dict.fromkeys(archive.namelist()):
            path = member.replace("\\", "/").removeprefix("./")
            if not path.endswith("/") and not is_clutter(path):
                files[path] = read_member(name, archive, member)
        return files


def without_wrapper(files: Files) -> tuple[str, dict[str, bytes]]:
    """Takes off the folders that enclose everything, and gives the innermost one's name."""
    wrapper, inner = "", dict(files)
    while all("/" in name for name in inner):
        tops = {name.partition("/")[0] for name in inner}
        if len(tops) != 1:
            break
        top = tops.pop()
        if top.lower() == "documents":
            break
        wrapper = top
        inner = {name.partition("/")[2]: data for name, data in inner.items()}
    return wrapper, {standard_name(name): data for name, data in inner.items()}


def make_zip(files: Files) -> bytes:
    """A compressed zip of the files, in the order of their names."""
    import zipfile

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(files):
            archive.writestr(name, files[name])
    return packed.getvalue()
