"""An assistant behind a URL, on loopback."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Sent:
    """`body` is a text, an object, or a list of pieces that are sent one by one."""

    body: object = ""
    status: int = 200
    delay: float = 0
    kind: str = "application/json"
    is_cut_off: bool = False
    is_dropped: bool = False


def events(*items):
    pieces = [f"data: {item if isinstance(item, str) else json.dumps(item)}\n\n" for item in items]
    return Sent(pieces, kind="text/event-stream")


class AssistantServer(ThreadingHTTPServer):
    """`script` is a function from the request's JSON to a `Sent`, or to its body."""

    request_queue_size = 64

    def __init__(self, script=lambda request: "yes"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.headers, self.allows_pages = script, [], [], True
        self.url = f"http://127.0.0.1:{self.server_port}/chat"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_OPTIONS(self):
        self._send(Sent())

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        sent = self.server.script(request)
        self._send(sent if isinstance(sent, Sent) else Sent(sent))

    def _send(self, sent):
        time.sleep(sent.delay)
        if sent.is_dropped:
            self.close_connection = True
            return
        body = json.dumps(sent.body) if isinstance(sent.body, dict) else sent.body
        headers = {"Content-Type": sent.kind, "Transfer-Encoding": "chunked", "Connection": "close"}
        if self.server.allows_pages:
            headers |= {
                "Access-Control-Allow-Origin": "*",
                "Access-Control-Allow-Headers": "content-type, authorization",
            }
        with suppress(ConnectionError):
            self.send_response(sent.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in filter(None, body if isinstance(body, list) else [body]):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece.encode()), piece.encode()))
            self.wfile.write(b"" if sent.is_cut_off else b"0\r\n\r\n")

    def log_message(self, *arguments):
        pass
