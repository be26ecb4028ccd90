"""A stand-in for the model hub on loopback, and the real model's files to serve from it."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from workflow.models.local.download import obtain
from workflow.models.local.embedding import EMBEDDING
from workflow.models.local.model import FILES
from workflow.runtime.progress import finish


def model_folder():
    """The real files. The first call on a machine downloads them."""
    return finish(obtain(None, print))


def search_model_folder():
    return finish(obtain(None, print, EMBEDDING))


class Hub(ThreadingHTTPServer):
    """`faults` maps a file's name to an HTTP status, "cut", "wrong" or "stall". `asked` lists the names requested."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.faults, self.asked = model_folder(), {}, []
        self.search_folder = search_model_folder()
        self.url, self.hung_up = f"http://127.0.0.1:{self.server_port}", threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """A cancelled download is part of some tests."""

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        file = next(file for file in (*FILES, *EMBEDDING.files) if file.url("") == self.path)
        folder = self.server.folder if file in FILES else self.server.search_folder
        fault = self.server.faults.get(file.name)
        self.server.asked.append(file.name)
        self.server.authorization = self.headers["Authorization"]
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Content-Length", str(0 if isinstance(fault, int) else file.size))
        self.end_headers()
        with (folder / file.name).open("rb") as data:
            if fault == "wrong":
                self.wfile.write(bytes(file.size))
            elif fault in ("cut", "stall"):
                self.wfile.write(data.read(3_000_000))
            elif fault is None:
                shutil.copyfileobj(data, self.wfile, 1 << 20)
        if fault == "stall":
            try:
                self.rfile.read()
            finally:
                self.server.hung_up.set()

    def log_message(self, *arguments):
        pass
