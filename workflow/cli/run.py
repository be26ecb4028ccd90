import argparse
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from workflow.cli.arguments import add_recorded, add_settings, add_suite, between, job_from, load_python
from workflow.cli.console import ProgressLines
from workflow.cli.run_output import add_run_output, check_run_output, deliver
from workflow.errors import refuse
from workflow.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    add_run_output(parser)
    parser.add_argument("--name", default="", help="a name for the run")
    parser.add_argument(
        "--split", choices=("dev", "test", "all"), default="dev", help="which cases to score (default: dev)"
    )
    add_settings(parser)
    group = parser.add_argument_group("candidate (default: the built-in workflow)")
    add_recorded(group)
    group.add_argument("--python", metavar="FILE:FUNCTION", help="call your own assistant with each task")
    group.add_argument("--trials", metavar="N", type=between(int, 1, 1000), default=1, help="ask each question N times")
    group.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=between(float, 0.001, 86_400),
        default=60,
        help="for one call (default: 60)",
    )
    group.add_argument(
        "--concurrency", metavar="N", type=between(int, 1, 256), default=4, help="calls at a time (default: 4)"
    )


def execute(options: argparse.Namespace) -> None:
    check_run_output(options)
    with redirect_stdout(sys.stderr):  # Whatever the user's code prints must stay out of the JSON.
        job = replace(
            job_from(options),
            assistant=_assistant(options.python) if options.python else None,
            split=options.split,
            trials=options.trials,
            timeout=options.timeout,
            concurrency=options.concurrency,
        )
        run = Session(job, ProgressLines()).run()
    deliver(replace(run, name=options.name), options)


def _assistant(given: str) -> Callable[[Any], Any]:
    from workflow.usercode import own_functions

    file, _, name = given.rpartition(":")
    if not file or not name.isidentifier():
        raise refuse("--python", f"“{given}” names no function. Write FILE:FUNCTION, such as bot.py:answer.")
    module = load_python(Path(file))
    function: Callable[[Any], Any] | None = getattr(module, name, None)
    if function is None or not callable(function):
        raise refuse(file, f"it has no function `{name}`. It has: {', '.join(own_functions(module)) or 'none'}.")
    return function
