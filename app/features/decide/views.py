"""Pass or hold: the gate, the cost, a month's budget, and the brief."""

from app.core import events
from app.core.state import State
from app.features.compare.state import frozen_names
from app.features.decide.state import VOLUME, Decided, decided, price_rows, priced_month, typed_prices
from app.features.results.views.main import no_run
from app.features.results.views.score import basis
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
)
from workflow.analysis.budget import dollars
from workflow.analysis.compare import score_range, warnings_about
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, shorten
from workflow.reports.brief import count_label, gate_with, verdict_of
from workflow.reports.notes import groups_line, latency_line
from workflow.reports.terminal import cost_line
from workflow.runs.digest import DIGEST_NOTE
from workflow.runs.run import PROMPTS
from workflow.suite.policy import BLOCKABLE

_PRICE_LABELS = {
    "model": "Model",
    "usd_per_million_in": "$ a million in",
    "usd_per_million_out": "$ a million out",
    "read_on": "Read on",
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
        route_choice("run", "Decide on", {"": "The live run"} | frozen, state.route.run),
        route_choice("baseline", "Baseline", {"": "None"} | others, state.route.baseline),
    )
    if (decision := decided(state)) is None:
        return join(choices and card(None, choices), no_run(state))
    return join(card("Pass or hold", choices, _gate(state, decision)), _cost(state, decision), _brief(decision))


def _gate(state: State, decision: Decided) -> Html:
    run = decision.run
    result = verdict_of(run, decision.baseline, gate_with(run, decision.notes))
    is_own_choice = decision.notes.block_on is not None
    return join(
        h("p", badge("pass" if result.passed else "fail", result.verdict), cls="gate", id="verdict"),
        h("p", h("strong", f"Score: {run.score}"), f" ({run.breakdown}). {score_range(run)}"),
        basis(state, run),
        (h("p", line) for line in (latency_line(run, decision.baseline), groups_line(run)) if line),
        bullets(
            map(
                prose,
                [
                    *(why for why in result.reasons if why not in run.holds.values()),
                    *result.remarks,
                    *(warnings_about([decision.baseline, run]) if decision.baseline else []),
                ],
            )
        ),
        is_own_choice and muted("This uses the blocking errors that you ticked below, and so does the download."),
        not state.slot and [commands_for(state), h("p", button("Download suite", events.DownloadSuite()))],
    )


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
        "Questions a day and days a month must be numbers, zero or more, and a month has at most 31 days.",
        level="fault",
    )
    if result := priced_month(state, decision):
        for item in result.models:
            months[item.model] = [dollars(item.per_question), h("strong", dollars(item.per_month))]
        tokens = f"Mean tokens: {amount(result.mean_tokens_in)} in, {amount(result.mean_tokens_out)} out."
        notes = join(
            result.mean_tokens_in is not None and h("p", f"{tokens} Score: {result.score}."),
            (callout(prose(warning)) for warning in result.warnings),
            muted(result.remarks[0]),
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
                    placeholder="yyyy-mm-dd" if name == "read_on" else None,
                )
                for name, text in prices.items()
            ),
            *months.get(prices["model"].strip(), ["", ""]),
        ]
        for number, prices in enumerate(price_rows(state))
    )
    return card(
        "Cost",
        h("p", f"{cost_line(decision.run)}. {NOT_INCLUDED}"),
        h("h3", "What a month would cost"),
        muted("Only the prices here are used. Type your provider's, or drop a file of them."),
        volume_form,
        h(
            "form",
            table("Prices", [*_PRICE_LABELS.values(), "A question", "A month"], rows, "prices"),
            data_input=events.Remember(state.own_form("prices")).json,
        ),
        bool(unfinished) and callout(bullets(map(prose, unfinished))),
        notes,
    )


def _brief(decision: Decided) -> Html:
    blocking = gate_with(decision.run, decision.notes).block_on
    form = h(
        "form",
        h(
            "fieldset",
            h("legend", "Which errors block deployment?"),
            row(checkbox(f"block-{name}", count_label(name), name in blocking, key=name) for name in BLOCKABLE),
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
        muted(
            "One printable page for whoever decides. Your notes are exported beside the run, "
            "and leave its digest alone."
        ),
        form,
        row(
            button("Download the brief", events.DownloadRun("html"), cls="primary"),
            (button(label, events.DownloadRun(kind)) for kind, label in _DOWNLOADS.items()),
        ),
        muted(DIGEST_NOTE),
    )
