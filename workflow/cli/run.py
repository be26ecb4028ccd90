import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workflow.api.session import Session
from workflow.candidates.pace import PACE
from workflow.cli.arguments import add_options, add_recorded, add_settings, add_suite, job_of, load_python
from workflow.cli.console import warn
from workflow.cli.model_arguments import add_connection
from workflow.cli.run_output import add_run_output, check_run_output, deliver
from workflow.cli.writing import save_elsewhere
from workflow.pipeline.settings import MODEL_SETTINGS
from workflow.runs.run import encode
from workflow.validation.errors import InputError, refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    add_run_output(parser)
    parser.add_argument("--name", help="a name for the run")
    parser.add_argument("--split", choices=("dev", "test", "all"), help="which cases to score (default: dev)")
    add_settings(parser)
    group = parser.add_argument_group("candidate (default: the built-in workflow)")
    add_recorded(group)
    group.add_argument("--python", metavar="FILE:FUNCTION", help="call your own assistant with each task")
    add_options(group, [PACE["trials"]])
    model = add_connection(parser, required=False)
    model.add_argument(
        "--judge-model", metavar="NAME", help="also judge rubrics and long references, at the same endpoint"
    )
    model.add_argument("--prompt", metavar="FILE", type=Path, help="the system prompt (default: the suite's)")
    add_options(model, [option for option in MODEL_SETTINGS.values() if option.name != "prompt"])
    model.add_argument(
        "--prices", metavar="FILE", type=Path, help="price the tokens, so that the run has a machine cost"
    )


def execute(options: argparse.Namespace) -> None:
    job = job_of(options, assistant=_assistant(options.python) if options.python else None)
    session = Session(options.suite, job)
    spec = session.candidate()
    check_run_output(options, session.inputs())
    try:
        run = session.run(spec)
    except InputError as error:
        if options.python:
            _keep_unjudged(error)
        raise
    deliver(run, options, session.inputs())


def _keep_unjudged(error: InputError) -> None:
    """A function's answers are kept nowhere else, and must not be lost to a judge that stopped."""
    from workflow.grading.grader import JudgeStopped

    if isinstance(error, JudgeStopped) and (spare := save_elsewhere(encode(error.run))):
        warn(f"The answers are saved in {spare}. `stagecheck judge` can go on from there.")


def _assistant(given: str) -> Callable[[Any], Any]:
    from workflow.supervision.usercode import own_functions

    file, _, name = given.rpartition(":")
    if not file or not name.isidentifier():
        raise refuse("--python", f"“{given}” names no function. Write FILE:FUNCTION, such as bot.py:answer.")
    module = load_python(Path(file))
    function: Callable[[Any], Any] | None = getattr(module, name, None)
    if function is None or not callable(function):
        raise refuse(file, f"it has no function `{name}`. It has: {', '.join(own_functions(module)) or 'none'}.")
    return function
