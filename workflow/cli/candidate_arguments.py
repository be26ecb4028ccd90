"""The arguments that say who answers and who grades, for the commands that make a run."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workflow.api.job import Job
from workflow.candidates.pace import PACE
from workflow.cli.arguments import add_options, add_recorded, add_settings, job_of, load_python
from workflow.cli.model_arguments import add_connection, add_meaning
from workflow.pipeline.settings import MODEL_SETTINGS
from workflow.validation.errors import refuse


def add_candidate(parser: argparse.ArgumentParser) -> None:
    """The workflow's settings, the other candidates, and the graders."""
    add_settings(parser)
    group = parser.add_argument_group("candidate (default: the built-in workflow)")
    add_recorded(group)
    group.add_argument("--python", metavar="FILE:FUNCTION", help="call your own assistant with each task")
    group.add_argument("--url", help="POST each task to your assistant as JSON. --map finds the answer in its reply")
    about = "another JSON body, with {{question}}, {{history}}, {{messages}}, {{conversation}} or {{inputs.NAME}}"
    group.add_argument("--body", metavar="TEMPLATE", help=about)
    about = "sent to that URL alone, and never stored. $NAME is read from the environment"
    group.add_argument("--header", metavar="'NAME: VALUE'", action="append", help=about)
    about = "start this program for each task, with the task as JSON on its standard input"
    group.add_argument("--command", metavar="'PROGRAM ARGS'", help=about)
    group.add_argument("--reuse", metavar="RUN", help="check an earlier run's answers again, and keep what was judged")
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
    add_meaning(parser)


def job_with_candidate(options: argparse.Namespace) -> Job:
    """The job that the flags describe. This runs the file that --python names."""
    return job_of(options, assistant=_assistant(options.python) if options.python else None)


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
