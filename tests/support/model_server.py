"""A scripted model service on loopback, speaking both protocols."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    ending: str = "finished"
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    body: str | None = None
    reports_usage: bool = True


def _openai(say):
    calls = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        for n, (name, args) in enumerate(say.calls)
    ]
    reason = {"finished": "tool_calls" if calls else "stop", "cut_off": "length", "refused": "content_filter"}[
        say.ending
    ]
    choice = {
        "message": {"role": "assistant", "content": say.text or None, "tool_calls": calls},
        "finish_reason": reason,
    }
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def _anthropic(say):
    content = [{"type": "text", "text": say.text}] * bool(say.text)
    content += [
        {"type": "tool_use", "id": f"c{n}", "name": name, "input": args} for n, (name, args) in enumerate(say.calls)
    ]
    reason = {"finished": "tool_use" if say.calls else "end_turn", "cut_off": "max_tokens", "refused": "refusal"}[
        say.ending
    ]
    usage = {"input_tokens": 70, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 20, "output_tokens": 10}
    return {"content": content, "stop_reason": reason, "usage": usage}


class ModelServer(ThreadingHTTPServer):
    """`script` is a function from the request's text to a `Say` or a string, or a list of them whose last repeats."""

    request_queue_size = 64

    def __init__(self, script="yes"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.busy, self.most_busy = script, [], 0, 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reply_to(self, text, number):
        script = self.script
        say = (
            script(text)
            if callable(script)
            else script[min(number, len(script) - 1)]
            if isinstance(script, list)
            else script
        )
        return Say(say) if isinstance(say, str) else say

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_OPTIONS(self):
        self._send(204, {"Access-Control-Allow-Headers": self.headers["Access-Control-Request-Headers"]}, "")

    def do_POST(self):
        server, text = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        with server.lock:
            number = len(server.requests)
            headers = {name.lower(): value for name, value in self.headers.items()}
            server.requests.append(
                {"path": self.path, "headers": headers, "text": text, "body": json.loads(text), "at": time.monotonic()}
            )
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        say = server.reply_to(text, number)
        time.sleep(say.delay)
        with server.lock:
            server.busy -= 1
        body = (
            (_anthropic if self.path.endswith("/messages") else _openai)(say)
            if say.status == 200
            else {"error": {"message": say.text}}
        )
        if not say.reports_usage:
            del body["usage"]
        self._send(say.status, say.headers, json.dumps(body) if say.body is None else say.body)

    def _send(self, status, headers, body):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {
                "Access-Control-Allow-Origin": "*",
                "Content-Length": len(body.encode()),
                **headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
