"""Isolates a command from the user's code, which may change directory, print, exit or leave threads behind."""

import argparse
import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO

from workflow.cli import console
from workflow.cli.output_files import INPUT_OPTIONS, OUTPUT_OPTIONS
from workflow.runtime.user_code import block_exits, exit_now, process_guarded
from workflow.validation.errors import InputError
from workflow.workspace.on_disk import locate

# How long the user's threads and child processes may go on after the command has finished.
LINGER_SECONDS = 3
_STDOUT, _STDERR = 1, 2
# What is never to be undone. It is held here because collecting it would undo it.
_for_good: list[ExitStack] = []


@contextmanager
def isolated(options: argparse.Namespace, *, until_exit: bool) -> Iterator[None]:
    """With `until_exit`, standard output and exits stay guarded afterwards, since a late thread may still act."""
    with ExitStack() as undo, process_guarded():
        as_given = _pin_paths(options)
        _divert_output(options, undo)
        if until_exit:
            block_exits()
            _for_good.append(undo.pop_all())
        try:
            yield
        except InputError as error:
            error.problems = [item._replace(file=as_given.get(item.file, item.file)) for item in error.problems]
            raise


def _pin_paths(options: argparse.Namespace) -> dict[str, str]:
    """Makes every path absolute, and gives each one's spelling on the command line."""
    options.started_in = here = Path.cwd()
    suite = str(here / locate(options.suite))
    as_given, options.suite = {suite: options.suite}, suite

    def pinned(value: Any) -> Any:
        as_given.setdefault(str(here / value), str(value))
        return type(value)(here / value)

    for name in (*INPUT_OPTIONS, *OUTPUT_OPTIONS):
        value = getattr(options, name, None)
        if name in ("answers", "rules") and not (value and Path(value).exists()):
            continue  # It may be one of a built-in suite's own files.
        if value:
            setattr(options, name, [pinned(item) for item in value] if isinstance(value, list) else pinned(value))
    if file := (getattr(options, "python", None) or "").rpartition(":")[0]:
        options.python = pinned(file) + options.python.removeprefix(file)
    return as_given


def _divert_output(options: argparse.Namespace, undo: ExitStack) -> None:
    """Sends all but the command's own output to standard error, by descriptor, which child processes inherit."""
    results: TextIO = sys.stdout
    results.flush()
    kept = os.dup(_STDOUT)
    undo.callback(os.close, kept)
    for name in OUTPUT_OPTIONS:
        with suppress(OSError):
            if (path := getattr(options, name, None)) and os.path.samestat(path.stat(), os.fstat(kept)):
                setattr(options, name, Path(f"/dev/fd/{kept}"))  # As in `-o /dev/stdout`.
    undo.callback(os.dup2, kept, _STDOUT)
    undo.callback(results.flush)
    os.dup2(_STDERR, _STDOUT)
    with suppress(OSError, ValueError):  # A stream that stands in for standard output has no descriptor.
        if results.fileno() == _STDOUT:
            results = open(kept, "w", encoding=results.encoding, closefd=False)  # noqa: SIM115
    undo.enter_context(console.results_to(results))
    undo.enter_context(redirect_stdout(sys.stderr))


def leave_soon(status: int) -> None:
    """Python waits at exit for threads and child processes, and one that ran out of time may never end."""

    def leave() -> None:
        console.warn("warning: your code left work running, which was ended.")
        _end_children(0)
        atexit._run_exitfuncs()
        sys.stderr.flush()
        exit_now(status)

    def on_threads_ended() -> None:
        timer.cancel()
        _end_children(LINGER_SECONDS)

    timer = threading.Timer(LINGER_SECONDS, leave)
    timer.daemon = True
    timer.start()
    atexit.register(on_threads_ended)


def _end_children(patience: float) -> None:
    multiprocessing = sys.modules.get("multiprocessing")
    for child in multiprocessing.active_children() if multiprocessing else []:
        if not child.daemon:
            child.join(patience)
            patience = 0
            child.terminate()
