import argparse

from workflow.api.judging import judge_pairwise
from workflow.cli.arguments import add_json, job_of
from workflow.cli.candidate_arguments import add_connection, add_judging
from workflow.cli.commands.compare import add_pair, open_pair
from workflow.cli.console import say, say_json
from workflow.presentation.phrases import shorten


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pair(parser)
    add_judging(parser)
    add_json(parser)
    add_connection(parser, required=False)


def execute(options: argparse.Namespace) -> None:
    first, second = open_pair(options)
    result = judge_pairwise(first, second, job_of(options), options.files, options.packs)
    if options.json:
        say_json(result)
        return
    if options.packs and result.ungraded and not (result.wins or result.losses or options.replies):
        return
    for case in result.cases:
        say(f"{case.result.upper()} {case.id}: {shorten(case.reason, 200)}")
    say("", result.conclusion)
