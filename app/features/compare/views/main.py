"""Frozen runs, or a suite's sets of answers, side by side. Each is compared with the baseline."""

from app.core import events
from app.core.state import State
from app.features.compare.state import FROZEN, SETS, as_asked, chosen, comparable_runs, compares_sets, pair_key, set_key
from app.features.compare.views.cases import compared_cases
from app.features.results.views import groups
from app.route import WHOLE_VIEW
from app.ui.charts import dimension_chart
from app.ui.widgets import (
    bullets,
    button,
    callout,
    card,
    checkbox,
    file_button,
    folded,
    link,
    muted,
    problem_list,
    prose,
    route_choice,
    row,
    symbol,
    table,
)
from workflow.analysis.compare import (
    COUNTED_ONCE,
    Comparison,
    compare,
    differing_settings,
    prompt_diff,
    score_range,
    setting_label,
    warnings_about,
)
from workflow.analysis.variants.table import shared_cases, tabulate
from workflow.evaluation.counts import MEANINGS
from workflow.pipeline.settings import show_value
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, shorten
from workflow.reports.changes import direction, is_it_real, score_lines, what_changed
from workflow.reports.wording import outcome_word, teaches_stages
from workflow.runs.breakdowns import latency_of
from workflow.runs.run import Run

_LEADS = ("win", "loss")
_DIFF_TAGS = {"same": "span", "removed": "del", "added": "ins"}
_LEVELS = {
    "Better": "ok",
    "Looks better": "ok",
    "Worse": "fault",
    "Looks worse": "fault",
    "Mixed": "warn",
    "No change": "idle",
}


def main(state: State) -> Html:
    """Which way it went, the choice of runs, and the cases."""
    offered, ticked, of_sets = comparable_runs(state), chosen(state), compares_sets(state)
    title = "Compare sets of answers" if of_sets else "Compare runs"
    other = None
    if len(state.workspace.sets) > 1 and (state.all_frozen or not of_sets):
        label = "Compare frozen runs instead" if of_sets else "Compare this suite's sets of answers instead"
        other = link(state.route, label, {"among": FROZEN if of_sets else SETS, "case": "", "page": 1})
    if of_sets and not state.set_runs.value:
        waits = muted("Running…") if state.progress else h("p", button("Run them", events.RunAgain()))
        return card(title, waits, other)
    unusable = [problem for live in ((of_sets and state.set_runs.value) or {}).values() for problem in live.problems]
    faults = bool(unusable) and callout(problem_list(unusable), level="fault")
    if len(offered) < 2:
        how = "Freeze a run, change one setting, and freeze again. Or add a second file of answers."
        second = file_button("Choose a file of answers", events.ReceiveFiles(), "second-answers")
        return card(title, h("p", how), faults, row(second, other))
    boxes = [
        checkbox(f"compare-{key}", shorten(name, 60), key in ticked, data_input=events.ToggleCompared(key).json)
        for key, (name, _) in offered.items()
    ]
    names = {key: shorten(name, 60) for key, (name, _) in ticked.items()}
    runs = as_asked(state, [run for _, run in ticked.values()])
    if len(runs) < 2:
        return card(title, row(boxes, other), faults, callout("Tick two runs or more."))
    baseline = route_choice("baseline", "Baseline", names, next(iter(names)), "inline")
    choices = h("div", boxes, baseline, other, cls="row others")
    return join(
        card(None, _outcome(state, names, runs), faults, choices, id="comparison"),
        compared_cases(state, list(names.values()), runs),
    )


