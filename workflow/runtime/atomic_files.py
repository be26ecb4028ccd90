"""Writes a file whole or not at all, and never over another unless that is asked for."""

import os
from pathlib import Path

from workflow.validation.errors import InputError, refuse


def file_exists(path: Path) -> InputError:
    return refuse(str(path), "the file exists. Choose another name, or add --force to replace it.")


def unwritable(path: Path, error: OSError) -> InputError:
    return refuse(str(path), f"it could not be written ({error.strerror}), and nothing was changed. Try another place.")


def draft_beside(path: Path) -> Path:
    return path.with_name(f".stagecheck-{os.urandom(6).hex()}.tmp")


def write_atomically(path: Path, data: bytes, force: bool) -> None:
    """The file is there whole, or as it was before."""
    try:
        if force and path.exists() and not path.is_file():  # A device or a pipe is written to, never replaced.
            path.write_bytes(data)
        else:
            _write_and_move(path.resolve(), data, force)
    except FileExistsError:
        raise file_exists(path) from None
    except OSError as error:
        raise unwritable(path, error) from None


def _write_and_move(path: Path, data: bytes, force: bool) -> None:
    draft = draft_beside(path)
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
