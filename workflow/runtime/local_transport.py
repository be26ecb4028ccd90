"""The transport and the reply store for CPython."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from ssl import SSLCertVerificationError
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, OpenerDirector, ProxyHandler, Request, build_opener

from workflow.runtime.concurrency import in_thread
from workflow.runtime.transport import BrokenOff, Response, TooLarge, Unanswered, Unreachable
from workflow.validation import limits


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> None:
        return None


class HttpTransport:
    def __init__(self) -> None:
        self._openers: dict[bool, OpenerDirector] = {}

    async def __call__(self, url: str, headers: dict[str, str], body: str, timeout: float) -> Response:
        is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        if is_local not in self._openers:
            self._openers[is_local] = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))
        request = Request(url, body.encode(), {"User-Agent": "stagecheck"} | headers)
        return await in_thread(lambda: _send(self._openers[is_local], request, timeout))


def _send(opener: OpenerDirector, request: Request, timeout: float) -> Response:
    try:
        try:
            response = opener.open(request, timeout=timeout)
        except HTTPError as error:
            response = error
        with response:
            data = response.read(limits.REPLY_BYTES + 1)
            if len(data) > limits.REPLY_BYTES:
                raise TooLarge
            # A read with a limit does not notice that bytes are still due.
            if response.status == 200 and response.length:
                raise BrokenOff
            # JSON and event streams are UTF-8 by their standards, whatever a header says.
            is_utf8 = response.headers.get_content_subtype().endswith(("json", "event-stream"))
            text = data.decode("utf-8" if is_utf8 else response.headers.get_content_charset("utf-8"), "replace")
            return Response(response.status, {name.lower(): value for name, value in response.headers.items()}, text)
    except LookupError as error:
        raise Unanswered(f"{error}. Have the server reply in UTF-8") from None
    except IncompleteRead:
        raise BrokenOff from None
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, TimeoutError):
            raise TimeoutError from None
        if isinstance(cause, SSLCertVerificationError):
            hint = "If you trust who signed it, name their certificate's file in SSL_CERT_FILE"
            raise Unreachable(f"its certificate is not trusted ({cause.verify_message}). {hint}") from None
        # Only a fault in connecting or sending comes as a URLError.
        kind = Unreachable if isinstance(error, URLError) else Unanswered
        raise kind(f"{cause}. Check that the server is running, and its address and port") from None


class FolderStore:
    """One file for each reply, so that a run that is killed loses none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def get(self, key: str) -> str | None:
        try:
            return (self._folder / f"{key}.json").read_text("utf-8")
        except (OSError, ValueError):
            return None

    async def put(self, key: str, reply: str) -> None:
        self.made()
        draft = self._folder / f"{key}.{os.getpid()}.tmp"
        draft.write_text(reply, "utf-8")
        draft.replace(self._folder / f"{key}.json")

    async def remove(self, keys: Sequence[str]) -> None:
        for key in keys:
            (self._folder / f"{key}.json").unlink(missing_ok=True)

    @contextmanager
    def claim(self, key: str) -> Iterator[bool]:
        """SQLite's lock works on every system, and ends with its process."""
        import sqlite3

        path, is_alone = self._folder / f"{key}.lock", True
        with ExitStack() as held:
            try:
                self.made()
                lock = held.enter_context(closing(sqlite3.connect(path, timeout=0)))
                lock.execute("BEGIN EXCLUSIVE")
            except (OSError, sqlite3.Error) as error:  # In a folder that cannot be written, nothing is shared either.
                is_alone = getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY
            yield is_alone
        if is_alone:
            with suppress(OSError):
                path.unlink()

    def made(self) -> Path:
        """The folder, made if need be."""
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / ".gitignore").write_text("*\n")
        return self._folder
