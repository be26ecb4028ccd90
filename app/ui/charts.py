"""Small SVG charts. Series differ by shape and label as well as colour, and a table beside each has the figures."""

import math
from typing import TYPE_CHECKING

from app.ui.widgets import card, muted, table
from workflow.pipeline.settings import summarise
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, shorten
from workflow.runs.run import Run, Totals

if TYPE_CHECKING:
    from workflow.analysis.diagnosis.sweep import Sweep
    from workflow.analysis.variants.table import Variants

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 760, 300, 70, 130, 24, 52
_DASHES = ("none", "7 4", "2 4", "10 3 2 3")


class _Axes:
    def __init__(self, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self._x, self._y = x_range, y_range

    def x(self, value: float) -> float:
        return round(_LEFT + (value - self._x[0]) / ((self._x[1] - self._x[0]) or 1) * (_WIDTH - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        return round(
            _HEIGHT - _BOTTOM - (value - self._y[0]) / ((self._y[1] - self._y[0]) or 1) * (_HEIGHT - _TOP - _BOTTOM), 1
        )

    def chart(self, x_title: str, y_title: str, x_ticks: dict[float, str], *marks: Child) -> Html:
        low, high = map(int, self._y)
        y_ticks = [
            [
                h("line", x1=_LEFT, x2=_WIDTH - _RIGHT, y1=self.y(value), y2=self.y(value), cls="rule"),
                h("text", value, x=_LEFT - 10, y=self.y(value) + 4, text_anchor="end"),
            ]
            for value in range(low, high + 1, max(1, math.ceil((high - low) / 10)))
        ]
        labels = [
            h("text", label, x=self.x(value), y=_HEIGHT - _BOTTOM + 18, text_anchor="middle")
            for value, label in x_ticks.items()
        ]
        titles = [
            h("text", x_title, x=(_LEFT + _WIDTH - _RIGHT) / 2, y=_HEIGHT - 6, text_anchor="middle"),
            h("text", y_title, transform=f"translate(22 {(_HEIGHT - _BOTTOM) / 2}) rotate(-90)", text_anchor="middle"),
        ]
        return h(
            "svg",
            y_ticks,
            labels,
            titles,
            *marks,
            view_box=f"0 0 {_WIDTH} {_HEIGHT}",
            role="img",
            aria_label=f"{y_title} against {x_title}",
            cls="chart",
        )


def sweep_plot(sweep: "Sweep") -> Html:
    """Cases passed against work, for every combination."""
    from workflow.analysis.diagnosis.sweep import best_for_their_cost

    widest = max(item.totals.assumed_ms or 0 for item in sweep.points) or 1
    axes = _Axes((0, widest), (0, sweep.points[0].totals.cases))

    def place(totals: Totals) -> tuple[float, float]:
        return axes.x(totals.assumed_ms or 0), axes.y(totals.passed)

    marks: list[Child] = []
    front = sorted({place(point.totals) for point in sweep.points if point.undominated})
    marks.append(h("polyline", points=" ".join(f"{x},{y}" for x, y in front), cls="front"))
    # Where points coincide, the one with the fewest wrong claims is drawn last, on top.
    for point in sorted(sweep.points, key=lambda point: -point.totals.wrong_claims):
        x, y = place(point.totals)
        if point.totals.wrong_claims:
            shape = h("path", d=f"M{x} {y - 6}l6 11h-12z", cls="wrong")
        else:
            shape = h("circle", cx=x, cy=y, r=5, cls="sound")
        marks.append([shape, point.undominated and h("circle", cx=x, cy=y, r=11, cls="ring")])
    # One label for each score, at the cheapest point that reaches it.
    for point in {point.totals.passed: point for point in reversed(best_for_their_cost(sweep))}.values():
        x, y = place(point.totals)
        marks.append(h("text", summarise(point.settings), x=x - 14, y=y - 6, text_anchor="end", cls="point"))
    for reference in sweep.references:
        x, y = place(reference.totals)
        marks.append(
            [
                h("rect", x=x - 5, y=y - 5, width=10, height=10, cls="reference"),
                h("text", reference.name, x=x + 10, y=y + 4),
            ]
        )
    ticks = {widest * step / 4: amount(round(widest * step / 4)) for step in range(5)}
    legend = muted(
        "● no wrong claim · ▲ makes wrong claims · ringed: best for its cost · ■ an assistant that does not try"
    )
    return join(axes.chart("Assumed time (ms)", "Cases passed", ticks, marks), legend)


def variants_plot(found: "Variants") -> Html | None:
    """Score against cost, if a cost is known. Those that beat every cheaper variant are joined and numbered."""
    from workflow.reports.variants import best_for_cost, label_of, score_label, score_of

    if not found.cost_measure:
        return None
    widest = max(point.cost_figure or 0 for point in found.points)
    axes, places = _Axes((0, widest), (0, 100)), []
    for point in found.points:
        good, cases = score_of(found, point)
        places.append((axes.x(point.cost_figure or 0), axes.y(100 * good / cases)))
    front = best_for_cost(found)
    marks: list[Child] = [h("polyline", points=" ".join("{},{}".format(*places[one]) for one in front), cls="front")]
    for position, (x, y) in enumerate(places):
        shape = "sound" if position in front else "ring"
        marks.append(h("circle", h("title", label_of(found, position)), cx=x, cy=y, r=5, cls=shape))
    for number, position in enumerate(front, 1):
        marks.append(h("text", number, x=places[position][0], y=places[position][1] - 10, text_anchor="middle"))
    if found.own_bot:
        y = axes.y(100 * found.own_bot.share)
        marks.append(h("polyline", points=f"{_LEFT},{y} {_WIDTH - _RIGHT},{y}", stroke_dasharray="2 4", cls="front"))
        marks.append(h("text", "Your bot", x=_WIDTH - _RIGHT + 12, y=y + 4))
        if found.own_bot_words is not None and found.cost_measure == "Words read" and found.own_bot_words <= widest:
            marks.append(h("rect", x=axes.x(found.own_bot_words) - 5, y=y - 5, width=10, height=10, cls="reference"))
    ticks = {widest * step / 4: f"{widest * step / 4:,.{0 if widest >= 20 else 2}f}" for step in range(5)}
    key = "; ".join(f"{number}: {label_of(found, position)}" for number, position in enumerate(front, 1))
    chart = axes.chart(found.cost_measure, f"{score_label(found)} (%)", ticks, marks)
    return join(chart, muted(f"● Best for its cost. {key}."))


def dimension_chart(names: list[str], runs: list[Run]) -> Html | None:
    """Each rubric dimension's mean across the runs, if a judge scored any."""
    if not any(verdict.scores for run in runs for case in run.cases for verdict in case.checks):
        return None
    from workflow.analysis.trust import dimension_scores

    scores = [dimension_scores(run) for run in runs]
    dimensions = list({name: None for values in scores for name in values})
    if not dimensions:
        return None
    scales = [rubric.scale for run in runs for rubric in run.suite.policy.rubrics.values()] or [(1, 5)]
    levels = [end for scale in scales for end in scale]
    for run_scores in scores:
        levels += [score for values in run_scores.values() for score in values]
    axes = _Axes((-0.3, len(runs) - 0.9), (min(levels), max(levels)))
    means = {
        name: [sum(values[name]) / len(values[name]) if name in values else None for values in scores]
        for name in dimensions
    }
    marks: list[Child] = []
    for number, (name, values) in enumerate(means.items()):
        points = [(axes.x(position), axes.y(value)) for position, value in enumerate(values) if value is not None]
        dash, key_y = _DASHES[number % len(_DASHES)], _TOP + 20 * number
        series = [
            h("polyline", points=" ".join(f"{x},{y}" for x, y in points), stroke_dasharray=dash),
            [h("circle", cx=x, cy=y, r=4) for x, y in points],
            h(
                "polyline",
                points=f"{_WIDTH - _RIGHT + 8},{key_y} {_WIDTH - _RIGHT + 34},{key_y}",
                stroke_dasharray=dash,
            ),
            h("text", shorten(name, 13), x=_WIDTH - _RIGHT + 40, y=key_y + 4),
        ]
        marks.append(h("g", series, cls=f"series s{number % len(_DASHES)}"))
    rows = (
        [
            name,
            *(
                "not judged" if mean is None else f"{mean:.2f} (of {len(of_run[name])} judged)"
                for mean, of_run in zip(values, scores, strict=True)
            ),
        ]
        for name, values in means.items()
    )
    chart = axes.chart(
        "Frozen run", "Mean score", {float(position): shorten(name, 14) for position, name in enumerate(names)}, marks
    )
    return card("The judge's scores across runs", chart, table("Mean scores", ["Dimension", *names], rows, "columns"))
