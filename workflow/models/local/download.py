"""Where a model's files are on CPython: in a folder that the user names, or downloaded once into their cache."""

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from workflow.models.local.files import HUB, LocalModel, ModelFile
from workflow.models.local.model import ENTAILMENT
from workflow.runtime.progress import Progress, Steps
from workflow.validation.errors import InputError, refuse

_CHUNK_BYTES = 1 << 20
_SILENCE_SECONDS = 300


def download(model: LocalModel, file: ModelFile, folder: Path) -> Iterator[int]:
    """Yields the size of each piece as it arrives."""
    draft, digest = folder / f"{file.name}.{os.getpid()}.part", hashlib.sha256()
    try:
        with draft.open("wb") as target:
            for chunk in _chunks(model, file):
                target.write(chunk)
                digest.update(chunk)
                yield len(chunk)
        if digest.hexdigest() != file.sha256:
            raise _failure(model, file, "what arrived is incomplete, or is another file")
        draft.replace(folder / file.name)
    finally:
        draft.unlink(missing_ok=True)


def _chunks(model: LocalModel, file: ModelFile) -> Iterator[bytes]:
    url, received = file.url(os.environ.get("HF_ENDPOINT") or HUB), 0
    try:
        is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = build_opener(ProxyHandler({} if is_local else None))
        request = Request(url, headers={"User-Agent": "stagecheck"})
        if token := os.environ.get("HF_TOKEN"):  # Not for the storage that the hub redirects to.
            request.add_unredirected_header("Authorization", f"Bearer {token.strip()}")
        with opener.open(request, timeout=_SILENCE_SECONDS) as response:
            while received <= file.size and (chunk := response.read(_CHUNK_BYTES)):
                received += len(chunk)
                yield chunk
    except HTTPError as error:
        raise _failure(model, file, f"HTTP {error.code}") from None
    except ValueError:  # Its own words could show the token.
        raise _failure(model, file, "HF_ENDPOINT or HF_TOKEN is malformed") from None
    except (OSError, HTTPException) as error:
        raise _failure(model, file, str(error.reason if isinstance(error, URLError) else error)) from None


def _failure(model: LocalModel, file: ModelFile, reason: str) -> InputError:
    names = " and ".join(item.name for item in reversed(model.files))
    return refuse(
        "",
        f"The {model.label}'s {file.name} could not be downloaded ({reason}). Check the connection and try again, "
        f"set HF_ENDPOINT to a mirror, or put {names} from {model.page} in a folder "
        f"and name it in {model.variable}.",
    )


_ABANDONED_SECONDS = 3600


def cache_folder(model: LocalModel = ENTAILMENT) -> Path:
    """Where downloaded files are kept."""
    if named := os.environ.get("XDG_CACHE_HOME"):
        base = Path(named)
    elif sys.platform == "win32":
        base = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    else:
        base = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    return base / "stagecheck" / f"{model.name.rpartition('/')[2]}-{model.revision[:12]}"


def obtain(chosen: Path | None, announce: Callable[[str], None], model: LocalModel = ENTAILMENT) -> Steps[Path]:
    """A folder with the right files. One that the user chose, here or in the model's variable, is only read."""
    if named := chosen or os.environ.get(model.variable):
        return _checked(model, Path(named).expanduser())
    folder = cache_folder(model)
    try:
        if missing := [file for file in model.files if not _is_intact(file, folder)]:
            yield from _download(model, missing, folder, announce)
    except OSError as error:
        hint = "Make room there, or set XDG_CACHE_HOME to another folder."
        raise refuse(str(folder), f"the {model.label} cannot be kept here ({error.strerror}). {hint}") from None
    return folder


def already_here(model: LocalModel, file: ModelFile) -> bytes:
    """The file if this machine has it, and else nothing."""
    folder = Path(os.environ.get(model.variable) or cache_folder(model)).expanduser()
    with suppress(OSError):
        if _is_intact(file, folder):
            return (folder / file.name).read_bytes()
    return b""


def _checked(model: LocalModel, folder: Path) -> Path:
    for file in model.files:
        path, hint = folder / file.name, f"Download it from {file.url()}, or name no folder."
        try:
            if not _is_intact(file, folder):
                fault = "is damaged, or belongs to another model" if path.exists() else "is missing"
                raise refuse(str(path), f"this file of the {model.label} {fault}. {hint}")
        except OSError as error:
            raise refuse(str(path), f"the file cannot be read ({error.strerror}). {hint}") from None
    return folder


def _download(model: LocalModel, files: list[ModelFile], folder: Path, announce: Callable[[str], None]) -> Steps[None]:
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        raise _failure(model, files[0], "HF_HUB_OFFLINE is set")
    folder.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(folder)
    done, total = 0, round(sum(file.size for file in files) / 1e6)
    announce(f"Downloading the {model.label} {model.name} ({total} MB, once) to {folder}.")
    for file in files:
        for size in download(model, file, folder):
            done += size
            yield Progress(model.downloading, round(done / 1e6), total)
        _leave(_receipt(file, folder))


def _remove_abandoned(folder: Path) -> None:
    """Removes what a killed process left. A recent draft may be another process's download."""
    for draft in folder.glob("*.part"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def _is_intact(file: ModelFile, folder: Path) -> bool:
    path = folder / file.name
    if not path.is_file() or path.stat().st_size != file.size:
        return False
    receipt = _receipt(file, folder)
    if os.path.exists(receipt):  # Unlike `Path.exists`, it does not raise for a cache that cannot be read.
        return True
    with path.open("rb") as data:
        if hashlib.file_digest(data, "sha256").hexdigest() != file.sha256:
            return False
    _leave(receipt)
    return True


def _receipt(file: ModelFile, folder: Path) -> Path:
    """An empty file, whose name says that this file had the right hash when it was last changed."""
    path = (folder / file.name).resolve()
    status = path.stat()
    identity = ascii((str(path), status.st_ino, status.st_mtime_ns, status.st_ctime_ns, file.sha256))
    return cache_folder() / "checked" / hashlib.sha256(identity.encode()).hexdigest()[:32]


def _leave(receipt: Path) -> None:
    with suppress(OSError):  # Without it, the file is only hashed again.
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
