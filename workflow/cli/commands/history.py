import argparse

from workflow.api.history import history_of, run_files
from workflow.cli.arguments import add_json
from workflow.cli.console import ProgressLines, say, say_json, warn
from workflow.cli.output_files import add_output, check_writable, write_atomically
from workflow.presentation.phrases import shorten, some
from workflow.reports.notes import origin
from workflow.reports.terminal import columns

_LISTED = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN_OR_FOLDER", nargs="+", help="runs, exports, or folders of them")
    add_output(parser, "the history as an HTML page")
    add_json(parser)


def execute(options: argparse.Namespace) -> None:
    check_writable(options, [options.output], run_files(options.runs))
    history = history_of(options.runs, ProgressLines())
    warn(*(f"warning: {warning}" for warning in history.warnings))
    if options.output:
        from workflow.presentation.markup import h, join
        from workflow.reports.document import page
        from workflow.reports.trend import trend

        content = join((h("p", warning) for warning in history.warnings), trend(history))
        write_atomically(options.output, page(f"History: {history.runs[-1].suite}", content).encode(), options.force)
    if options.json:
        say_json(history)
        return
    rows = [["Run", "Made", "Passed", "Broke", "Fixed", ""]]
    for run in history.runs[-_LISTED:]:
        changes = [str(run.broken or ""), str(run.fixed or ""), "the suite changed" * run.suite_changed]
        rows.append([run.name, origin(run.made_at, run.commit), f"{run.passed} of {run.cases}", *changes])
    if len(history.runs) > _LISTED:
        say(f"The latest {_LISTED} of {len(history.runs):,} runs:")
    say(*columns(rows), "")
    say(
        *(
            f"{case.id} has failed since {case.first_failed}: {shorten(case.question)}"
            for case in history.cases[:_LISTED]
        )
    )
    if len(history.cases) > _LISTED:
        say(f"… and {len(history.cases) - _LISTED:,} more; --json lists them all.")
    if not history.cases:
        say("No case fails in the latest run.")
    if history.flipping:
        say(f"Cases that flip: {some([f'{case.id} ({case.flips} times)' for case in history.flipping])}")
