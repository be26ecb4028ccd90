import argparse

from workflow.analysis.budget import dollars
from workflow.api.decisions import budget
from workflow.cli.arguments import add_json, between
from workflow.cli.console import say, say_json, say_table, warn
from workflow.presentation.phrases import amount
from workflow.runs.storage import open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    add_month(parser, required=True)
    add_json(parser)


def add_month(parser: argparse.ArgumentParser, *, required: bool) -> None:
    """The prices, and the volume to price."""
    parser.add_argument(
        "--prices",
        metavar="FILE",
        required=required,
        help="a table of model, usd_per_million_in, usd_per_million_out, read_on",
    )
    parser.add_argument(
        "--per-day", metavar="N", type=between(float, 0, 10**9), required=required, help="questions a day"
    )
    parser.add_argument(
        "--days", metavar="N", type=between(float, 0, 10**4), default=30, help="days in the month (default: 30)"
    )
    parser.add_argument("--batch", action="store_true", help="halve the prices, as batch services do")


def execute(options: argparse.Namespace) -> None:
    result = budget(
        open_run(options.run), prices=options.prices, per_day=options.per_day, days=options.days, batch=options.batch
    )
    warnings = [f"warning: {warning}" for warning in result.warnings]
    if options.json:
        warn(*warnings)
        say_json(result)
        return
    if result.mean_tokens_in is None or result.mean_tokens_out is None:
        say(f"Score: {result.score}", *warnings, "Next: record those two with each answer, and run it again.")
        return
    tokens = f"{amount(result.mean_tokens_in)} tokens in and {amount(result.mean_tokens_out)} out"
    say(f"{amount(result.questions)} questions a month, each with {tokens}{', at batch prices' * result.batch}", "")
    rows = [
        [item.model, dollars(item.per_month), dollars(item.per_question), item.read_on, item.note]
        for item in result.models
    ]
    say_table([["Model", "A month", "A question", "Prices read on", ""], *rows])
    say("", f"Score: {result.score}", *warnings, " ".join(result.remarks))
