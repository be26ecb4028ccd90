"""The terminal. Users' text is kept to one line, and cannot move the cursor or forge a verdict."""

import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from workflow.runtime.progress import Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 2
_diverted: list[TextIO] = []


def results() -> TextIO:
    """The real standard output, even while `sys.stdout` leads elsewhere."""
    return _diverted[-1] if _diverted else sys.stdout


@contextmanager
def results_to(stream: TextIO) -> Iterator[None]:
    """Has `say` and `say_json` write to this stream."""
    _diverted.append(stream)
    try:
        yield
    finally:
        _diverted.pop()


def _write(stream: TextIO, lines: Iterable[str]) -> None:
    text = "".join(_CONTROL.sub(" ", line) + "\n" for line in lines)
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "replace").decode(encoding))
    stream.flush()


def say(*lines: str) -> None:
    """Prints lines on standard output."""
    _write(results(), lines)


def warn(*lines: str) -> None:
    """Prints lines on standard error."""
    _write(sys.stderr, lines)


def say_json(value: object) -> None:
    """Prints one JSON value on standard output."""
    from workflow.runs.run import encode

    stream = results()
    stream.flush()
    stream.buffer.write(encode(value))
    stream.buffer.write(b"\n")
    stream.buffer.flush()


class ProgressLines:
    """Says how far a long job is, every few seconds. A short job says nothing."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS

    def __call__(self, progress: Progress) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _QUIET_SECONDS
            warn(f"{progress.activity}: {progress.done:,} of {progress.total:,}")
