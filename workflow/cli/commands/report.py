import argparse

from msgspec.structs import replace

from workflow.api.decisions import priced_month
from workflow.cli.arguments import add_json
from workflow.cli.commands.budget import add_month
from workflow.cli.commands.gate import add_limits, limits_in
from workflow.cli.console import say, say_json
from workflow.cli.output_files import add_output, check_writable
from workflow.reports.brief import gate_with, verdict_of
from workflow.reports.rendering import render
from workflow.runs.storage import open_runs
from workflow.runtime.atomic_files import write_atomically
from workflow.suite.policy import BLOCKABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", metavar="RUN", nargs="+", help="the last is the one to decide on; the first is its baseline"
    )
    parser.add_argument(
        "--block-on",
        metavar="COUNT",
        choices=BLOCKABLE,
        action="append",
        help="an error that blocks deployment, instead of the suite's",
    )
    add_limits(parser)
    add_month(parser, required=False)
    add_output(parser, "the brief as HTML (or as Markdown, if FILE ends in .md)", required=True)
    add_json(parser)


def execute(options: argparse.Namespace) -> None:
    check_writable(options, [options.output])
    runs = [item for source in options.runs for item in open_runs(source)]
    if options.block_on:
        runs[-1] = runs[-1]._replace(notes=replace(runs[-1].notes, block_on=options.block_on))
    form = "md" if options.output.suffix.lower() in (".md", ".markdown") else "html"
    month = priced_month(runs[-1].run, options.prices, options.per_day, options.days, options.batch)
    write_atomically(options.output, render(runs, form, month, limits_in(options)).encode(), options.force)
    gate = replace(gate_with(runs[-1].run, runs[-1].notes), **limits_in(options))
    result = verdict_of(runs[-1].run, runs[0].run if len(runs) > 1 else None, gate)
    if options.json:
        say_json({"file": str(options.output), "passed": result.passed, "verdict": result.verdict})
    else:
        say(f"Wrote {options.output}: {result.verdict}")
