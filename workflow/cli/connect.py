import argparse

from workflow.cli.console import say
from workflow.cli.model_arguments import add_connection, client_from
from workflow.supervision.concurrency import wait_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_connection(parser, required=True)


def execute(options: argparse.Namespace) -> None:
    say(wait_for(client_from(options).test()))
