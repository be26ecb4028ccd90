"""Whether reading a stream stays linear in its length: `python -m benchmarks.streams`."""

from collections.abc import Callable

from benchmarks.measuring import Stopwatch, show
from tests.support.assistant_server import events
from workflow.formats.dialects.streams import cells_in_stream

Events = list[object]


def _vercel_calls(size: int) -> Events:
    calls = [
        {"type": "tool-input-available", "toolCallId": n, "toolName": "f", "input": {}} for n in range(1, size // 2)
    ]
    results = [{"type": "tool-output-available", "toolCallId": n, "output": "ok"} for n in range(1, size // 2)]
    return [*calls, *reversed(results), {"type": "finish"}]


def _arguments(size: int) -> Events:
    pieces = [{"name": "f", "arguments": '{"a": "'}, *[{"arguments": "word "}] * size, {"arguments": '"}'}]
    return [
        *({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": piece}]}}]} for piece in pieces),
        "[DONE]",
    ]


STREAMS: dict[str, Callable[[int], Events]] = {
    "OpenAI, text": lambda size: [*[{"choices": [{"delta": {"content": "word "}}]}] * size, "[DONE]"],
    "OpenAI, arguments": _arguments,
    "Vercel, calls": _vercel_calls,
    "Dify, text": lambda size: [*[{"event": "agent_message", "answer": "word "}] * size, {"event": "message_end"}],
    "no dialect": lambda size: [{"token": f"{n} ", "sources": [f"{n}.md"]} for n in range(size)],
}


def seconds(stream: Events) -> float:
    text = "".join(events(*stream).body)
    with Stopwatch() as watch:
        cells_in_stream(text, {})
    return watch.seconds


if __name__ == "__main__":
    rows = [[name, *(f"{seconds(make(size)):.2f} s" for size in (5_000, 50_000))] for name, make in STREAMS.items()]
    show("Reading a stream", [["", "5,000 events", "50,000 events"], *rows])
