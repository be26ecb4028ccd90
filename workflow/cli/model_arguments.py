"""The arguments of the commands that call a model. Its modules load only when one is called."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from workflow.cli.arguments import between
from workflow.validation.errors import refuse

if TYPE_CHECKING:
    from workflow.models.client import Client
    from workflow.models.spending import Caps


def add_pace(group: argparse._ActionsContainer) -> None:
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


def add_connection(parser: argparse.ArgumentParser, *, required: bool) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("model", "The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY.")
    group.add_argument("--endpoint", metavar="URL", required=required, help="the base URL that ends in /v1")
    group.add_argument("--model", metavar="NAME", required=required)
    group.add_argument("--protocol", choices=("openai", "anthropic"), default="openai", help="default: openai")
    group.add_argument(
        "--max-calls", metavar="N", type=between(int, 0, 10**9), help="stop after so many calls, failed ones included"
    )
    group.add_argument(
        "--max-tokens", metavar="N", type=between(int, 0, 10**12), help="stop after so many tokens in all"
    )
    group.add_argument(
        "--cache",
        metavar="DIR",
        type=Path,
        default=Path(".stagecheck-cache"),
        help="where replies are kept (default: %(default)s)",
    )
    group.add_argument("--no-cache", action="store_true", help="neither reuse nor keep replies")
    add_pace(group)
    return group


def caps_from(options: argparse.Namespace) -> "Caps":
    from workflow.models.spending import Caps

    return Caps(options.max_calls, options.max_tokens)


def client_from(options: argparse.Namespace, model: str | None = None, caps: "Caps | None" = None) -> "Client":
    from workflow.models.client import Client
    from workflow.models.connection import KEY_VARIABLES, Connection
    from workflow.models.local import FolderStore, HttpTransport

    if not (options.endpoint and (model or options.model)):
        raise refuse("", "A model needs both --endpoint URL and --model NAME.")
    key = os.environ.get(KEY_VARIABLES[options.protocol], "")
    connection = Connection(options.endpoint, model or options.model, options.protocol, key)
    store = None if options.no_cache else FolderStore(options.cache)
    return Client(connection, HttpTransport(), store, caps or caps_from(options), options.timeout, options.concurrency)
