import argparse

from workflow.analysis.explain import describe_repair
from workflow.api.diagnosis import explain_suite
from workflow.api.session import Session
from workflow.cli.arguments import add_json, add_recorded, add_settings, add_suite, job_of
from workflow.cli.console import say, say_json
from workflow.presentation.phrases import some


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    add_json(parser)
    add_settings(parser)
    add_recorded(parser.add_argument_group("candidate (default: the built-in workflow)"))


def execute(options: argparse.Namespace) -> None:
    result = explain_suite(Session(options.suite, job_of(options)))
    if options.json:
        say_json(result)
        return
    cases = result.cases
    for case in cases:
        say(f"FAIL {case.id}", f"  Blame: {case.blame.stage or 'no stage'}. {case.blame.reason}")
        for repair, broken in zip(case.repairs, case.breaks, strict=True):
            say(f"  Repair: {describe_repair(repair)} (breaks {some(broken) or 'nothing'})")
        if not case.repairs and result.replayed:
            say("  No change of settings repairs it.")
    if not cases:
        say("No case failed, so there is nothing to explain.")
