import argparse
from collections import Counter

from workflow.analysis.diagnosis.explain import best_repairs, describe_repair
from workflow.api.diagnosis import explain_given
from workflow.cli.arguments import add_json, add_suite
from workflow.cli.candidate_arguments import add_candidate, job_with_candidate
from workflow.cli.console import say, say_json
from workflow.models.local.embedding import EMBEDDING
from workflow.presentation.phrases import some


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser, or_else="a run's file")
    about = f"also try dense and hybrid as repairs, which downloads a model ({EMBEDDING.megabytes} MB, once)"
    parser.add_argument("--all-retrievers", action="store_true", help=about)
    add_json(parser)
    add_candidate(parser)


def execute(options: argparse.Namespace) -> None:
    result = explain_given(options.suite, job_with_candidate(options), options.all_retrievers)
    if options.json:
        say_json(result)
        return
    # Cases with one explanation share it, so that one crash is told once.
    alike: dict[tuple[str, ...], list[str]] = {}
    for case in result.cases:
        status = "FAIL" if case.outcome == "failed" else "UNGRADED"
        stage = f"at {case.blame.stage.title()}. " if case.blame.stage else ""
        lines = [f"{stage}{case.blame.reason}"]
        for repair, broken in zip(case.repairs, case.breaks, strict=True):
            lines.append(f"  Fix: {describe_repair(repair)} (breaks {some(broken) or 'nothing'})")
        if not case.repairs and result.replayed:
            lines.append("  No change of settings fixes it.")
        alike.setdefault((status, *lines), []).append(case.id)
    for (status, why, *lines), names in alike.items():
        say(f"{status} {', '.join(names)}: {why}", *lines)
    if not result.cases:
        say("No case failed, so there is nothing to explain.")
    if offers := best_repairs(result.cases):
        repair, fixed, broken = offers[0]
        say("", f"Next: run it with {describe_repair(repair)}, which fixes {len(fixed):,} and breaks {len(broken):,}.")
    elif result.cases:
        stages = Counter(case.blame.stage for case in result.cases if case.blame.stage).most_common(1)
        step = f"start with {stages[0][0].title()}, where most went wrong." if stages else "read those answers."
        say("", f"Next: {step}")
