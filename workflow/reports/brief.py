"""The brief for a manager. The last run is the one being decided on, and the first is its baseline."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from workflow.analysis.budget import Budget, dollars
from workflow.analysis.compare import compare
from workflow.analysis.gate import GateResult, decide, weighty_remarks
from workflow.analysis.trust import error_notes, estimate_line
from workflow.analysis.variants.table import shared_cases, tabulate
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.evaluation.counts import MEANINGS
from workflow.presentation.hints import for_page
from workflow.presentation.phrases import amount, count, shorten, some
from workflow.reports.brief_figures import charts, examples
from workflow.reports.changes import direction, is_it_real, what_changed
from workflow.reports.document import Banner, Bullets, Grid, Heading, Part, SideBySide, SmallPrint
from workflow.reports.findings import causes_line, findings_of, next_step
from workflow.reports.notes import (
    costs_known,
    latency_line,
    measures_line,
    model_notes,
    origin,
    own_figures_line,
    scope_notes,
    tags_line,
)
from workflow.reports.variants import advice, headline, table_of
from workflow.reports.wording import likely_range, teaches_stages, ungraded_parts
from workflow.runs.digest import DIGEST_NOTE
from workflow.runs.run import CaseResult, Notes, Run
from workflow.runs.storage import Noted
from workflow.suite.policy import BLOCKABLE, Gate
from workflow.validation.errors import InputError

_LISTED = 4


def count_label(name: str) -> str:
    """What people call a count that can block the gate."""
    if name in MEANINGS:
        return MEANINGS[name][0]
    return "Ungraded cases"


def gate_with(run: Run, notes: Notes) -> Gate:
    """The suite's gate, with the blocking errors that the user chose."""
    gate = run.suite.policy.gate
    if notes.block_on is None:
        return gate
    return replace(gate, block_on=tuple(name for name in BLOCKABLE if name in notes.block_on))


def verdict_of(run: Run, baseline: Run | None, gate: Gate) -> GateResult:
    """The gate's result, or NOT DECIDED where it lacks a fitting baseline."""
    try:
        return decide(run, baseline, gate)
    except InputError as error:
        return GateResult(False, "NOT DECIDED", [for_page(str(error))], [])


def brief(
    runs: Sequence[Noted], month: Budget | None = None, limits: dict[str, Any] | None = None
) -> tuple[str, list[Part]]:
    """The title and the parts of the document. `limits` replace those of the suite's gate."""
    run, notes, _ = runs[-1]
    baseline = runs[0].run if len(runs) > 1 else None
    gate = replace(gate_with(run, notes), **limits or {})
    result = verdict_of(run, baseline, gate)
    suite_verdict = verdict_of(run, baseline, replace(run.suite.policy.gate, **limits or {})).verdict
    # What was not recorded, and the estimate, each have a line of their own below.
    remarks = [line for line in weighty_remarks(run, result) if "was not recorded" not in line]
    reasons = [for_page(line) for line in [*result.reasons, *remarks] if line != estimate_line(run)]
    if suite_verdict != result.verdict:
        reasons.append(f"With the suite's own blocking errors, as CI applies them, it is {suite_verdict}.")
    parts: list[Part] = [
        " · ".join(filter(None, [_named(run), origin(run.made_at, run.commit)])),
        Banner(result.verdict, result.passed),
        Bullets(reasons),
        Heading(f"{run.score} cases passed"),
        " ".join(_summary(run)),
    ]
    if baseline:
        parts.append(_change(baseline, run))
    if len(runs) > 2 and all(shared_cases([noted.run for noted in runs])):
        found = tabulate([noted.run for noted in runs])
        parts += [Heading(f"All {len(runs)} runs"), Grid(table_of(found)), " ".join([headline(found), *advice(found)])]
    parts += [
        Heading("Usefulness and errors"),
        SideBySide([_counts([baseline, run] if baseline else [run]), *charts(run)]),
    ]
    if shown := examples(run, baseline):
        parts += [Heading("Real answers"), *shown]
    if lines := list(filter(None, [latency_line(run, baseline), *_cost(run, month)])):
        parts += [Heading("Speed and cost"), Bullets(lines)]
    closing = [*_acceptable(run, notes), *_blocking(run, gate), *_review(run, notes)]
    closing += [Heading("What the evidence does not show"), Bullets(_limits(run))]
    parts.append(SmallPrint(closing + ([Heading("Remarks"), notes.remarks] if notes.remarks else [])))
    parts.append(f"Digest {run.digest[:16]}. {DIGEST_NOTE}")
    return f"Brief: {run.suite.name}", parts


