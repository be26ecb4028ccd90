import argparse

from workflow.analysis.diagnosis.sweep import DEFAULT_LARGEST_K, FIGURES, LARGEST_SWEPT_K, figures
from workflow.api.diagnosis import sweep_suite
from workflow.api.session import Session
from workflow.cli.arguments import add_json, add_settings, add_suite, between, job_of
from workflow.cli.console import say, say_json
from workflow.pipeline.settings import summarise
from workflow.reports.terminal import columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument(
        "--max-k",
        metavar="N",
        type=between(int, 1, LARGEST_SWEPT_K),
        help=f"try k from 1 to N (default: {DEFAULT_LARGEST_K})",
    )
    add_json(parser)
    add_settings(parser)


def execute(options: argparse.Namespace) -> None:
    result = sweep_suite(Session(options.suite, job_of(options)), options.max_k)
    if options.json:
        say_json(result)
        return
    points = sorted(result.points, key=lambda point: (point.totals.assumed_ms, -point.totals.passed))
    rows = [["*" if point.undominated else "", summarise(point.settings), *figures(point.totals)] for point in points]
    rows += [["", reference.name, *figures(reference.totals)] for reference in result.references]
    header = ["", f"Settings ({points[0].totals.cases:,} cases)", *FIGURES.values()]
    say(
        *columns([header, *rows]),
        "",
        "* Undominated: no other combination passes as many for less work, or more for as little.",
    )
    say("The best of many tries flatters itself. Confirm it on held-out cases.")
