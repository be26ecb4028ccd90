import argparse
from functools import partial

from workflow.analysis.judge_trust import tally_pairs
from workflow.cli.arguments import add_json
from workflow.cli.compare import add_pair, open_pair
from workflow.cli.console import ProgressLines, say, say_json, warn
from workflow.cli.judge import add_files
from workflow.cli.model_arguments import add_connection, client_from
from workflow.formats.files import read_inside
from workflow.judging.pairwise import judge_pairs, pairs_of
from workflow.presentation.phrases import call_plan, shorten
from workflow.supervision.concurrency import wait_for
from workflow.validation.errors import refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pair(parser)
    add_files(parser)
    add_json(parser)
    add_connection(parser, required=True)


def execute(options: argparse.Namespace) -> None:
    first, second = open_pair(options)
    client, pairs = client_from(options), len(pairs_of(first, second))
    if not pairs:
        raise refuse(options.first, "the two runs share no question. Use two runs of one suite.")
    if pairs < max(first.totals.cases, second.totals.cases):
        warn(f"warning: only {pairs} cases are in both runs; the others cannot be paired.")
    warn(call_plan(0, 2 * pairs, client.connection.endpoint))
    result = tally_pairs(
        wait_for(judge_pairs(first, second, client, partial(read_inside, options.files), ProgressLines()))
    )
    warn(client.spending.describe(), *client.warnings)
    if options.json:
        say_json(result)
    else:
        say(
            *(f"{case.result.upper()} {case.id}: {shorten(case.reason, 200)}" for case in result.cases),
            "",
            result.conclusion,
        )
