import argparse

from workflow.analysis.reports.terminal import blocked_lines, case_line
from workflow.api.deciding import gate
from workflow.cli.arguments import add_json, between
from workflow.cli.console import say, say_json
from workflow.runs.opening import open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run, or an export (FILE#2 is its second run)")
    parser.add_argument("--baseline", metavar="RUN", help="the run whose cost it must not exceed")
    parser.add_argument(
        "--min-pass-rate", metavar="R", type=between(float, 0, 1), help="instead of the suite's, from 0 to 1"
    )
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    run = open_run(options.run)
    result = gate(
        run, baseline=open_run(options.baseline) if options.baseline else None, min_pass_rate=options.min_pass_rate
    )
    if options.json:
        say_json(result)
    else:
        say(*(case_line(case) for case in run.cases if not case.passed), *blocked_lines(run))
        say(f"Score: {run.score}", f"({run.breakdown})", result.verdict, *result.reasons, *result.remarks)
        say("GATE: PASS" if result.passed else "GATE: HOLD")
    return 0 if result.passed else 1
