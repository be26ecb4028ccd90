"""Keeps users' code from moving or ending the process that it runs in."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Each ends the process with no exception to catch, and possibly with status 0.
_EXITS = ("_exit", "execv", "execve")
_REAL = {name: getattr(os, name) for name in _EXITS if hasattr(os, name)}
_lock = threading.Lock()
_guards = 0


class ExitBlocked(BaseException):
    """Raised in place of ending the process, which would lose the run."""


def exit_now(status: int) -> None:
    """Ends the process, guarded or not."""
    _REAL["_exit"](status)


def _blocked(name: str) -> Callable[..., Any]:
    owner = os.getpid()

    def call(*arguments: Any, **keywords: Any) -> Any:
        if _guards and os.getpid() == owner:  # A forked child ends in just this way.
            raise ExitBlocked(f"os.{name} would have ended the whole run")
        return _REAL[name](*arguments, **keywords)

    return call


def block_exits() -> None:
    """Makes `os._exit` and `os.exec…` raise `ExitBlocked`, until `allow_exits` has been called as often."""
    global _guards
    with _lock:
        _guards += 1
        for name in _REAL:
            setattr(os, name, _blocked(name))


def allow_exits() -> None:
    """Undoes one `block_exits`."""
    global _guards
    with _lock:
        _guards -= 1
        if not _guards:
            vars(os).update(_REAL)


@contextmanager
def process_kept() -> Iterator[None]:
    """The process outlives the block, and is then in the directory where it was before."""
    directory = os.getcwd()
    block_exits()
    try:
        yield
    finally:
        allow_exits()
        with suppress(OSError):
            os.chdir(directory)
