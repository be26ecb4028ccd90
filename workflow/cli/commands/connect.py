import argparse

from workflow.cli.arguments import job_of
from workflow.cli.candidate_arguments import add_connection
from workflow.cli.console import say
from workflow.evaluation.own_checks import no_files
from workflow.runtime.concurrency import wait_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_connection(parser, required=True)


def execute(options: argparse.Namespace) -> None:
    job = job_of(options)
    say(wait_for(job.ports(no_files).client(job.connection(), job.call_options).test()))
