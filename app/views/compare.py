"""Two to six frozen runs, side by side. Each is compared with the first."""

from collections.abc import Callable

from app import events
from app.state import State
from app.views.charts import dimension_chart
from app.views.stages import STAGE_VIEWS
from app.views.trace import work
from app.views.verdicts import missed_sources, verdict_list
from app.views.widgets import (
    badge,
    bullets,
    button,
    callout,
    card,
    case_link,
    checkbox,
    link,
    muted,
    paged,
    row,
    scrolling,
    table,
)
from workflow.analysis.compare import (
    compare,
    differing_settings,
    first_differing_stage,
    prompt_diff,
    score_range,
    setting_label,
    warnings_about,
)
from workflow.evaluation.counts import MEANINGS
from workflow.pipeline.settings import show_value
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, shorten, some
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Run

_DIFF_TAGS = {"same": "span", "removed": "del", "added": "ins"}


def _named(state: State) -> dict[str, tuple[str, Run]]:
    return {
        slot.key: (slot.run.name or f"Run {number}", slot.run)
        for number, slot in enumerate(state.shelf.slots, 1)
        if slot.run
    }


def _chosen(state: State) -> dict[str, tuple[str, Run]]:
    return {key: named for key, named in _named(state).items() if key not in state.route.without.split()}


def main(state: State) -> Html:
    """The choice of runs."""
    named, chosen = _named(state), _chosen(state)
    if len(named) < 2:
        return card(
            "Compare runs",
            h("p", "Freeze a run, change one setting, and freeze again. The two then appear here, side by side."),
        )
    boxes = (
        checkbox(f"compare-{key}", name, key in chosen, data_input=events.ToggleCompared(key).json)
        for key, (name, _) in named.items()
    )
    return card("Compare runs", row(boxes), len(chosen) < 2 and callout("Tick two runs or more."))


def detail(state: State) -> Html:
    """What differs between the chosen runs."""
    chosen = _chosen(state)
    if len(chosen) < 2:
        return join()
    names, runs = [name for name, _ in chosen.values()], [run for _, run in chosen.values()]
    by_id = _under_shared_names(runs)
    return join(
        _changes(state, list(chosen), names, runs),
        _cases(state, names, by_id),
        _traces(state, names, runs, [cases.get(state.route.case) for cases in by_id]),
        _totals(names, runs),
        dimension_chart(names, runs),
    )


def _under_shared_names(runs: list[Run]) -> list[dict[str, CaseResult]]:
    """Each run's cases, under the id that their question has in the first run that asks it."""
    named = [{case.id: case for case in runs[0].cases}]
    for number, run in enumerate(runs[1:], 1):
        names: dict[str, str] = {}
        for earlier, earlier_named in zip(runs, named, strict=False):
            known = {case.id: name for name, case in earlier_named.items()}
            for old, new in pair_cases(earlier, run).pairs:
                names.setdefault(new.id, known[old.id])
        own = {}
        for case in run.cases:
            is_taken = any(case.id in earlier_named for earlier_named in named)
            own[names.get(case.id, f"{case.id} (run {number + 1})" if is_taken else case.id)] = case
        named.append(own)
    return named


def _changes(state: State, keys: list[str], names: list[str], runs: list[Run]) -> Html:
    rows: list[list[Child]] = [
        [setting_label(name), *(_prompts(runs) if name == "prompt" else map(show_value, values))]
        for name, values in differing_settings(runs).items()
    ]
    has_settings = bool(rows)
    results = [compare(runs[0], run) for run in runs[1:]]
    rows += [
        ["Score", *([h("strong", run.score), muted(run.breakdown)] for run in runs)],
        ["Fixed", "baseline", *(badge("ok", some(result.fixed, 5)) if result.fixed else "none" for result in results)],
        [
            "Broken",
            "baseline",
            *(badge("fault", some(result.broken, 5)) if result.broken else "none" for result in results),
        ],
    ]
    findings: list[Child] = [f"{names[0]}: {score_range(runs[0])}"]
    for key, name, run, result in zip(keys[1:], names[1:], runs[1:], results, strict=True):
        findings.append([f"{name}: {score_range(run)} {result.conclusion} ", _pairwise(state, keys[0], key)])
    return card(
        "What differs",
        (callout(warning) for warning in warnings_about(runs)),
        not has_settings and muted("No setting differs."),
        table("Differences", ["Setting or result", *names], rows, "columns"),
        h("h3", "Is the gain real?"),
        bullets(findings),
    )


