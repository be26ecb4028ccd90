"""How a command that makes a run hands it over."""

import argparse
from pathlib import Path

from workflow.cli.arguments import add_json
from workflow.cli.console import say, say_json, warn
from workflow.cli.writing import add_output, check_writable, write_atomically
from workflow.runs.run import Run, encode

_FORMS = {".csv": "csv", ".xml": "junit"}


def add_run_output(parser: argparse.ArgumentParser) -> None:
    """The flags for where a run goes."""
    add_json(parser)
    add_output(parser, "the run as JSON (or as CSV or JUnit XML, if FILE ends in .csv or .xml)")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="also write one row for each case")
    parser.add_argument("--junit", metavar="FILE", type=Path, help="also write JUnit XML")


def check_run_output(options: argparse.Namespace) -> None:
    """Refuses an output that could not be written."""
    check_writable(options, [options.output, options.csv, options.junit])


def _write(path: Path, run: Run, form: str, force: bool) -> None:
    if form == "json":  # Straight to bytes: a large run should not be in memory a second time as text.
        write_atomically(path, encode(run), force)
        return
    from workflow.analysis.reports.rendering import render
    from workflow.runs.storing import Noted

    write_atomically(path, render([Noted(run)], form).encode(), force)


def deliver(run: Run, options: argparse.Namespace) -> None:
    """Writes the files that were asked for, and prints the run."""
    warn(*(f"warning: {warning}" for warning in run.warnings))
    if options.output:
        _write(options.output, run, _FORMS.get(options.output.suffix.lower(), "json"), options.force)
    for path, form in ((options.csv, "csv"), (options.junit, "junit")):
        if path:
            _write(path, run, form, options.force)
    if options.json:
        if run.suite.not_scored:
            warn(f"warning: only the {run.suite.split} split was scored. --split all scores every case.")
        say_json(run)
    else:
        from workflow.analysis.reports.terminal import summary

        say(*summary(run))
