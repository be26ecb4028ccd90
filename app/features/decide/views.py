"""Pass or hold: the gate, the cost, a month's budget, and the brief."""

from app.core import events
from app.core.state import State
from app.features.compare.state import frozen_names
from app.features.decide.state import (
    TOKENS,
    VOLUME,
    Decided,
    decided,
    price_rows,
    priced_month,
    prices_form,
    typed_prices,
)
from app.features.results.state import findings_in
from app.features.results.views.basis import basis
from app.features.results.views.main import no_run
from app.features.suite.views import commands_for
from app.ui.widgets import (
    badge,
    bullets,
    button,
    callout,
    card,
    checkbox,
    muted,
    prose,
    route_choice,
    row,
    table,
    text_field,
    view_link,
)
from workflow.analysis.budget import dollars
from workflow.analysis.compare import warnings_about
from workflow.analysis.gate import weighty_remarks
from workflow.analysis.trust import estimate_line
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.evaluation.counts import MEANINGS
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, shorten
from workflow.reports.brief import count_label, gate_with, verdict_of
from workflow.reports.findings import AFTER_READY, causes_line, next_step
from workflow.reports.notes import costs_known, groups_line, latency_line
from workflow.reports.wording import likely_range, ungraded_parts
from workflow.runs.run import PROMPTS
from workflow.suite.policy import BLOCKABLE

_PRICE_LABELS = {
    "model": "Model",
    "usd_per_million_in": "Input, $ per million tokens",
    "usd_per_million_out": "Output, $ per million tokens",
    "read_on": "Date of the price",
}
_DOWNLOADS = {
    "md": "Brief as Markdown",
    "csv": "Results as CSV",
    "junit": "JUnit XML",
    "json": "This run as JSON",
    "decisions": "Decisions as CSV",
}


def main(state: State) -> Html:
    runs = state.frozen
    frozen = {slot: shorten(f"{name}: {runs[slot].description}", 70) for slot, name in frozen_names(state).items()}
    others = {slot: label for slot, label in frozen.items() if slot != state.slot}
    choices = bool(frozen) and row(
        route_choice("run", "Decide on", {"": "The current run"} | frozen, state.route.run),
        route_choice("baseline", "Baseline", {"": "None"} | others, state.route.baseline),
    )
    if (decision := decided(state)) is None:
        return join(choices and card(None, choices), no_run(state))
    return join(
        card(None, _gate(state, decision), choices, _in_ci(state), aria_label="Pass or hold"),
        _cost(state, decision),
        _brief(decision),
    )


def _gate(state: State, decision: Decided) -> Html:
    run, baseline = decision.run, decision.baseline
    result = verdict_of(run, baseline, gate_with(run, decision.notes))
    findings = findings_in(state, run)
    reasons = [why for why in result.reasons if why not in run.holds.values()]
    remarks = [remark for remark in weighty_remarks(run, result) if remark != estimate_line(run)]
    remarks += warnings_about([baseline, run]) if baseline else []
    remarks += filter(None, [latency_line(run, baseline), groups_line(run)])
    if decision.notes.block_on is not None:
        remarks.append("This uses the blocking errors that you ticked below, and so does the download.")
    action = button("Download the brief", events.DownloadRun("html"), cls="primary")
    step = next_step(run, findings, confirms=result.verdict.endswith("provisional verdicts"))
    if not result.passed and step.kind != "gate":
        label = "See what failed" if run.totals.failed else "See what is open"
        action = view_link(state.route, label, "workbench", cls="button primary")
    advice = AFTER_READY if result.passed else step.advice
    verdict = h("h2", badge("pass" if result.passed else "fail", result.verdict), cls="gate", id="verdict")
    return join(
        h("div", verdict, action, cls="score"),
        (h("p", prose(reason)) for reason in reasons),
        h("p", f"Score: {', '.join(filter(None, [run.score, *ungraded_parts(run), likely_range(run)]))}."),
        bool(causes := causes_line(run, findings).partition(": ")[2]) and h("p", f"Causes: {causes}."),
        advice and h("p", h("strong", "Next: "), prose(advice)),
        basis(state, run),
        bool(remarks) and h("div", bullets(map(prose, remarks)), cls="muted"),
    )