def _summary(run: Run) -> list[str]:
    findings = findings_of(run)
    step = next_step(run, findings, confirms=False)
    todo = step.advice or {"gate": ""}.get(step.kind, "Have a judge or a person confirm the open verdicts.")
    behind = "; ".join(filter(None, [*ungraded_parts(run), likely_range(run)]))
    causes = causes_line(run, findings)
    lines = [behind and f"{behind[0].upper()}{behind[1:]}.", causes and f"{causes}.", todo and f"Next: {todo}"]
    return list(filter(None, [*lines, own_figures_line(run)]))


def _named(run: Run) -> str:
    return f"{run.name} ({run.description})" if run.name else run.description


def _change(baseline: Run, run: Run) -> Bullets:
    comparison = compare(baseline, run)
    before = f"The baseline, {_named(baseline)}, passed {baseline.score}."
    lines = [f"{direction(comparison)}: {what_changed(comparison)}. {before} {is_it_real(comparison)}"]
    named = [
        f"{what}: {some(ids)}." for what, ids in (("Fixed", comparison.fixed), ("Broken", comparison.broken)) if ids
    ]
    return Bullets(list(filter(None, [" ".join([*lines, *named]), " ".join(comparison.warnings)])))


def _counts(runs: list[Run]) -> Grid:
    names = [
        shorten(run.name, 20) or name for run, name in zip(runs, ["Baseline", "This run"][-len(runs) :], strict=True)
    ]
    rows = [["Count", *names], ["Passed", *(run.score for run in runs)]]
    labels = {"handled": "Rightly declined", "failed": "Failed"}
    if teaches_stages(runs[-1]):
        labels = {"complete": "Answered in full", "handled": "Rightly left open", "failed": "Failed"}
    for name, label in (labels | {name: count_label(name) for name in BLOCKABLE}).items():
        values = [getattr(run.totals, name) for run in runs]
        if any(values):
            rows.append([label, *("–" if value is None else amount(value) for value in values)])
    return Grid(rows)


def _cost(run: Run, month: Budget | None) -> list[str]:
    cost, lines = run.cost, []
    priced = [priced_model for priced_model in month.models if priced_model.per_month is not None] if month else []
    if month and priced:
        prices = "; ".join(
            f"{dollars(model.per_month)} on {model.model} (price of {model.read_on})" for model in priced
        )
        lines.append(f"A month of {amount(month.questions)} questions{' in batches' * month.batch}: {prices}.")
        if cost.tokens_in is None or cost.tokens_out is None:
            guess = f"{amount(month.mean_tokens_in)} tokens in and {amount(month.mean_tokens_out)} out"
            lines.append(f"That rests on a person's guess of {guess} for each question.")
    lines += costs_known(run)
    if cost.tokens_in is not None:
        lines.append(f"Tokens of these cases: {amount(cost.tokens_in)} in, {amount(cost.tokens_out)} out.")
    if run.totals.assumed_ms is not None:
        lines.append(f"Assumed time: {amount(run.totals.assumed_ms, 'ms')}, which is arithmetic on counts of work.")
    return [" ".join([*lines, NOT_INCLUDED])] if lines else []


