"""The arguments of the commands that call a model."""

import argparse
from pathlib import Path

from workflow.api.job import DEFAULT_CACHE
from workflow.candidates.pace import PACE
from workflow.cli.arguments import add_options, between
from workflow.pipeline.settings import MODEL_SETTINGS


def add_connection(parser: argparse.ArgumentParser, *, required: bool) -> argparse._ArgumentGroup:
    """Where the model is, and how much may be asked of it."""
    group = parser.add_argument_group("model", "The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY.")
    group.add_argument("--endpoint", metavar="URL", required=required, help="the base URL that ends in /v1")
    group.add_argument("--model", metavar="NAME", required=required)
    group.add_argument("--protocol", choices=("openai", "anthropic"), help="default: openai")
    group.add_argument("--cache", metavar="DIR", type=Path, help=f"where replies are kept (default: {DEFAULT_CACHE})")
    group.add_argument("--no-cache", action="store_true", help="neither reuse nor keep replies")
    add_options(group, [option for option in PACE.values() if option.name != "trials"])
    return group


def add_judging(parser: argparse.ArgumentParser) -> None:
    """The folder from which a judge may be shown images, and the limit on its reply."""
    about = "the folder that the answers' images are in (default: here)"
    parser.add_argument("--files", metavar="DIR", type=Path, default=Path(), help=about)
    limit = MODEL_SETTINGS["max_reply_tokens"]
    parser.add_argument(
        limit.flag,
        metavar="N",
        type=between(int, limit.about.least, limit.about.most),
        help="the judge's longest reply, in tokens (default and least: 2,048)",
    )


def add_meaning(parser: argparse.ArgumentParser, *, has_suite: bool = True) -> None:
    """The flags for grading by meaning."""
    group = parser.add_argument_group("meaning")
    about = "who decides `reference` and `grounded`: a small model on this machine, or the one at --endpoint"
    group.add_argument("--meaning", choices=("words", "local", "model"), help=about)
    about = "a folder that holds the local model's two files, so that nothing is downloaded"
    group.add_argument("--model-folder", metavar="DIR", type=Path, help=about)
    if has_suite:
        about = "check every answer with passages for claims that they do not support"
        group.add_argument("--grounded", action="store_true", default=None, help=about)
