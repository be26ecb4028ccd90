import argparse
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from workflow.cli.arguments import add_recorded, add_settings, add_suite, between, job_from, load_python
from workflow.cli.console import ProgressLines
from workflow.cli.model_arguments import add_connection
from workflow.cli.run_output import add_run_output, check_run_output, deliver
from workflow.pipeline.settings import MOST_CRITIC_ROUNDS, Settings
from workflow.session import Session
from workflow.validation.errors import refuse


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
    model, default = add_connection(parser, required=False), Settings()
    model.add_argument(
        "--judge-model", metavar="NAME", help="also judge rubrics and long references, at the same endpoint"
    )
    model.add_argument("--prompt", metavar="FILE", type=Path, help="the system prompt (default: the suite's)")
    model.add_argument(
        "--critic", metavar="ROUNDS", type=between(int, 0, MOST_CRITIC_ROUNDS), default=0, help="critique and revise"
    )
    model.add_argument("--temperature", metavar="T", type=between(float, 0, 2), help="sent only if given")
    model.add_argument(
        "--max-reply-tokens",
        metavar="N",
        type=between(int, 1, 10**6),
        default=default.max_reply_tokens,
        help="default: %(default)s",
    )
    model.add_argument(
        "--max-tool-calls",
        metavar="N",
        type=between(int, 0, 100),
        default=default.max_tool_calls,
        help="for one answer (default: %(default)s)",
    )
    model.add_argument(
        "--block", metavar="RULE", action="append", default=[], help="block a reply that has this term or /pattern/"
    )
    model.add_argument(
        "--prices", metavar="FILE", type=Path, help="price the tokens, so that the run has a machine cost"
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
        session = Session(job, ProgressLines())
        if options.endpoint or options.model or options.judge_model:
            from workflow.cli.live_run import run_with_model

            run = run_with_model(session, options)
        elif options.prompt or options.critic or options.block or options.prices or options.temperature is not None:
            raise refuse("", "Those flags apply to a model. Name one with --endpoint URL and --model NAME.")
        else:
            run = session.run()
    deliver(replace(run, name=options.name), options)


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