def _listing(cases: list[CaseResult], detail: Callable[[CaseResult], str]) -> Bullets:
    lines = [f"{case.id} ({shorten(case.question)}): {shorten(detail(case), 160)}" for case in cases[:_LISTED]]
    if len(cases) > _LISTED:
        lines.append(f"… and {len(cases) - _LISTED:,} more.")
    return Bullets(lines)


def _acceptable(run: Run, notes: Notes) -> list[Part]:
    handled = [case for case in run.cases if case.outcome == "handled"]
    if not (handled or notes.acceptable):
        return []
    if handled:
        opening = "The suite expects these to stay unresolved, and they did:"
    else:
        opening = "No case was rightly left unresolved."
    listing = _listing(handled, lambda case: case.expected.note or "it has no supported answer.")
    parts: list[Part] = [Heading("Which incomplete cases are acceptable"), opening, listing]
    if notes.acceptable:
        parts.append(notes.acceptable)
    return parts


def _blocking(run: Run, gate: Gate) -> list[Part]:
    known = [name for name in gate.block_on if getattr(run.totals, name) is not None]
    rules = "; ".join(f"{count_label(name)}: {amount(getattr(run.totals, name))}" for name in known)
    failed = [case.id for case in run.cases if case.outcome == "failed"]
    blocks = f", and so does any of these. {rules}." if rules else "."
    return [
        Heading("Which errors block deployment"),
        f"A pass rate under {gate.min_pass_rate * 100:g}% blocks it{blocks} "
        f"{count(len(failed), 'case')} failed{': ' * bool(failed)}{some(failed)}.",
    ]


def _review(run: Run, notes: Notes) -> list[Part]:
    groups = {
        "Ungraded, for a person or a judge to settle": [case.id for case in run.cases if case.outcome == "ungraded"],
        "Provisional, for a person or a judge to confirm": [case.id for case in run.cases if case.provisional],
        "Not failed, despite a missed source or a tool failure": [case.id for case in run.cases if case.is_recovered],
        "A disallowed action was proposed": [case.id for case in run.cases if case.counts.invalid_proposals],
        "Stopped by a guardrail": [
            f"{case.id} ({shorten(what)})" for case in run.cases for what in case.trace.answer.blocked
        ],
        "Decided by a model judge": [case.id for case in run.cases if _is_left_to_judge(case)],
        "Passed in some trials only": run.trials.flipping if run.trials else [],
    }
    lines = [f"{label}: {some(names, _LISTED)}." for label, names in groups.items() if names]
    lines += filter(None, [tags_line(run)])
    lines.append("Read a sample of the answers that passed: a check sees only what it was told to look for.")
    parts: list[Part] = [Heading("What extra review is needed"), Bullets(lines)]
    if notes.review:
        parts.append(notes.review)
    return parts


def _is_left_to_judge(case: CaseResult) -> bool:
    return any(verdict.judge and not verdict.decided_by for verdict in case.checks)


def _limits(run: Run) -> list[str]:
    limits = ["It says nothing about questions unlike these, or about behaviour with real users."]
    limits += filter(None, [*scope_notes(run), *model_notes(run), *error_notes(run), measures_line(run)])
    unknown = [label.lower() for name, (label, _, _) in MEANINGS.items() if getattr(run.totals, name) is None]
    costs = {"cost": run.cost.variable_cents, "human effort": run.cost.human_s, "tokens": run.cost.tokens_in}
    unknown += ["latency"] * (not latency_line(run))
    unknown += [name for name, value in costs.items() if value is None]
    if unknown:
        limits.append(f"Not recorded, so unknown and unable to block: {', '.join(unknown)}.")
    caveats = []
    for name, (label, _, limit) in MEANINGS.items():
        if getattr(run.totals, name):
            caveats.append(f"{'An' if label[0] in 'IU' else 'A'} {label[:-1].lower()} does not show {limit}.")
    return [*limits, " ".join(caveats)] if caveats else limits
