import argparse
import sys
from contextlib import redirect_stdout

from workflow.analysis.replay import Replayer
from workflow.analysis.reports.terminal import columns
from workflow.analysis.sweep import DEFAULT_LARGEST_K, FIGURES, figures, sweep
from workflow.cli.arguments import add_json, add_settings, add_suite, between, job_from
from workflow.cli.console import ProgressLines, say, say_json
from workflow.pipeline.settings import summarise
from workflow.session import Session
from workflow.supervision.progress import finish
from workflow.validation.errors import refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument(
        "--max-k", metavar="N", type=between(int, 1, 100), help=f"try k from 1 to N (default: {DEFAULT_LARGEST_K})"
    )
    add_json(parser)
    add_settings(parser)


def execute(options: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):
        session = Session(job_from(options), ProgressLines())
        if not session.suite.corpus.documents:
            raise refuse(
                options.suite, "a sweep tries the built-in workflow, which needs documents. Add some (--documents)."
            )
        replayer = Replayer(session.suite, session.indexes, session.own_checks)
        result = finish(sweep(replayer, session.job.settings, options.max_k), session.report)
    if options.json:
        say_json(result)
        return
    points = sorted(result.points, key=lambda point: (point.totals.assumed_ms, -point.totals.passed))
    rows = [["*" if point.undominated else "", summarise(point.settings), *figures(point.totals)] for point in points]
    rows += [["", reference.name, *figures(reference.totals)] for reference in result.references]
    header = ["", f"Settings ({len(replayer.cases):,} cases)", *FIGURES.values()]
    say(
        *columns([header, *rows]),
        "",
        "* Undominated: no other combination passes as many for less work, or more for as little.",
    )
    say("The best of many tries flatters itself. Confirm it on held-out cases.")
