import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from workflow.analysis.history import SERVED_HISTORY, RunHistory, served_path, worth_a_look
from workflow.api.history import history_of
from workflow.cli.commands import serve
from workflow.cli.console import ProgressLines, warn
from workflow.formats.files import read_file
from workflow.runs.run import encode
from workflow.site.build import site_files
from workflow.validation.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", metavar="RUN_OR_FOLDER", nargs="+", help="the latest opens, with the one before as its baseline"
    )
    parser.add_argument(
        "--case", metavar="ID", help="the case to open (default: the first that broke, or else that failed)"
    )
    serve.add_arguments(parser)


def execute(options: argparse.Namespace) -> None:
    history = history_of(options.runs, ProgressLines())
    warn(*(f"warning: {warning}" for warning in history.warnings))
    fragment, files, private = _fragment(history, options.case), site_files(), _private_files(history)
    try:
        server = serve.bind(files, options.port, private)
    except InputError:
        if options.port != serve.DEFAULT_PORT:
            raise
        warn("warning: the usual port is taken. Decisions are stored for each port apart, so download yours.")
        server = serve.bind(files, 0, private)
    serve.serve(server, f"#{fragment}", options.no_open)


def _fragment(history: RunHistory, case: str | None) -> str:
    *earlier, latest = history.runs
    route = {"served": "1", "run": latest.key, "baseline": earlier[-1].key if earlier else ""}
    return urlencode(
        {name: value for name, value in (route | {"case": case or worth_a_look(history)}).items() if value}
    )


def _private_files(history: RunHistory) -> dict[str, Callable[[], bytes]]:
    files: dict[str, Callable[[], bytes]] = {
        served_path(run): partial(read_file, Path(run.file)) for run in history.runs
    }
    return files | {SERVED_HISTORY: partial(encode, history)}
