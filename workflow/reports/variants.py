"""A table of variants and the advice on them, in the words that the terminal, the page and the brief share."""

from collections.abc import Callable
from functools import partial

from workflow.analysis.variants.table import VariantPoint, Variants
from workflow.pipeline.settings import Settings
from workflow.presentation.phrases import amount, count, percent, some

_WIDE_GAP = 0.05


def label_of(found: Variants, position: int) -> str:
    """Its name, with its number if another has the same."""
    point = found.points[position]
    name = _search(point.settings) if found.measure == "evidence" and point.settings else point.name
    is_shared = found.measure == "score" and sum(other.name == name for other in found.points) > 1
    return f"{name} (run {position + 1})" if is_shared else name


def _search(settings: Settings) -> str:
    size = f"{settings.chunk_size:,} characters" if settings.chunk_size else "paragraphs"
    overlap = f" overlapping by {settings.chunk_overlap:,}" if settings.chunk_overlap else ""
    return f"{settings.retriever}, {size}{overlap}, k = {settings.k}"


def score_of(found: Variants, point: VariantPoint) -> tuple[int, int]:
    """The cases that went well by the table's measure, and all of them."""
    if found.measure == "evidence" and point.evidence:
        return point.evidence.found, point.evidence.cases
    return point.totals.passed, point.totals.cases


def score_label(found: Variants) -> str:
    """The heading over `score_of`."""
    return "Evidence found" if found.measure == "evidence" else "Passed"


def best_for_cost(found: Variants) -> list[int]:
    """The variants that do better than every cheaper one, the cheapest first."""
    scores = [score_of(found, point)[0] for point in found.points]
    front: list[int] = []
    for position in sorted(range(len(scores)), key=lambda one: (found.points[one].cost_figure or 0, -scores[one])):
        if not front or scores[position] > scores[front[-1]]:
            front.append(position)
    return front


def _cost(figure: float | None) -> str:
    return f"{figure or 0:,.0f}" if (figure or 0) >= 100 else f"{figure or 0:.3g}"


def _mean_score(name: str, point: VariantPoint) -> str | None:
    for score in point.scores:
        if score.name == name:
            return f"{score.mean:.4g}" + f" ({score.left_out:,} unscored)" * bool(score.left_out)
    return None


def table_of(found: Variants) -> list[list[str]]:
    """The header, and a row for each variant. A column that is unknown for all is left out."""
    figures: dict[str, Callable[[VariantPoint], object]] = {
        "Recall": lambda point: None if point.recall is None else percent(point.recall),
        "Words read": lambda point: None if point.words_read is None else round(point.words_read),
        "Latency (ms)": lambda point: point.latency and round(point.latency.p50_ms),
    }
    if found.measure == "score" and any(point.totals.ungraded for point in found.points):
        figures = {"Ungraded": lambda point: point.totals.ungraded, **figures}
    if any(point.crashed for point in found.points):
        figures = {"Crashed": lambda point: point.crashed, **figures}
    for name in dict.fromkeys(score.name for point in found.points for score in point.scores):
        figures[f"Mean of {name}"] = partial(_mean_score, name)
    if found.cost_measure and found.cost_measure not in figures:
        figures[found.cost_measure] = lambda point: _cost(point.cost_figure)
    elif any(point.cost.machine_cents for point in found.points):
        figures["Cost (cents)"] = lambda point: amount(point.cost.machine_cents)
    columns = {label: list(map(figure, found.points)) for label, figure in figures.items()}
    columns = {label: values for label, values in columns.items() if values.count(None) < len(values)}
    rows = [["Variant", score_label(found), "Fixed", "Broken", *columns]]
    for position, point in enumerate(found.points):
        changes = [f"{len(point.fixed):,}", f"{len(point.broken):,}"] if position else ["", ""]
        cells = ["unknown" if values[position] is None else str(values[position]) for values in columns.values()]
        rows.append([label_of(found, position), "{} of {}".format(*score_of(found, point)), *changes, *cells])
    if own := found.own_bot:
        words = "unknown" if found.own_bot_words is None else str(round(found.own_bot_words))
        rows.append(
            ["Your bot", f"{own.found} of {own.cases}", "", "", *(words * (label == "Words read") for label in columns)]
        )
    return rows


def _result(found: Variants, position: int) -> str:
    good, cases = score_of(found, found.points[position])
    did = (
        f"finds the evidence for {percent(good / cases)}"
        if found.measure == "evidence"
        else f"passes {good} of {cases}"
    )
    return f"{label_of(found, position)} {did}"


def has_only_crashed(found: Variants) -> bool:
    """Whether no variant answered any case."""
    return all(point.crashed == point.totals.cases for point in found.points)


def headline(found: Variants) -> str:
    """The best variant, beside the user's own bot if that is known."""
    if has_only_crashed(found):
        return "Every call crashed, so there is nothing to compare."
    own = found.own_bot
    beside = f"; your bot's passages held it for {percent(own.share)}" if own else ""
    unknown = f" (it recorded none for {count(own.unknown, 'case')})" if own and own.unknown else ""
    return f"Best: {_result(found, found.recommendation.point)}{beside}{unknown}."


def has_a_gain(found: Variants) -> bool:
    """Whether the best does better than the first variant, and than the user's own bot."""
    (good, cases), (first, _) = (score_of(found, found.points[point]) for point in (found.recommendation.point, 0))
    return good > first and not (found.own_bot and found.own_bot.share >= good / cases)


def confirmation(found: Variants) -> str:
    """For two variants on the held-out cases, of which the second was the best on the others."""
    scores = ["{}: {} of {}".format(label_of(found, point), *score_of(found, found.points[point])) for point in (1, 0)]
    is_confirmed = found.recommendation.point == 1 and found.recommendation.is_clear
    return f"The held-out cases {'confirm its' if is_confirmed else 'do not confirm a'} lead. {'; '.join(scores)}."


def advice(found: Variants) -> list[str]:
    """Whether its lead is real, and what would do for less."""
    if has_only_crashed(found):
        return ["Run one variant alone to see the error, and fix that first."]
    best, tried = found.recommendation, len(found.points)
    rival = f"{'the first' if best.against == 0 else 'the next best'} ({label_of(found, best.against)})"
    if score_of(found, found.points[best.point]) == score_of(found, found.points[best.against]):
        lines = [f"It only ties with {rival}, so no variant is shown to be better."]
    elif best.is_clear:
        lines = [f"Its lead over {rival} is more than chance, even with {tried} variants tried."]
    else:
        lines = [f"Its lead over {rival} may be chance, with {tried} variants tried. More cases would tell."]
    good, cases = score_of(found, found.points[best.point])
    if found.own_bot and found.own_bot.share >= good / cases:
        return ["None of these searches finds more than your bot's own."]
    if any(point.crashed for point in found.points):
        lines.append("A crash counts as a failure, but not towards a lead.")
    if best.cheapest is not None and best.cheapest != best.point:
        less, more = (_cost(found.points[point].cost_figure) for point in (best.cheapest, best.point))
        saving = f"{str(found.cost_measure).lower()}: {less} against {more}"
        lines.append(f"Cheapest that is not shown to be worse: {_result(found, best.cheapest)} ({saving}).")
        if good - score_of(found, found.points[best.cheapest])[0] >= _WIDE_GAP * cases:
            lines[-1] += " That gap may well be real: the cases are too few to show it."
    elif best.is_clear and best.as_good:
        others = some([f"“{label_of(found, point)}”" for point in best.as_good], 3)
        lines.append(f"Not shown to be worse: {others}.")
    return lines
