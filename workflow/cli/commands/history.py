import argparse
import shlex

from workflow.analysis.history import began_in
from workflow.api.history import history_of, run_files
from workflow.cli.arguments import add_json
from workflow.cli.console import ProgressLines, say, say_json, say_table, warn
from workflow.cli.output_files import add_output, check_writable
from workflow.presentation.phrases import shorten, some
from workflow.reports.notes import origin
from workflow.reports.trend import latest_line, trend
from workflow.runtime.atomic_files import write_atomically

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
    say_table(rows)
    say("", latest_line(history))
    for case in history.cases[:_LISTED]:
        say(f"{case.id} has failed since {began_in(case.outcomes, history.runs).dated_name}: {shorten(case.question)}")
    if len(history.cases) > _LISTED:
        say(f"… and {len(history.cases) - _LISTED:,} more; --json lists them all.")
    if history.flipping:
        say(f"Cases that flip: {some([f'{case.id} ({case.flips} times)' for case in history.flipping])}")
    if history.cases:
        say(f"Next: read what it answered: stagecheck view {shlex.join(options.runs)}")
