import argparse
from pathlib import Path

from workflow.api.decisions import review
from workflow.cli.run_output import add_run_output, check_run_output, deliver
from workflow.runs.storage import open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    parser.add_argument(
        "decisions",
        metavar="DECISIONS",
        type=Path,
        help="a table of id and verdict (pass or fail), and check, tag, note, by",
    )
    parser.add_argument("--by", metavar="NAME", default="", help="who decided, where the table does not say")
    about = "leave out, with a warning, a decision whose question, answer or checks are not this run's"
    parser.add_argument("--skip-changed", action="store_true", help=about)
    add_run_output(parser)


def execute(options: argparse.Namespace) -> None:
    check_run_output(options)
    deliver(review(open_run(options.run), options.decisions, by=options.by, skip_changed=options.skip_changed), options)