def _outcome(state: State, names: dict[str, str], runs: list[Run]) -> Html:
    (first_key, first_name), *later = names.items()
    if len(later) > 1 and all(shared_cases(runs)):
        from app.features.variants.views import summary

        judged = [[h("p", h("strong", name)), _pairwise(state, first_key, key)] for key, name in later]
        is_open = bool(state.route.judge or state.pairwise)
        return join(
            summary(tabulate(runs, list(names.values()))),
            _settings(list(names.values()), runs),
            folded("Ask an AI judge about each", judged, open=is_open, id="each-pair"),
        )
    results = [compare(runs[0], run) for run in runs[1:]]
    verdicts = []
    for (key, name), run, result in zip(later, runs[1:], results, strict=True):
        way = direction(result)
        verdict = h("strong", symbol(_LEVELS[way]), f"{way}: ", cls=f"sign-{_LEVELS[way]}")
        scores = h("p", f"From {runs[0].score} in {first_name} to {run.score} in {name}. ", is_it_real(result))
        heading = h("h2", verdict, what_changed(result), cls="headline" if len(later) == 1 else None)
        pairwise = _pairwise(state, first_key, key)
        verdicts.append(
            h(
                "div",
                h("div", heading, len(later) == 1 and _action(state, result, key), cls="score"),
                scores,
                (h("p", line) for line in score_lines(result)),
                pairwise,
                cls="stack tight",
            )
        )
    holds = [f"{name}: {why}" for name, run in zip(names.values(), runs, strict=True) for why in run.holds.values()]
    provisional = sum(run.totals.provisional for run in runs)
    return join(
        verdicts,
        bool(provisional)
        and muted(f"{count(provisional, 'verdict is', 'verdicts are')} provisional: a quick reading of the words."),
        _settings(list(names.values()), runs),
        bool(warnings := [*holds, *(told for told in warnings_about(runs) if told != COUNTED_ONCE)])
        and callout(h("p", prose(warning)) for warning in warnings),
    )


def _action(state: State, result: Comparison, key: str) -> Html | None:
    if result.broken:
        opens = {"case": result.broken[0]}
        return None if state.route.case else link(state.route, "See what broke", opens, cls="button primary")
    chooses = {"run": key, "baseline": next(iter(chosen(state)))}
    if compares_sets(state):
        chooses = {"run": "", "candidate": next(name for name in state.workspace.sets if set_key(name) == key)}
    return link(state.route, "Decide if it is ready", WHOLE_VIEW | chooses | {"view": "decide"}, cls="button primary")


def _settings(names: list[str], runs: list[Run]) -> Html | None:
    """Who answered is left out where the runs are named after that."""
    rows: list[list[Child]] = [
        [setting_label(name), *(_prompts(runs) if name == "prompt" else map(show_value, values))]
        for name, values in differing_settings(runs).items()
        if values != names
    ]
    return table("Differences", ["What differs", *names], rows, "columns") if rows else None


def detail(state: State) -> Html:
    """The groups, a judge's scores, and every total."""
    ticked = chosen(state)
    if len(ticked) < 2:
        return join()
    names = [shorten(name, 60) for name, _ in ticked.values()]
    runs = as_asked(state, [run for _, run in ticked.values()])
    results = [compare(runs[0], run) for run in runs[1:]]
    by_group = groups.changes(names[1:], results)
    notes = [f"{name}: {score_range(run)}" for name, run in zip(names, runs, strict=True)]
    notes += [f"{name}: {result.conclusion}" for name, result in zip(names[1:], results, strict=True)]
    notes += [COUNTED_ONCE] * (COUNTED_ONCE in warnings_about(runs))
    return join(
        by_group and card("By group", by_group),
        dimension_chart(names, runs),
        folded("How to read this", bullets(notes), _totals(names, runs), cls="card", id="how-to-read"),
    )


def _prompts(runs: list[Run]) -> list[Html]:
    first = runs[0].settings.prompt
    return [
        h("div", (h(_DIFF_TAGS[kind], text) for kind, text in prompt_diff(first, run.settings.prompt)), cls="text")
        for run in runs
    ]


def _pairwise(state: State, first_key: str, second_key: str) -> Child:
    first, second = (comparable_runs(state)[key].run for key in (first_key, second_key))
    result = state.pairwise.get(pair_key(first, second))
    offer: Child = h("p", link(state.route, "Ask an AI judge which is better", {"judge": second_key}))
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
    outcomes = ("complete", "handled") if teaches_stages(runs[0]) else ("handled",)
    labels = {name: outcome_word(runs[0], name).capitalize() for name in ("passed", *outcomes, "failed", "ungraded")}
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
    rows = [[label, *map(amount, row_figures)] for label, row_figures in figures.items() if any(row_figures)]
    rows.append(["Measured time (ms)", *(f"{run.measured_ms:,.1f}" for run in runs)])
    if any(run.retrieval for run in runs):
        rows.append(["nDCG at k", *(f"{run.retrieval.ndcg:.3f}" if run.retrieval else "unknown" for run in runs)])
    return table("Totals", ["Total", *names], rows, "columns")
