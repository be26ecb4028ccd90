"""Serves the site from memory on loopback. No path in a request ever reaches the file system."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import unquote

from workflow.validation.errors import InputError

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".py": "text/plain; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}


def make_server(
    files: dict[str, bytes], port: int, private: Mapping[str, Callable[[], bytes]] | None = None
) -> ThreadingHTTPServer:
    """A server for the files, bound to the port but not yet serving. Each of `private` is read when it is asked for."""

    def content_of(name: str, host: str) -> bytes | None:
        # Another site could point a name of its own at this machine, and would then be allowed to read the reply.
        if private and name in private and host.rpartition(":")[0] in ("127.0.0.1", "localhost"):
            with suppress(InputError):
                return private[name]()
        return files.get(name)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            name = unquote(self.path.partition("?")[0]).removeprefix("/")
            if not name or name.endswith("/"):
                name += "index.html"
            if (content := content_of(name, self.headers.get("Host", ""))) is None:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", _TYPES.get(PurePosixPath(name).suffix, "application/octet-stream"))
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Cache-Control", "no-cache")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

        def handle(self) -> None:
            try:
                super().handle()
            except ConnectionError:  # A closed tab is no fault of the server's.
                self.close_connection = True

        def log_message(self, format: str, *args: object) -> None:
            """Keeps the terminal for the URL alone."""

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)
