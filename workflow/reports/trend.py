"""A history as a picture and as tables. The command's page and the workbench draw it alike."""

from collections.abc import Callable, Sequence
from itertools import groupby

from workflow.analysis.history import FAILED, PASSED, UNGRADED, PastCase, PastRun, RunHistory, began_in
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, percent, shorten
from workflow.reports.notes import duration, origin

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 760, 220, 90, 14, 18, 34
_COLOURS = {PASSED: "#2e9e5b", FAILED: "#d9483b", UNGRADED: "#d9a520"}
_LINE = "#4f6bed"
_LISTED, _RUNS_BY_GROUP = 50, 5
_SUITE_CHANGED = " A dashed line marks a change to the suite: scores do not compare across it."
# Gives a case's or a run's name as a link, where there is somewhere to go.
Linker = Callable[[str, PastRun, str], Child]


def _plain(label: str, run: PastRun, case: str) -> Child:
    return label


def latest_line(history: RunHistory) -> str:
    """How the latest run did, and what changed in it."""
    latest = history.runs[-1]
    changes = [f"{number:,} {what}" for number, what in ((latest.broken, "broke"), (latest.fixed, "fixed")) if number]
    since = f" Since the run before: {', '.join(changes)}." if changes else ""
    return f"The latest of {count(len(history.runs), 'run')} passed {latest.passed:,} of {latest.cases:,}.{since}"


def trend(history: RunHistory, link: Linker = _plain) -> Html:
    """Every section, each under its heading."""
    runs = history.runs
    rates = [run.passed / run.cases for run in runs]
    floor = min(0.9, int(10 * min(run.interval[0] for run in runs)) / 10)
    times = [run.p95_ms for run in runs]
    slowest = max(filter(None, times), default=0)
    has_changed = any(run.suite_changed for run in runs)
    return join(
        h("p", latest_line(history), cls="headline"),
        _cases("Failing now", history.cases, runs, link),
        h("h2", "Pass rate"),
        _chart("Pass rate", runs, rates, (floor, 1), percent),
        h("p", "The band is the likely range on similar questions.", has_changed and _SUITE_CHANGED, cls="muted"),
        _groups(runs),
        slowest > 0 and [h("h2", "Latency, p95"), _chart("Latency", runs, times, (0, slowest), duration)],
        _cases(
            "Cases that flip, and pass now", [case for case in history.flipping if not case.first_failed], runs, link
        ),
        h("h2", "Runs, the latest first"),
        _runs(runs, link),
    )


def _chart(
    title: str,
    runs: list[PastRun],
    values: Sequence[float | None],
    span: tuple[float, float],
    show: Callable[[float], str],
) -> Html:
    def x(position: float) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _RIGHT) * (position / (len(runs) - 1) if len(runs) > 1 else 0.5), 1)

    def y(value: float) -> float:
        return round(_HEIGHT - _BOTTOM - (_HEIGHT - _TOP - _BOTTOM) * (value - span[0]) / (span[1] - span[0]), 1)

    marks: list[Child] = []
    for level in (span[0], sum(span) / 2, span[1]):
        marks.append(h("line", x1=_LEFT, x2=_WIDTH - _RIGHT, y1=y(level), y2=y(level), stroke="#8884"))
        marks.append(h("text", show(level), x=_LEFT - 8, y=y(level) + 4, text_anchor="end"))
    if show is percent:
        edge = [(position, run.interval[1]) for position, run in enumerate(runs)]
        edge += reversed([(position, run.interval[0]) for position, run in enumerate(runs)])
        marks.append(h("polygon", points=" ".join(f"{x(at)},{y(end)}" for at, end in edge), fill=f"{_LINE}30"))
    for at in (x(position - 0.5) for position, run in enumerate(runs) if run.suite_changed):
        marks.append(h("line", x1=at, x2=at, y1=_TOP, y2=_HEIGHT - _BOTTOM, stroke="#888", stroke_dasharray="4 4"))
    known = [(position, value) for position, value in enumerate(values) if value is not None]
    marks.append(
        h(
            "polyline",
            points=" ".join(f"{x(at)},{y(value)}" for at, value in known),
            fill="none",
            stroke=_LINE,
            stroke_width=2,
        )
    )
    for at, measured in known:
        tip = h("title", f"{runs[at].name}: {show(measured)}")
        marks.append(h("circle", tip, cx=x(at), cy=y(measured), r=3.5 if len(runs) < 60 else 1.5, fill=_LINE))
    for run, at, anchor in ((runs[0], _LEFT, "start"), (runs[-1], _WIDTH - _RIGHT, "end")):
        marks.append(
            h("text", (run.made_at or "")[:10] or shorten(run.name, 24), x=at, y=_HEIGHT - 8, text_anchor=anchor)
        )
    return h(
        "svg", marks, view_box=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=f"{title} of each run", cls="chart"
    )


