"""Results as HTML for a notebook's cell. It has no style of its own, so it takes the notebook's."""

from collections.abc import Sequence

from workflow.analysis.compare import COUNTED_ONCE, Comparison
from workflow.analysis.diagnosis.sweep import Sweep
from workflow.analysis.variants.table import Variants
from workflow.presentation.markup import Child, Html, h
from workflow.presentation.phrases import count, shorten, some
from workflow.reports.changes import direction, is_it_real, score_lines, what_changed
from workflow.reports.findings import causes_line, findings_of
from workflow.reports.plain_sweep import sweep_headline, sweep_table
from workflow.reports.rows import verdict_of
from workflow.reports.terminal import LISTED, caveats
from workflow.reports.variants import advice, confirmation, headline, table_of
from workflow.reports.wording import score_in_words
from workflow.runs.run import Run

_LEFT = "text-align: left; vertical-align: top"
# Without these, a notebook sets whatever lies between two dollar signs as mathematics.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
_COLUMNS = {
    "id": "Case",
    "outcome": "Outcome",
    "question": "Question",
    "expected": "Expected",
    "answer": "Answer",
    "reason": "Why",
    "stage": "Stage",
}


def _drawn(title: str, lines: Sequence[str], *rest: Child) -> str:
    return str(h("div", h("p", h("strong", title)), (h("p", line) for line in lines if line), rest, cls=_NO_MATHS))


def _table(rows: Sequence[Sequence[str]]) -> Html:
    header = h("tr", (h("th", cell, style=_LEFT) for cell in rows[0]))
    body = (h("tr", (h("td", shorten(cell, 300), style=_LEFT) for cell in row)) for row in rows[1:])
    return h("table", h("thead", header), h("tbody", body))


def draw_run(run: Run) -> str:
    """The score, and the cases, with those that did not pass first."""
    rows = [list(_COLUMNS.values())]
    for case in sorted(run.cases, key=lambda case: (case.passed, case.outcome != "failed"))[:LISTED]:
        row = verdict_of(run, case)
        row["outcome"] += " (provisional)" * case.provisional
        rows.append([row[name] for name in _COLUMNS])
    hidden = len(run.cases) - LISTED
    more = hidden > 0 and h("p", f"… and {count(hidden, 'more case')}; to_rows() has them all.")
    lines = [f"{run.suite.name} · {run.title}", causes_line(run, findings_of(run)), *caveats(run), *run.warnings]
    return _drawn(f"Score: {score_in_words(run)}", lines, _table(rows), more)


def draw_comparison(change: Comparison) -> str:
    """Which way it went, and whether that is more than chance."""
    before, after = (f"{totals.passed} of {totals.cases}" for totals in change.totals)
    lines = [f"From {before} to {after}. {is_it_real(change)}", *score_lines(change)]
    lines += [f"{name}: {some(ids, 50)}" for name, ids in (("Broken", change.broken), ("Fixed", change.fixed)) if ids]
    lines += [warning for warning in change.warnings if warning != COUNTED_ONCE]
    return _drawn(f"{direction(change)}: {what_changed(change)}", lines)


def draw_variants(found: Variants) -> str:
    """The advice, and the table."""
    if found.is_confirmation and len(found.points) == 2:
        return _drawn(confirmation(found), found.warnings, _table(table_of(found)))
    return _drawn(headline(found), [*advice(found), *found.warnings], _table(table_of(found)))


def draw_sweep(found: Sweep) -> str:
    """The settings that are best for their cost."""
    caution = "The best of many tries flatters itself, so confirm it on held-out cases."
    return _drawn(sweep_headline(found), [caution], _table(sweep_table(found)))
