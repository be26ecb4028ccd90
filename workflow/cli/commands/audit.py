import argparse
from itertools import groupby

from workflow.api.diagnosis import audit_suite
from workflow.api.session import Session
from workflow.cli.arguments import add_json, add_suite, job_of
from workflow.cli.console import say, say_json
from workflow.presentation.phrases import count, shorten, some
from workflow.runs.storage import open_runs

_EXAMPLES = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument("runs", metavar="RUN", nargs="*", help="runs in which to look for checks that never fail")
    add_json(parser)


def execute(options: argparse.Namespace) -> None:
    session = Session(options.suite, job_of(options))
    result = audit_suite(session, [item.run for source in options.runs for item in open_runs(source)])
    if options.json:
        say_json(result)
        return
    findings = result.findings
    questions = {case.task.id: case.task.question for case in session.suite.cases}
    for cause, group in groupby(findings, lambda finding: finding.cause):
        members = list(group)
        shown = members[:_EXAMPLES] if members[0].probe else members
        say(cause)
        for finding in shown:
            say(f"  {finding.id}: {shorten(questions[finding.id])}", f"    {finding.message} {finding.cure}".rstrip())
        if rest := [finding.id for finding in members[len(shown) :]]:
            say(f"  The same in {some(rest)}; --json lists them all.")
        say("")
    if result.uncovered:
        say(f"No case is about {some(result.uncovered)}. `stagecheck generate` writes cases for those first.")
    if findings:
        cases = count(len({finding.id for finding in findings}), "case")
        say(f"Findings: {len(findings)}, in {cases}.", "Next: correct the checks of those cases, and audit again.")
    else:
        say("Findings: 0. Only a few wrong answers were tried, so that does not prove the checks sound.")
