"""A comparison in plain words: which way it went, and whether that is more than chance."""

from workflow.analysis.compare import Comparison, show_p
from workflow.presentation.phrases import count
from workflow.runs.statistics import SIGNIFICANCE


def direction(change: Comparison) -> str:
    """By the cases that both runs ask. What may be chance only looks better, or worse."""
    gain = len(change.fixed) - len(change.broken)
    if not gain:
        return "Mixed" if change.fixed else "No change"
    way = "better" if gain > 0 else "worse"
    return way.capitalize() if change.p_value < SIGNIFICANCE else f"Looks {way}"


def what_changed(change: Comparison) -> str:
    """As in "2 cases fixed and 1 broken", with no zeros."""
    fixed, broken = len(change.fixed), len(change.broken)
    if fixed and broken:
        return f"{count(fixed, 'case')} fixed and {broken:,} broken"
    if fixed or broken:
        return f"{count(fixed or broken, 'case')} {'fixed' if fixed else 'broken'}"
    return "no case was fixed or broken"


def is_it_real(change: Comparison) -> str:
    """The question, and an answer that begins with yes, no, or too few cases to tell."""
    if change.totals[0].cases == len(change.only_in_first):
        return "The runs share no case."
    gain = len(change.fixed) - len(change.broken)
    question = f"Is the {'loss' if gain < 0 else 'gain'} real?"
    if not gain:
        return f"{question} No: {'as many cases broke as were fixed' if change.fixed else 'the same cases pass'}."
    if change.p_value < SIGNIFICANCE:
        return f"{question} Yes: it is unlikely to be chance ({show_p(change.p_value)})."
    return f"{question} Too few cases to tell: to rule out chance would take about {change.cases_needed:,} cases."


def score_lines(change: Comparison) -> list[str]:
    """One for each own check that gives a score."""
    lines = []
    for score in change.scores:
        over = f"over the {count(score.cases, 'case')} scored in both"
        line = f"Mean of {score.name}: from {score.before:.4g} to {score.after:.4g}, {over}."
        if score.rose or score.fell:
            chance = "is unlikely to be chance" if score.p_value < SIGNIFICANCE else "may be chance"
            line += f" {score.rose:,} rose and {score.fell:,} fell, which {chance}."
        if score.lost:
            line += f" That may flatter the second run: it has no score for {count(score.lost, 'case')} that had one."
        lines.append(line)
    return lines
