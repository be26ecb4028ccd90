"""Frozen runs, or a suite's sets of answers, side by side. Each is compared with the baseline."""

from app.core import events
from app.core.state import State
from app.features.compare.state import FROZEN, SETS, chosen, comparable_runs, compares_sets, pair_key
from app.features.compare.views.cases import compared_cases
from app.features.results.views import groups
from app.ui.charts import dimension_chart
from app.ui.widgets import (
    badge,
    bullets,
    button,
    callout,
    card,
    checkbox,
    link,
    muted,
    problem_list,
    prose,
    route_choice,
    row,
    table,
)
from workflow.analysis.compare import (
    compare,
    differing_settings,
    prompt_diff,
    score_range,
    setting_label,
    warnings_about,
)
from workflow.evaluation.counts import MEANINGS
from workflow.pipeline.settings import show_value
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, shorten, some
from workflow.runs.breakdowns import latency_of
from workflow.runs.run import Run

_LEADS = ("win", "loss")
_DIFF_TAGS = {"same": "span", "removed": "del", "added": "ins"}


def main(state: State) -> Html:
    """The choice of runs."""
    offered, ticked, of_sets = comparable_runs(state), chosen(state), compares_sets(state)
    title = "Compare sets of answers" if of_sets else "Compare runs"
    other = None
    if len(state.workspace.sets) > 1:
        label = "Compare frozen runs instead" if of_sets else "Compare this suite's sets of answers instead"
        other = link(state.route, label, {"among": FROZEN if of_sets else SETS, "case": "", "page": 1})
    if of_sets and not state.set_runs.value:
        return card(
            title, muted("Running…") if state.progress else h("p", button("Run them", events.RunAgain())), other
        )
    unusable = [problem for live in ((of_sets and state.set_runs.value) or {}).values() for problem in live.problems]
    faults = bool(unusable) and callout(problem_list(unusable), level="fault")
    if len(offered) < 2:
        how = "Freeze a run, change one setting, and freeze again. Or drop a second file of answers."
        return card(title, h("p", how), faults, other)
    boxes = [
        checkbox(f"compare-{key}", shorten(name, 60), key in ticked, data_input=events.ToggleCompared(key).json)
        for key, (name, _) in offered.items()
    ]
    names = {key: shorten(name, 60) for key, (name, _) in ticked.items()}
    baseline = len(ticked) > 1 and route_choice("baseline", "Baseline", names, next(iter(names)), "inline")
    return card(title, row(boxes, baseline, other), faults, len(ticked) < 2 and callout("Tick two runs or more."))


def detail(state: State) -> Html:
    """What differs between the chosen runs."""
    ticked = chosen(state)
    if len(ticked) < 2:
        return join()
    names, runs = [shorten(name, 60) for name, _ in ticked.values()], [run for _, run in ticked.values()]
    return join(
        _changes(state, list(ticked), names, runs),
        compared_cases(state, names, runs),
        _totals(names, runs),
        dimension_chart(names, runs),
    )


def _changes(state: State, keys: list[str], names: list[str], runs: list[Run]) -> Html:
    rows: list[list[Child]] = [
        [setting_label(name), *(_prompts(runs) if name == "prompt" else map(show_value, values))]
        for name, values in differing_settings(runs).items()
    ]
    has_settings = bool(rows)
    results = [compare(runs[0], run) for run in runs[1:]]
    rows += [
        ["Score", *([h("strong", run.score), muted(run.breakdown)] for run in runs)],
        ["Fixed", "baseline", *(badge("ok", _cases(result.fixed)) if result.fixed else "none" for result in results)],
        [
            "Broken",
            "baseline",
            *(badge("fault", _cases(result.broken)) if result.broken else "none" for result in results),
        ],
    ]
    if all(latencies := [latency_of(run.cases) for run in runs]):
        rows.append(["Latency, p95", *(amount(latency.p95_ms, "ms") for latency in latencies if latency)])
    diagnostics: list[Child] = [f"{names[0]}: {score_range(runs[0])}"]
    for key, name, run, result in zip(keys[1:], names[1:], runs[1:], results, strict=True):
        diagnostics.append([f"{name}: {score_range(run)} {result.conclusion} ", _pairwise(state, keys[0], key)])
    return card(
        "What differs",
        (callout(warning) for warning in warnings_about(runs)),
        (callout(prose(f"{name}: {why}")) for name, run in zip(names, runs, strict=True) for why in run.holds.values()),
        not has_settings and muted("No setting differs."),
        table("Differences", ["Setting or result", *names], rows, "columns"),
        groups.changes(names[1:], results),
        h("h3", "Is the gain real?"),
        bullets(diagnostics),
    )


def _cases(names: list[str]) -> str:
    return f"{count(len(names), 'case')}: {some(names, 5)}"


def _prompts(runs: list[Run]) -> list[Html]:
    first = runs[0].settings.prompt
    return [
        h("div", (h(_DIFF_TAGS[kind], text) for kind, text in prompt_diff(first, run.settings.prompt)), cls="text")
        for run in runs
    ]


def _pairwise(state: State, first_key: str, second_key: str) -> Child:
    first, second = (comparable_runs(state)[key].run for key in (first_key, second_key))
    result = state.pairwise.get(pair_key(first, second))
    offer: Child = link(state.route, "Ask a judge which is better", {"judge": second_key}, cls="button small")
    if state.route.judge == second_key:
        from app.features.grading.views.judge import pair_panel

        offer = pair_panel(state, (first_key, second_key))
    elif (result and not result.ungraded) or not any(case.trace.answer.text for case in second.cases):
        offer = None
    if result is None:
        return offer
    cases = [f"{case.id}, {case.result}: {shorten(case.reason, 240)}" for case in result.cases if case.result in _LEADS]
    return h("div", h("p", h("strong", "Pairwise: "), result.conclusion), bullets(cases[:25]), offer)


def _totals(names: list[str], runs: list[Run]) -> Html:
    labels = {name: name.title() for name in ("cases", "passed", "complete", "handled", "failed", "ungraded")}
    labels |= {name: meaning[0] for name, meaning in MEANINGS.items()}
    labels |= {
        "scored": "Documents scored",
        "read": "Documents read",
        "calls": "Calls",
        "assumed_ms": "Assumed time (ms)",
    }
    figures = {label: [getattr(run.totals, name) for run in runs] for name, label in labels.items()}
    figures["Variable cost (cents)"] = [run.cost.variable_cents for run in runs]
    latencies = [latency_of(run.cases) for run in runs]
    figures["Latency, p50 (ms)"] = [latency and latency.p50_ms for latency in latencies]
    figures["Latency, p95 (ms)"] = [latency and latency.p95_ms for latency in latencies]
    rows = [
        [label, *map(amount, row_figures)]
        for label, row_figures in figures.items()
        if row_figures.count(None) < len(row_figures)
    ]
    rows.append(["Measured time (ms)", *(f"{run.measured_ms:,.1f}" for run in runs)])
    if any(run.retrieval for run in runs):
        rows.append(["nDCG at k", *(f"{run.retrieval.ndcg:.3f}" if run.retrieval else "unknown" for run in runs)])
    return card("Totals", table("Totals", ["Total", *names], rows, "columns"))
