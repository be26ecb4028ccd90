"""The arguments that say who answers, who grades, and where a model is."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workflow.api.job import DEFAULT_CACHE, SMALLEST_PACK, Job
from workflow.candidates.call_options import CALL_OPTIONS, FOR_THE_ASSISTANT
from workflow.candidates.params import read_params
from workflow.cli.arguments import StoreLast, add_options, add_recorded, add_settings, between, job_of, load_python
from workflow.pipeline.settings import MODEL_SETTINGS
from workflow.validation.errors import refuse


def add_connection(parser: argparse.ArgumentParser, *, required: bool) -> argparse._ArgumentGroup:
    """Where the model is, and how much may be asked of it."""
    group = parser.add_argument_group("model", "The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY.")
    group.add_argument("--endpoint", metavar="URL", required=required, help="the base URL that ends in /v1")
    group.add_argument("--model", metavar="NAME", action=StoreLast, required=required)
    group.add_argument("--protocol", choices=("openai", "anthropic"), help="default: openai")
    group.add_argument("--cache", metavar="DIR", type=Path, help=f"where replies are kept (default: {DEFAULT_CACHE})")
    group.add_argument("--no-cache", action="store_true", help="neither reuse nor keep replies")
    add_options(group, [option for option in CALL_OPTIONS.values() if option.name not in FOR_THE_ASSISTANT])
    return group


def add_routes(parser: argparse.ArgumentParser, via: str, title: str = "judge, with no key") -> argparse._ArgumentGroup:
    """The ways to a model that need no key. `via` is the flag that names a program."""
    group = parser.add_argument_group(title)
    about = "files, or a folder of them, with a chat's replies to packs, or a run that was judged"
    group.add_argument("--replies", metavar="FILE", nargs="+", action="extend", type=Path, help=about)
    about = "a program that reads a prompt and prints a reply. It is started with no shell, in an empty folder"
    group.add_argument(via, dest="judge_via", metavar="'PROGRAM ARGS'", help=about)
    about = "the most characters in a pack (default: 40,000, or 7,000 for an endpoint)"
    group.add_argument("--pack-size", metavar="N", type=between(int, SMALLEST_PACK, 10**9), help=about)
    return group


def add_judging(parser: argparse.ArgumentParser) -> None:
    """For stored runs: the routes to a judge, the folder of the images, and the limit on its reply."""
    about = "write prompts there, to paste into your own chat"
    add_routes(parser, "--via").add_argument("--packs", metavar="DIR", type=Path, help=about)
    about = "the folder that the answers' images are in (default: here)"
    parser.add_argument("--files", metavar="DIR", type=Path, default=Path(), help=about)
    limit = MODEL_SETTINGS["max_reply_tokens"]
    parser.add_argument(
        limit.flag,
        metavar="N",
        type=between(int, limit.about.least, limit.about.most),
        help="the judge's longest reply, in tokens (default and least: 2,048)",
    )


def add_meaning(parser: argparse.ArgumentParser) -> None:
    """The flags for grading by meaning."""
    group = parser.add_argument_group("meaning")
    about = "who decides `reference` and `grounded`: a small model on this machine, or a judge at --endpoint"
    group.add_argument("--meaning", choices=("words", "local", "model"), help=about)
    about = "a folder that holds the local model's two files, so that nothing is downloaded"
    group.add_argument("--model-folder", metavar="DIR", type=Path, help=about)
    about = "check every answer with passages for claims that they do not support"
    group.add_argument("--grounded", action="store_true", default=None, help=about)


def add_candidate(parser: argparse.ArgumentParser) -> None:
    """The workflow's settings, the other candidates, and the graders."""
    add_settings(parser)
    group = parser.add_argument_group("candidate (default: the built-in workflow)")
    add_recorded(group)
    group.add_argument("--python", metavar="FILE:FUNCTION", help="call your own assistant with each task")
    group.add_argument("--url", help="POST each task to your assistant as JSON. --map finds the answer in its reply")
    about = "another JSON body, with {{question}}, {{history}}, {{messages}}, {{inputs.NAME}} or {{params.NAME}}"
    group.add_argument("--body", metavar="TEMPLATE", help=about)
    about = "sent to that URL alone, and never stored. $NAME is read from the environment"
    group.add_argument("--header", metavar="'NAME: VALUE'", action="append", help=about)
    about = "start this program for each task, with the task as JSON on its standard input"
    group.add_argument("--command", metavar="'PROGRAM ARGS'", help=about)
    group.add_argument("--reuse", metavar="RUN", help="check an earlier run's answers again, and keep what was judged")
    about = 'a value for your assistant, in task["params"]. For a model or the built-in workflow, a setting'
    group.add_argument("--param", metavar="NAME=VALUE", action="append", default=[], help=about)
    add_options(group, [CALL_OPTIONS[name] for name in FOR_THE_ASSISTANT])
    model = add_connection(parser, required=False)
    model.add_argument(
        "--judge-model", metavar="NAME", help="also judge what is ungraded or provisional, at the same endpoint"
    )
    model.add_argument(
        "--prompt", metavar="FILE", type=Path, action=StoreLast, help="the system prompt (default: the suite's)"
    )
    add_options(model, [option for option in MODEL_SETTINGS.values() if option.name != "prompt"])
    model.add_argument(
        "--prices", metavar="FILE", type=Path, help="price the tokens, so that the run has a machine cost"
    )
    add_routes(parser, "--judge-via")
    add_meaning(parser)


def job_with_candidate(options: argparse.Namespace) -> Job:
    """The job that the flags describe. This runs the file that --python names."""
    params = read_params(options.param)
    return job_of(options, params=params, assistant=_assistant(options.python) if options.python else None)


def _assistant(given: str) -> Callable[[Any], Any]:
    from workflow.runtime.user_code import own_functions

    file, _, name = given.rpartition(":")
    if not file or not name.isidentifier():
        raise refuse("--python", f"“{given}” names no function. Write FILE:FUNCTION, such as bot.py:answer.")
    module = load_python(Path(file))
    function: Callable[[Any], Any] | None = getattr(module, name, None)
    if function is None or not callable(function):
        raise refuse(file, f"it has no function `{name}`. It has: {', '.join(own_functions(module)) or 'none'}.")
    return function
