"""How a sweep of variants, or a comparison of many runs, is printed."""

import argparse

from workflow.analysis.variants.table import Variants
from workflow.cli.console import say, say_json, say_table, warn
from workflow.presentation.phrases import percent
from workflow.reports.variants import (
    advice,
    best_for_cost,
    confirmation,
    headline,
    label_of,
    score_label,
    score_of,
    table_of,
)

_PLOT_WIDTH = 30


def say_variants(found: Variants, options: argparse.Namespace, next_step: str = "") -> None:
    """The table, and last the advice."""
    warn(*(f"warning: {warning}" for warning in found.warnings))
    if options.json:
        say_json(found)
        return
    say_table(table_of(found))
    if found.is_confirmation and len(found.points) == 2:
        say("", confirmation(found))
        return
    if found.measure == "evidence" and found.cost_measure:
        say("", *_plot(found))
    say("", headline(found), *advice(found), *([f"Next: {next_step}"] if next_step else []))


def _plot(found: Variants) -> list[str]:
    """A bar for each variant that finds more than every cheaper one."""
    lines = [f"{score_label(found)}, by {str(found.cost_measure).lower()}:"]
    for position in best_for_cost(found):
        point = found.points[position]
        good, cases = score_of(found, point)
        bar = ("#" * round(_PLOT_WIDTH * good / cases)).ljust(_PLOT_WIDTH)
        lines.append(f"{point.cost_figure:>7,.0f} {bar} {percent(good / cases):>5}  {label_of(found, position)}")
    return lines