def _strip(case: PastCase) -> Html:
    """A failure is drawn taller than a pass, so that colour is not all that tells them apart."""
    bars, start = [], 0
    for mark, same in groupby(case.outcomes):
        width, height = len(list(same)), {FAILED: 6, UNGRADED: 4}.get(mark, 2)
        if mark in _COLOURS:
            bars.append(h("rect", x=start, y=6 - height, width=width, height=height, fill=_COLOURS[mark]))
        start += width
    label = f"Failed in {case.outcomes.count(FAILED)} of {count(len(case.outcomes), 'run')}"
    return h(
        "svg", bars, view_box=f"0 0 {start} 6", preserveAspectRatio="none", role="img", aria_label=label, cls="strip"
    )


def _table(label: str, header: list[str], rows: list[list[Child]], total: int) -> Html:
    head = h("thead", h("tr", (h("th", name, scope="col") for name in header)))
    cells = ((h("td", cell, data_label=name) for name, cell in zip(header, row, strict=True)) for row in rows)
    table = h("table", head, h("tbody", (h("tr", row) for row in cells)), cls="stacks")
    more = total > len(rows) and h("p", f"… and {total - len(rows):,} more.")
    return join(h("div", table, cls="scroll", tabindex="0", role="group", aria_label=label), more)


def _cases(title: str, cases: list[PastCase], runs: list[PastRun], link: Linker) -> Child:
    # Those that began to fail most lately come first.
    ordered = sorted(cases, key=lambda case: -case.outcomes.rfind(PASSED) if case.first_failed else 0)
    rows: list[list[Child]] = []
    for case in ordered[:_LISTED]:
        began, last = began_in(case.outcomes, runs), runs[case.outcomes.rindex(FAILED)]
        since = link(began.dated_name, began, case.id) if case.first_failed else "passes now"
        rows.append([link(shorten(case.id, 40), last, case.id), shorten(case.question), since, _strip(case)])
    header = ["Case", "Question", "Failing since", "Each run"]
    return bool(cases) and [h("h2", title), _table(title, header, rows, len(cases))]


def _groups(runs: list[PastRun]) -> Child:
    shown = runs[: -_RUNS_BY_GROUP - 1 : -1]
    scores = [{group.name: f"{group.passed:,} of {group.cases:,}" for group in run.groups} for run in shown]
    weakest = sorted(runs[-1].groups, key=lambda group: group.passed / group.cases)
    rows: list[list[Child]] = []
    for group in weakest[:_LISTED]:
        rows.append([shorten(group.name, 60), *(of_run.get(group.name, "") for of_run in scores)])
    header = ["Group", *(shorten(run.name, 24) for run in shown)]
    return bool(rows) and [h("h2", "By group, the latest run first"), _table("Groups", header, rows, len(weakest))]


def _runs(runs: list[PastRun], link: Linker) -> Html:
    rows: list[list[Child]] = []
    for run in reversed(runs):
        changes = [
            run.broken and f"{run.broken:,} broke",
            run.fixed and f"{run.fixed:,} fixed",
            run.suite_changed and "suite changed",
        ]
        time = "" if run.p95_ms is None else duration(run.p95_ms)
        said = ", ".join(change for change in changes if isinstance(change, str))
        rows.append(
            [link(run.name, run, ""), origin(run.made_at, run.commit), f"{run.passed:,} of {run.cases:,}", time, said]
        )
    header = ["Run", "Made", "Passed", "Latency, p95", "Change"]
    filled = [number for number in range(len(header)) if any(row[number] for row in rows)]
    return _table("Runs", [header[at] for at in filled], [[row[at] for at in filled] for row in rows], len(runs))
