import argparse

from workflow.api.decisions import sample
from workflow.cli.arguments import between
from workflow.cli.console import say, warn
from workflow.cli.output_files import add_output, check_writable
from workflow.runs.storage import open_run
from workflow.runtime.atomic_files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("-n", type=between(int, 1, 10**6), default=30, help="how many cases to draw (default: 30)")
    parser.add_argument("--seed", metavar="S", type=between(int, 0, 10**15), default=0, help="default: 0")
    add_output(parser, "the sample as CSV")


def execute(options: argparse.Namespace) -> None:
    check_writable(options, [options.output])
    table = sample(open_run(options.run), options.n, seed=options.seed)
    if options.output:
        write_atomically(options.output, table.encode(), options.force)
    else:
        say(*table.removeprefix("\ufeff").splitlines())
    warn("Write pass or fail under `verdict`, skipping no row. Then give the file to `stagecheck review`.")
