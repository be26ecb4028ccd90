import argparse

from workflow.cli.arguments import job_of
from workflow.cli.console import say
from workflow.cli.model_arguments import add_connection
from workflow.evaluation.own_checks import no_files
from workflow.supervision.concurrency import wait_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_connection(parser, required=True)


def execute(options: argparse.Namespace) -> None:
    job = job_of(options)
    say(wait_for(job.ports(no_files).client(job.connection(), job.pace).test()))
