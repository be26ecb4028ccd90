import argparse
from functools import partial
from pathlib import Path

from workflow.cli.console import ProgressLines, warn
from workflow.cli.model_arguments import add_connection, client_from
from workflow.cli.run_output import add_run_output, check_run_output, deliver
from workflow.evaluation.own_checks import FileReader
from workflow.formats.files import read_inside
from workflow.judging.judge import judge_run, questions_for_judge
from workflow.models.client import Client
from workflow.presentation.phrases import call_plan
from workflow.runs.opening import open_run
from workflow.runs.run import Run
from workflow.supervision.concurrency import wait_for


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--files",
        metavar="DIR",
        type=Path,
        default=Path(),
        help="the folder that the answers' images are in (default: here)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    add_files(parser)
    add_run_output(parser)
    add_connection(parser, required=True)


def judge_with_notice(run: Run, client: Client, read_file: FileReader) -> Run:
    calls = len(questions_for_judge(run))
    if not calls:
        warn("warning: no case has a rubric or a long reference, so the judge was not called.")
        return run
    warn(f"Judging: {call_plan(calls, calls, client.connection.endpoint)}")
    return wait_for(judge_run(run, client, read_file, ProgressLines()))


def execute(options: argparse.Namespace) -> None:
    check_run_output(options)
    deliver(
        judge_with_notice(open_run(options.run), client_from(options), partial(read_inside, options.files)), options
    )