def _in_ci(state: State) -> Html | None:
    return None if state.slot else commands_for(state, h("p", button("Download suite", events.DownloadSuite())))


def _cost(state: State, decision: Decided) -> Html:
    form = state.form("volume", VOLUME)
    volume_form = h(
        "form",
        text_field("per_day", "Questions a day", form["per_day"], type="number", min=0),
        text_field("days", "Days a month", form["days"], type="number", min=0, max=31),
        checkbox("batch", "Batch prices (half)", form["batch"] == "true"),
        data_input=events.Remember("volume").json,
        cls="row",
    )
    months: dict[str, list[Child]] = {}
    notes = callout(
        "Questions, days and tokens must be numbers, zero or more, and a month has at most 31 days.",
        level="fault",
    )
    if result := priced_month(state, decision):
        for item in (item for item in result.models if item.per_month is not None):
            months[item.model] = [dollars(item.per_question), h("strong", dollars(item.per_month))]
        tokens = f"Mean tokens: {amount(result.mean_tokens_in)} in, {amount(result.mean_tokens_out)} out."
        notes = join(
            bool(months) and muted(f"{tokens} {result.remarks[0]}"),
            (callout(prose(warning)) for warning in result.warnings if months),
        )
    unfinished = [f"Row {problem.line} is not priced: {problem.message}" for problem in typed_prices(state)[1]]
    rows = (
        [
            *(
                h(
                    "input",
                    id=f"{name}-{number}",
                    name=f"{name}-{number}",
                    value=text,
                    aria_label=f"{_PRICE_LABELS[name]}, row {number + 1}",
                    placeholder={"read_on": "yyyy-mm-dd", "model": "Model"}.get(name),
                )
                for name, text in prices.items()
            ),
            *months.get(prices["model"].strip(), ["", ""]),
        ]
        for number, prices in enumerate(price_rows(state))
    )
    return card(
        "What a month would cost",
        muted("Only the prices here are used. Type your provider's, or drop a file of them."),
        volume_form,
        _tokens(state, decision),
        h(
            "form",
            table("Prices", [*_PRICE_LABELS.values(), "Cost of a question", "Cost of a month"], rows, "prices"),
            data_input=events.Remember(prices_form(state)).json,
        ),
        bool(unfinished) and callout(bullets(map(prose, unfinished))),
        notes,
        bool(known := costs_known(decision.run)) and muted(" ".join([*known, NOT_INCLUDED])),
    )


def _tokens(state: State, decision: Decided) -> Html | None:
    cost, form = decision.run.cost, prices_form(state)
    if cost.tokens_in is not None and cost.tokens_out is not None:
        return None
    typed = state.form(form, dict.fromkeys(TOKENS, ""))
    fields = (
        text_field(name, option.about.label, typed[name], type="number", min=0) for name, option in TOKENS.items()
    )
    about = h("p", "This run has no count of tokens, so type your own guess. A word is about 1.3 tokens.", cls="muted")
    return h("form", row(fields), about, data_input=events.Remember(form).json, cls="stack tight")


def _blocker(name: str, is_ticked: bool) -> Html:
    meaning = MEANINGS[name][1] if name in MEANINGS else "a case with no verdict"
    return checkbox(f"block-{name}", count_label(name), is_ticked, meaning.capitalize(), key=name)


def _brief(decision: Decided) -> Html:
    blocking = gate_with(decision.run, decision.notes).block_on
    form = h(
        "form",
        h(
            "fieldset",
            h("legend", "Which errors block deployment?"),
            h("div", (_blocker(name, name in blocking) for name in BLOCKABLE), cls="fields"),
        ),
        (
            text_field(f"notes-{name}", prompt, getattr(decision.notes, name), key=name, rows=2)
            for name, prompt in PROMPTS.items()
        ),
        data_input=events.WriteNotes(decision.keys).json,
        cls="stack",
    )
    return card(
        "The brief",
        muted("One printable page for whoever decides, with your notes."),
        form,
        row(
            button("Download the brief", events.DownloadRun("html"), cls="primary"),
            (button(label, events.DownloadRun(kind), cls="small") for kind, label in _DOWNLOADS.items()),
        ),
    )
