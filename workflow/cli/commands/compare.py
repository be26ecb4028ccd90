import argparse

from workflow.analysis.compare import compare, prompt_diff, score_range
from workflow.cli.arguments import add_json
from workflow.cli.console import say, say_json, warn
from workflow.evaluation.counts import MEANINGS
from workflow.pipeline.settings import show_value
from workflow.presentation.phrases import amount, some
from workflow.reports.terminal import columns
from workflow.runs.run import Run
from workflow.runs.storage import open_run, open_runs
from workflow.validation.errors import refuse


def add_pair(parser: argparse.ArgumentParser) -> None:
    """The arguments that name two runs."""
    parser.add_argument("first", metavar="A", help="a run, or an export (FILE#2 is its second run)")
    parser.add_argument("second", metavar="B", nargs="?", help="leave it out if A is an export of two runs")


def open_pair(options: argparse.Namespace) -> tuple[Run, Run]:
    """The two runs that the arguments name."""
    if options.second:
        return open_run(options.first), open_run(options.second)
    runs = open_runs(options.first)
    if len(runs) != 2:
        raise refuse(options.first, f"two runs are needed, and it holds {len(runs)}. Name both, as in FILE#1 FILE#2.")
    return runs[0].run, runs[1].run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pair(parser)
    add_json(parser)


def execute(options: argparse.Namespace) -> None:
    runs = open_pair(options)
    result = compare(*runs)
    warn(*(f"warning: {warning}" for warning in result.warnings))
    if options.json:
        say_json(result)
        return
    names = ("cases", "passed", "complete", "handled", "failed", "ungraded", *MEANINGS, "assumed_ms")
    rows = [["", "A", "B"], *([name, *map(show_value, values)] for name, values in result.settings.items())]
    rows += [[name, *(amount(getattr(run.totals, name)) for run in runs)] for name in names]
    rows.append(["variable_cents", *(amount(run.cost.variable_cents) for run in runs)])
    if any(result.latency):
        rows += [
            [name, *(amount(getattr(latency, name, None)) for latency in result.latency)]
            for name in ("p50_ms", "p95_ms")
        ]
    say(f"A: {runs[0].title}", f"B: {runs[1].title}", "", *columns(rows), "")
    if "prompt" in result.settings:
        marks = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
        diff = "".join(
            marks[kind].format(text) for kind, text in prompt_diff(runs[0].settings.prompt, runs[1].settings.prompt)
        )
        say("Prompt:", *(f"  {line}" for line in diff.split("\n")), "")
    say(f"Fixed: {some(result.fixed, 50) or 'none'}", f"Broken: {some(result.broken, 50) or 'none'}", "")
    if changed := [
        [group.name, len(group.fixed), len(group.broken), group.cases]
        for group in result.groups
        if group.fixed or group.broken
    ]:
        say(*columns([["Group", "Fixed", "Broken", "Cases"], *changed]), "")
    say(f"A: {score_range(runs[0])}", f"B: {score_range(runs[1])}", result.conclusion)
