import argparse
import os
import shlex
from pathlib import Path

from workflow.analysis.diagnosis.sweep import (
    DEFAULT_LARGEST_K,
    LARGEST_SWEPT_K,
    Sweep,
)
from workflow.analysis.variants.table import Variants
from workflow.api.diagnosis import sweep_given
from workflow.api.variants import SweepPlan
from workflow.candidates.params import MOST_VARIANTS, read_axes
from workflow.cli.arguments import add_details, add_json, add_suite, between
from workflow.cli.candidate_arguments import add_candidate, job_with_candidate
from workflow.cli.console import say, say_json, say_table
from workflow.cli.variants_output import say_variants
from workflow.reports.plain_sweep import sweep_headline, sweep_table
from workflow.reports.variants import has_a_gain, has_only_crashed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suite(parser)
    about = f"values to try. Repeat it for each name, up to {MOST_VARIANTS} combinations"
    parser.add_argument("--vary", metavar="NAME=A,B", action="append", default=[], help=about)
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, help="keep each variant's run there")
    about = "run only the first variant and the Nth, on the held-out cases"
    parser.add_argument("--confirm", metavar="N", type=between(int, 2, MOST_VARIANTS), help=about)
    parser.add_argument("--force", action="store_true", help="replace the runs of an earlier sweep")
    parser.add_argument(
        "--packs", metavar="DIR", type=Path, help="write prompts there for a judge, to paste into a chat"
    )
    parser.add_argument(
        "--max-k",
        metavar="N",
        type=between(int, 1, LARGEST_SWEPT_K),
        help=f"without --vary: try k from 1 to N (default: {DEFAULT_LARGEST_K})",
    )
    add_json(parser)
    add_details(parser)
    add_candidate(parser)


def execute(options: argparse.Namespace) -> None:
    plan = SweepPlan(read_axes(options.vary), options.output, options.packs, options.force, options.confirm)
    result = sweep_given(options.suite, job_with_candidate(options), options.max_k, plan)
    if isinstance(result, Variants):
        say_variants(result, options, _next_step(result, options))
    elif options.json:
        say_json(result)
    else:
        _say_plain(result, options)


def _next_step(found: Variants, options: argparse.Namespace) -> str:
    def typed(path: object) -> str:
        """Paths are made absolute before the user's code runs."""
        here = f"{getattr(options, 'started_in', Path.cwd())}{os.sep}"
        return shlex.quote(str(path).removeprefix(here))

    suite = typed(options.suite)
    if has_only_crashed(found):
        return ""
    if options.packs and any(point.totals.ungraded or point.totals.provisional for point in found.points):
        kept = typed(options.output)
        reading = f"stagecheck sweep {suite} --reuse {kept} --replies FILE -o {kept} --force"
        return f"have a chat answer the packs, then: {reading}"
    if found.measure == "score" and any(point.totals.ungraded > point.totals.unanswered for point in found.points):
        again = "add -o runs"
        if options.output:
            again = f"stagecheck sweep {suite} --reuse {typed(options.output)} -o {typed(options.output)} --force"
        return f"ungraded cases may change the order. Have them judged: {again} --packs packs"
    if not has_a_gain(found):
        reading = f"stagecheck explain {typed(options.output)}/variant-001.json" if options.output else "stagecheck run"
        return f"there is no gain to confirm. Read the failures ({reading}), and vary something else."
    if not found.held_out:
        return "the best of many tries flatters itself. To confirm it, hold cases out with `test` in a `split` column."
    command = "the same command" if options.vary else "the command with --vary"
    flag = f"--confirm {found.recommendation.point + 1}"
    return f"confirm it once, on the {found.held_out:,} held-out cases: run {command} again, with {flag}"


def _say_plain(result: Sweep, options: argparse.Namespace) -> None:
    say(sweep_headline(result), "")
    say_table(sweep_table(result, lists_all=options.details))
    say("", "Next: confirm it on held-out cases, with run --split test. The best of many tries flatters itself.")
