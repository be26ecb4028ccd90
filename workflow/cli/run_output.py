"""How a command that makes a run hands it over."""

import argparse
from pathlib import Path

from workflow.cli.arguments import add_json
from workflow.cli.console import say, say_json, warn
from workflow.cli.writing import add_output, check_writable, write_atomically
from workflow.runs.run import Run, encode


def add_run_output(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    add_output(parser, "the run as JSON (or as CSV or JUnit XML, if FILE ends in .csv or .xml)")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="also write one row for each case")
    parser.add_argument("--junit", metavar="FILE", type=Path, help="also write JUnit XML")


def check_run_output(options: argparse.Namespace) -> None:
    check_writable(options, [options.output, options.csv, options.junit])


def _rendered(run: Run, kind: str) -> bytes:
    if kind == ".csv":
        from workflow.analysis.reports.spreadsheet import to_csv

        return to_csv(run).encode()
    if kind == ".xml":
        from workflow.analysis.reports.junit import to_junit

        return to_junit(run).encode()
    return encode(run)


def deliver(run: Run, options: argparse.Namespace) -> None:
    warn(*(f"warning: {warning}" for warning in run.warnings))
    for path, kind in ((options.output, None), (options.csv, ".csv"), (options.junit, ".xml")):
        if path:
            write_atomically(path, _rendered(run, kind or path.suffix.lower()), options.force)
    if options.json:
        if run.suite.not_scored:
            warn(f"warning: only the {run.suite.split} split was scored. --split all scores every case.")
        say_json(run)
    else:
        from workflow.analysis.reports.terminal import summary

        say(*summary(run))
