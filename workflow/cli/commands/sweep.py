import argparse

from workflow.analysis.diagnosis.sweep import DEFAULT_LARGEST_K, FIGURES, LARGEST_SWEPT_K, best_for_their_cost, figures
from workflow.api.diagnosis import sweep_suite
from workflow.api.session import Session
from workflow.cli.arguments import add_details, add_json, add_settings, add_suite, between, job_of
from workflow.cli.console import say, say_json, say_table
from workflow.pipeline.settings import summarise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument(
        "--max-k",
        metavar="N",
        type=between(int, 1, LARGEST_SWEPT_K),
        help=f"try k from 1 to N (default: {DEFAULT_LARGEST_K})",
    )
    add_json(parser)
    add_details(parser)
    add_settings(parser)


def execute(options: argparse.Namespace) -> None:
    result = sweep_suite(Session(options.suite, job_of(options)), options.max_k)
    if options.json:
        say_json(result)
        return
    best = best_for_their_cost(result)
    every = sorted(result.points, key=lambda point: (point.totals.assumed_ms, -point.totals.passed))
    rows = [[summarise(point.settings), *figures(point.totals)] for point in (every if options.details else best)]
    rows += [[reference.name, *figures(reference.totals)] for reference in result.references]
    top = best[0]
    say(
        f"Best of {len(every):,} tried: {summarise(top.settings)} passes {top.totals.passed} of {top.totals.cases}.", ""
    )
    say_table([["Settings" if options.details else "Best for its cost", *FIGURES.values()], *rows])
    say("", "Next: confirm it on held-out cases, with run --split test. The best of many tries flatters itself.")
