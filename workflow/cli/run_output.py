"""How a command that makes a run hands it over."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from workflow.cli.arguments import add_details, add_json
from workflow.cli.console import say, say_json, warn
from workflow.cli.output_files import add_output, check_not_input, check_writable, save_elsewhere
from workflow.runs.run import Run, encode
from workflow.runtime.atomic_files import write_atomically
from workflow.validation.errors import InputError, Problem

_FORMS = {".csv": "csv", ".xml": "junit"}


def add_run_output(parser: argparse.ArgumentParser) -> None:
    """The flags for where a run goes."""
    add_json(parser)
    add_details(parser)
    add_output(parser, "the run as JSON (or as CSV or JUnit XML, if FILE ends in .csv or .xml)")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="also write one row for each case")
    parser.add_argument("--junit", metavar="FILE", type=Path, help="also write JUnit XML")


def check_run_output(options: argparse.Namespace, also_read: Iterable[Path] = ()) -> None:
    """Refuses an output that could not be written, or that would replace an input."""
    check_writable(options, [options.output, options.csv, options.junit], also_read)


def _write(path: Path, run: Run, form: str, force: bool) -> None:
    if form == "json":  # Straight to bytes: a large run should not be in memory a second time as text.
        write_atomically(path, encode(run), force)
        return
    from workflow.reports.rendering import render
    from workflow.runs.storage import Noted

    write_atomically(path, render([Noted(run)], form).encode(), force)


def _write_all(run: Run, options: argparse.Namespace, also_read: Iterable[Path]) -> None:
    """Writes what can be written. If anything cannot, the run is saved elsewhere and the error says where."""
    outputs = [(path, form) for path, form in ((options.csv, "csv"), (options.junit, "junit")) if path]
    if options.output:
        outputs.insert(0, (options.output, _FORMS.get(options.output.suffix.lower(), "json")))
    inputs = list(also_read) if outputs else []
    problems = []
    for path, form in outputs:
        try:
            check_not_input(path, inputs)
            _write(path, run, form, options.force)
        except InputError as error:
            problems += error.problems
    if not problems:
        return
    if spare := save_elsewhere(encode(run)):
        problems.append(Problem("", None, f"The run is saved in {spare} instead."))
    raise InputError(problems)


def deliver(run: Run, options: argparse.Namespace, also_read: Iterable[Path] = (), explains: str = "") -> None:
    """Writes the files that were asked for, and prints the run.

    `also_read` may have grown while the run was made. `explains` is the command that would replay its failures.
    """
    warn(*(f"warning: {warning}" for warning in run.warnings))
    _write_all(run, options, also_read)
    if options.json:
        if run.suite.not_scored:
            warn(f"warning: only the {run.suite.split} split was scored. --split all scores every case.")
        say_json(run)
    else:
        from workflow.reports.terminal import summary

        is_saved = options.output and options.output.suffix.lower() not in _FORMS
        say(*summary(run, str(options.output) if is_saved else "", explains, details=options.details))
