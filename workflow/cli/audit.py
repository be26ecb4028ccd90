import argparse
from itertools import groupby

from workflow.analysis.audit import HEADINGS, audit
from workflow.cli.arguments import add_json, add_suite, job_from
from workflow.cli.console import ProgressLines, say, say_json
from workflow.runs.opening import open_runs
from workflow.session import Session
from workflow.supervision.progress import finish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument("runs", metavar="RUN", nargs="*", help="runs in which to look for checks that never fail")
    add_json(parser)


def execute(options: argparse.Namespace) -> None:
    session = Session(job_from(options), ProgressLines())
    runs = [item.run for source in options.runs for item in open_runs(source)]
    findings = finish(audit(session.suite, session.indexes, runs), session.report)
    if options.json:
        say_json({"findings": findings})
        return
    for kind, group in groupby(findings, lambda finding: finding.kind):
        say(HEADINGS[kind])
        for finding in group:
            say(
                f"  {finding.id}: {finding.message}"
                + (f" Add to must_not_say: {finding.must_not_say}" if finding.must_not_say else "")
            )
        say("")
    say(
        f"Findings: {len(findings)}. The probes are a few wrong answers of many: "
        "stopping them does not prove a check sound."
    )
