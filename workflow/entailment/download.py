"""Downloads one of the model's files on CPython. It gets its name only once it is whole and its hash is right."""

import hashlib
import os
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from workflow.entailment.model import HUB, MODEL, TOKENIZER, WEIGHTS, ModelFile
from workflow.validation.errors import InputError, refuse

_CHUNK_BYTES = 1 << 20
_SILENCE_SECONDS = 300


def download(file: ModelFile, folder: Path) -> Iterator[int]:
    """Yields the size of each piece as it arrives."""
    draft, digest = folder / f"{file.name}.{os.getpid()}.part", hashlib.sha256()
    try:
        with draft.open("wb") as target:
            for chunk in _chunks(file):
                target.write(chunk)
                digest.update(chunk)
                yield len(chunk)
        if digest.hexdigest() != file.sha256:
            raise _failure(file, "what arrived is incomplete, or is another file")
        draft.replace(folder / file.name)
    finally:
        draft.unlink(missing_ok=True)


def _chunks(file: ModelFile) -> Iterator[bytes]:
    url, received = file.url(os.environ.get("HF_ENDPOINT") or HUB), 0
    try:
        is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = build_opener(ProxyHandler({} if is_local else None))
        with opener.open(Request(url, headers={"User-Agent": "stagecheck"}), timeout=_SILENCE_SECONDS) as response:
            while received <= file.size and (chunk := response.read(_CHUNK_BYTES)):
                received += len(chunk)
                yield chunk
    except HTTPError as error:
        raise _failure(file, f"HTTP {error.code}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise _failure(file, str(error.reason if isinstance(error, URLError) else error)) from None


def _failure(file: ModelFile, reason: str) -> InputError:
    return refuse(
        "",
        f"The local model's {file.name} could not be downloaded ({reason}). Check the connection and try again, "
        f"set HF_ENDPOINT to a mirror, or put {WEIGHTS.name} and {TOKENIZER.name} from {HUB}/{MODEL} in a folder "
        "and name it in STAGECHECK_MODEL_DIR.",
    )
