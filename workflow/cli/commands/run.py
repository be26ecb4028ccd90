import argparse
import shlex

from workflow.api.session import Session
from workflow.cli.arguments import add_suite
from workflow.cli.candidate_arguments import add_candidate, job_with_candidate
from workflow.cli.console import warn
from workflow.cli.output_files import save_elsewhere
from workflow.cli.run_output import add_run_output, check_run_output, deliver
from workflow.pipeline.settings import Settings
from workflow.runs.run import Run, encode
from workflow.validation.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    add_run_output(parser)
    parser.add_argument("--name", help="a name for the run")
    parser.add_argument("--split", choices=("dev", "test", "all"), help="which cases to score (default: dev)")
    about = "run these cases alone. A partial run never passes the gate"
    parser.add_argument("--only", metavar="ID", nargs="+", action="extend", help=about)
    parser.add_argument("--only-failed", metavar="RUN", help="the same, for the cases that did not pass in that run")
    add_candidate(parser)


def execute(options: argparse.Namespace) -> None:
    session = Session(options.suite, job_with_candidate(options))
    spec = session.candidate()
    check_run_output(options, session.inputs())
    try:
        run = session.run(spec)
    except InputError as error:
        if options.python or options.url or options.command:
            _keep_unjudged(error)
        raise
    deliver(run, options, session.inputs(), _explain_command(run, options))


def _explain_command(run: Run, options: argparse.Namespace) -> str:
    """Only the built-in workflow can be replayed, and only on the dev cases."""
    if run.candidate.kind != "workflow" or run.suite.split != "dev":
        return ""
    has_flags = run.settings != Settings() or options.documents or options.columns or options.checks
    return f"stagecheck explain {shlex.quote(str(options.suite))}{' (with the same options)' * bool(has_flags)}"


def _keep_unjudged(error: InputError) -> None:
    """A live assistant's answers are kept nowhere else, and must not be lost to a judge that stopped."""
    from workflow.graders.grader import JudgeStopped

    if isinstance(error, JudgeStopped) and (spare := save_elsewhere(encode(error.run))):
        warn(f"The answers are saved in {spare}. `stagecheck judge` can go on from there.")
