"""The terminal. Users' text is kept to one line, and cannot move the cursor or forge a verdict."""

import re
import sys
import time
from collections.abc import Iterable
from typing import TextIO

from workflow.supervision.progress import Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 2


def _write(stream: TextIO, lines: Iterable[str]) -> None:
    text = "".join(_CONTROL.sub(" ", line) + "\n" for line in lines)
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "replace").decode(encoding))
    stream.flush()


def say(*lines: str) -> None:
    """Prints lines on standard output."""
    _write(sys.stdout, lines)


def warn(*lines: str) -> None:
    """Prints lines on standard error."""
    _write(sys.stderr, lines)


def say_json(value: object) -> None:
    """Prints one JSON value on standard output."""
    from workflow.runs.run import encode

    sys.stdout.flush()
    sys.stdout.buffer.write(encode(value))
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()


class ProgressLines:
    """Says how far a long job is, every few seconds. A short job says nothing."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS

    def __call__(self, progress: Progress) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _QUIET_SECONDS
            warn(f"{progress.activity}: {progress.done:,} of {progress.total:,}")