def _prompts(runs: list[Run]) -> list[Html]:
    first = runs[0].settings.prompt
    return [
        h("div", (h(_DIFF_TAGS[kind], text) for kind, text in prompt_diff(first, run.settings.prompt)), cls="text")
        for run in runs
    ]


def _pairwise(state: State, first_key: str, second_key: str) -> Child:
    first, second = state.shelf.runs[first_key], state.shelf.runs[second_key]
    if result := state.pairwise.get((first.digest, second.digest)):
        cases = [
            f"{case.id}, {case.result}: {shorten(case.reason, 240)}" for case in result.cases if case.result != "tie"
        ]
        return h("div", h("p", h("strong", "Pairwise: "), result.conclusion), bullets(cases[:25]))
    if not state.typed.get("connection/endpoint"):
        return None
    calls = 2 * min(first.totals.cases, second.totals.cases)
    return button(
        f"Judge pairwise (up to {count(calls, 'call')})",
        events.JudgePair(first_key, second_key),
        cls="small",
        disabled=bool(state.progress),
    )


def _cases(state: State, names: list[str], by_id: list[dict[str, CaseResult]]) -> Html:
    def change(name: str) -> str:
        first = by_id[0].get(name)
        later = [cases[name] for cases in by_id[1:] if name in cases]
        if first is None or all(case.passed == first.passed for case in later):
            return ""
        return "broken" if first.passed else "fixed"

    changes = {name: change(name) for name in dict.fromkeys(name for cases in by_id for name in cases)}
    shown, pager = paged(state.route, sorted(changes, key=lambda name: changes[name] or "unchanged"))
    rows = (
        [
            case_link(state.route, name),
            changes[name] and h("strong", changes[name]),
            *(badge(cases[name].outcome) if name in cases else "absent" for cases in by_id),
        ]
        for name in shown
    )
    return card(
        "Cases",
        muted("Broken and fixed cases come first. Open one to see its traces side by side."),
        table("Cases", ["Case", "Change", *names], rows),
        pager,
    )


def _traces(state: State, names: list[str], runs: list[Run], cases: list[CaseResult | None]) -> Html | None:
    present = [case for case in cases if case]
    if not present:
        return None
    differing = first_differing_stage(present)

    def line(label: str, show: Callable[[Run, CaseResult], Html], cls: str | None = None) -> Html:
        cells = (
            h("td", h("div", show(run, case) if case else "Not in this run.", cls="stack tight"))
            for run, case in zip(runs, cases, strict=True)
        )
        return h(
            "tr", h("th", label, cls == "differs" and badge("warn", "first difference"), scope="row"), cells, cls=cls
        )

    body = [line(stage.title(), show, "differs" if stage == differing else None) for stage, show in STAGE_VIEWS.items()]
    body.append(line("Work", work))
    body.append(
        line(
            "Evaluator",
            lambda run, case: join(h("p", badge(case.outcome)), verdict_list(case), missed_sources(case)),
            "evaluator",
        )
    )
    head = h("thead", h("tr", (h("th", name, scope="col") for name in ["Stage", *names])))
    title = h("h2", f"{present[0].id}: {shorten(present[0].question, 300)}", cls="grow")
    return card(
        None,
        row(title, link(state.route, "Close", {"case": ""}, cls="button small")),
        not differing and muted("No stage differs for this case."),
        scrolling("Traces", h("table", head, h("tbody", body), cls="columns traces")),
        id="trace",
        tabindex="-1",
    )


def _totals(names: list[str], runs: list[Run]) -> Html:
    labels = {name: name.title() for name in ("cases", "passed", "complete", "handled", "failed", "ungraded")}
    labels |= {name: meaning[0] for name, meaning in MEANINGS.items()}
    labels |= {
        "scored": "Documents scored",
        "read": "Documents read",
        "calls": "Calls",
        "assumed_ms": "Assumed time (ms)",
    }
    rows = [[label, *(amount(getattr(run.totals, name)) for run in runs)] for name, label in labels.items()]
    rows.append(["Measured time (ms)", *(f"{run.measured_ms:,.1f}" for run in runs)])
    rows.append(["Variable cost (cents)", *(amount(run.cost.variable_cents) for run in runs)])
    if any(run.retrieval for run in runs):
        rows.append(["nDCG at k", *(f"{run.retrieval.ndcg:.3f}" if run.retrieval else "unknown" for run in runs)])
    return card("Totals", table("Totals", ["Total", *names], rows, "columns"))
