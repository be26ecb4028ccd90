"""Serves the site from memory on loopback. No request ever reaches the file system."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import unquote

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


def make_server(files: dict[str, bytes], port: int) -> ThreadingHTTPServer:
    """A server for the files, bound to the port but not yet serving."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            name = unquote(self.path.partition("?")[0]).removeprefix("/")
            if not name or name.endswith("/"):
                name += "index.html"
            if name not in files:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", _TYPES.get(PurePosixPath(name).suffix, "application/octet-stream"))
            self.send_header("Content-Length", str(len(files[name])))
            self.send_header("Cache-Control", "no-cache")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(files[name])

        do_HEAD = do_GET

        def handle(self) -> None:
            try:
                super().handle()
            except ConnectionError:  # A closed tab is no fault of the server's.
                self.close_connection = True

        def log_message(self, format: str, *args: object) -> None:
            """Keeps the terminal for the URL alone."""

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)
