import argparse
import sys
from contextlib import redirect_stdout

from workflow.analysis.explain import describe_repair, explain, explain_record
from workflow.analysis.replay import Replayer
from workflow.cli.arguments import add_json, add_recorded, add_settings, add_suite, job_from
from workflow.cli.console import ProgressLines, say, say_json
from workflow.presentation.phrases import some
from workflow.session import Session
from workflow.supervision.progress import finish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    add_json(parser)
    add_settings(parser)
    add_recorded(parser.add_argument_group("candidate (default: the built-in workflow)"))


def execute(options: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):
        session = Session(job_from(options), ProgressLines())
        candidate = session.candidate()
        if candidate.kind == "workflow":
            replayer = Replayer(session.suite, session.indexes, session.own_checks)
            cases = finish(explain(replayer, candidate.settings), session.report)
        else:
            cases = explain_record(session.run(candidate))
    if options.json:
        say_json({"settings": candidate.settings, "cases": cases})
        return
    for case in cases:
        say(f"FAIL {case.id}", f"  Blame: {case.blame.stage or 'no stage'}. {case.blame.reason}")
        for repair, broken in zip(case.repairs, case.breaks, strict=True):
            say(f"  Repair: {describe_repair(repair)} (breaks {some(broken) or 'nothing'})")
        if not case.repairs and candidate.kind == "workflow":
            say("  No change of settings repairs it.")
    if not cases:
        say("No case failed, so there is nothing to explain.")
