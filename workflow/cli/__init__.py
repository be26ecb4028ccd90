"""The `stagecheck` command. Exit status: 0 done or gate passed, 1 gate held, 2 bad input or usage."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from types import FrameType

from workflow import __version__
from workflow.cli.console import results, warn
from workflow.validation.errors import InputError

# Each is a module in `commands`. Only the one in use is imported, which keeps start-up short.
COMMANDS = {
    "serve": "open the workbench in your browser",
    "generate": "write a suite of questions from your documents",
    "run": "run and evaluate a suite",
    "gate": "pass or hold a run, for CI",
    "compare": "show what was fixed and broken between two runs",
    "history": "show runs over time, and when each failing case began to fail",
    "view": "open runs in the workbench",
    "explain": "find what would fix each failed case, and which stage is to blame",
    "sweep": "try every combination of settings",
    "audit": "find wrong answers that the suite's checks would pass",
    "sample": "draw cases at random for a person to decide, to correct the score",
    "review": "apply a person's decisions to a run",
    "judge": "have a chat model settle a run's ungraded and provisional cases",
    "pairwise": "have a chat model compare two runs' answers",
    "connect": "test the connection to a model",
    "budget": "price a month of questions",
    "report": "write a brief for a manager",
    "init": "write a starter suite",
    "build": "write the workbench as a static site",
}
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and gives its exit status."""
    if arguments is None:
        # A run is many small objects with no cycles, which the collector would keep rescanning.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)  # Nor need it scan them on the way out.
        signal.signal(signal.SIGTERM, _as_ctrl_c)
        if hasattr(os, "register_at_fork"):  # A child of the user's code still has to end when it is told to.
            os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    given = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(
        prog="stagecheck",
        description="Shows whether a whole assistant works and, when it does not, which stage failed.",
        epilog="Start with `stagecheck serve` or `stagecheck run campus`.",
    )
    parser.add_argument("--version", action="version", version=f"stagecheck {__version__}")
    commands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    chosen = {name: summary for name, summary in COMMANDS.items() if given[:1] == [name]}
    for name, summary in (chosen or COMMANDS).items():
        # No abbreviations: a flag added later must not change what an old command line means.
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if chosen:
            module = import_module(f"workflow.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(execute=module.execute)
    if not given:
        parser.print_help(sys.stderr)
        return 2
    options = parser.parse_args(given)
    if not (getattr(options, "python", None) or getattr(options, "checks", None)):
        return _execute(options, nullcontext())
    from workflow.cli.isolation import isolated, leave_soon

    owns_process = arguments is None
    status = _execute(options, isolated(options, until_exit=owns_process))
    if owns_process:
        leave_soon(status)
    return status


def _as_ctrl_c(number: int, frame: FrameType | None) -> None:
    """CI ends a job this way, and the calls under way are paid for all the same."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


def _execute(options: argparse.Namespace, isolation: AbstractContextManager[None]) -> int:
    try:
        with isolation:
            return int(options.execute(options) or 0)
    except InputError as error:
        for problem in error.problems:
            warn(f"error: {problem}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), results().fileno())  # The reader has gone, as `head` does.
    except OSError as error:
        warn(f"error: {error}")
    except KeyboardInterrupt:
        warn("Stopped.")
        return _INTERRUPTED
    return 2
