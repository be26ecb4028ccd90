"""The terminal. Users' text is kept to one line, and cannot move the cursor or forge a verdict."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from workflow.runtime.progress import Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 2
_REDRAW_SECONDS = 0.1
_ERASE_LINE = "\r\x1b[K"
_diverted: list[TextIO] = []
# The terminal on which a progress bar stands, if one does.
_under_a_bar: list[TextIO] = []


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


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _printable(stream: TextIO, text: str) -> str:
    encoding = stream.encoding or "utf-8"
    return _CONTROL.sub(" ", text).encode(encoding, "replace").decode(encoding)


def _erase_bar() -> None:
    while _under_a_bar:
        stream = _under_a_bar.pop()
        stream.write(_ERASE_LINE)
        stream.flush()


def _write(stream: TextIO, lines: Iterable[str]) -> None:
    _erase_bar()
    printable = [_printable(stream, line) for line in lines]
    if printable and _is_terminal(stream):
        from workflow.cli.colour import print_lines

        print_lines(stream, printable)
    else:
        stream.write("".join(f"{line}\n" for line in printable))
    stream.flush()


def say_table(rows: Sequence[Sequence[object]]) -> None:
    """Prints a table whose first row is its header."""
    stream = results()
    if _is_terminal(stream):
        from workflow.cli.colour import print_table

        _erase_bar()
        print_table(stream, [[_printable(stream, str(cell)) for cell in row] for row in rows])
    else:
        from workflow.reports.terminal import columns

        say(*columns(rows))


def say(*lines: str) -> None:
    """Prints lines on standard output."""
    _write(results(), lines)


def warn(*lines: str) -> None:
    """Prints lines on standard error."""
    _write(sys.stderr, lines)


def say_json(value: object) -> None:
    """Prints one JSON value on standard output."""
    from workflow.runs.run import encode

    _erase_bar()
    stream = results()
    stream.flush()
    stream.buffer.write(encode(value))
    stream.buffer.write(b"\n")
    stream.buffer.flush()


class ProgressLines:
    """Says how far a long job is: by a bar on a terminal, and else by a line every few seconds."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS

    def __call__(self, progress: Progress) -> None:
        if time.monotonic() < self._due:
            return
        if not _is_terminal(sys.stderr):
            self._due = time.monotonic() + _QUIET_SECONDS
            warn(f"{progress.activity}: {progress.done:,} of {progress.total:,}")
            return
        from workflow.cli.colour import draw_progress

        self._due = time.monotonic() + _REDRAW_SECONDS
        _erase_bar()
        draw_progress(sys.stderr, progress)
        _under_a_bar.append(sys.stderr)
