"""A sweep of the built-in workflow, in the words that the terminal and a notebook share."""

from workflow.analysis.diagnosis.sweep import FIGURES, Sweep, best_for_their_cost, figures
from workflow.pipeline.settings import summarise


def sweep_headline(found: Sweep) -> str:
    """The best settings, and their score."""
    top = best_for_their_cost(found)[0]
    score = f"{top.totals.passed} of {top.totals.cases}"
    return f"Best of {len(found.points):,} tried: {summarise(top.settings)} passes {score}."


def sweep_table(found: Sweep, *, lists_all: bool = False) -> list[list[str]]:
    """The header, the settings that are best for their cost or else all of them, and the references."""
    points = best_for_their_cost(found)
    if lists_all:
        points = sorted(found.points, key=lambda point: (point.totals.assumed_ms, -point.totals.passed))
    rows = [["Settings" if lists_all else "Best for its cost", *FIGURES.values()]]
    rows += [[summarise(point.settings), *figures(point.totals)] for point in points]
    return rows + [[reference.name, *figures(reference.totals)] for reference in found.references]
