"""The brief for a manager. The last run is the one being decided on, and the first is its baseline."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from workflow.analysis.compare import compare, score_range
from workflow.analysis.gate import GateResult, decide
from workflow.analysis.reports.caveats import model_notes, scope_notes
from workflow.analysis.reports.document import Banner, Bullets, Grid, Heading, Part, SideBySide
from workflow.analysis.reports.meaning_notes import error_notes, estimate_line, measures_line
from workflow.analysis.reports.terminal import human_effort
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.evaluation.counts import MEANINGS
from workflow.presentation.phrases import amount, count, shorten, some
from workflow.runs.digest import DIGEST_NOTE
from workflow.runs.notes import Notes
from workflow.runs.run import CaseResult, Run
from workflow.runs.storing import Noted
from workflow.suite.policy import BLOCKABLE, Gate
from workflow.validation.errors import InputError

_LISTED = 12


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
    except InputError:
        return GateResult(
            False, "NOT DECIDED", ["This gate compares cost with a baseline: an earlier run of the same cases."], []
        )


def brief(runs: Sequence[Noted]) -> tuple[str, list[Part]]:
    """The title and the parts of the document."""
    run, notes = runs[-1]
    baseline = runs[0].run if len(runs) > 1 else None
    gate = gate_with(run, notes)
    result = verdict_of(run, baseline, gate)
    suite_verdict = verdict_of(run, baseline, run.suite.policy.gate).verdict
    reasons = [*result.reasons, *result.remarks]
    if suite_verdict != result.verdict:
        reasons.append(f"With the suite's own blocking errors, as CI applies them, it is {suite_verdict}.")
    letters = ["This run"]
    if baseline:
        letters = [f"Run {number}" for number in range(1, len(runs) + 1)]

    def table(title: str, rows: dict[str, Callable[[Run], str]]) -> Grid:
        grid = [[title, *letters]]
        for label, show in rows.items():
            grid.append([label, *(show(item.run) for item in runs)])
        return Grid(grid)

    def total(name: str) -> Callable[[Run], str]:
        return lambda item: amount(getattr(item.totals, name))

    usefulness: dict[str, Callable[[Run], str]] = {"Passed": lambda item: item.score}
    for name in ("complete", "handled", "failed", "ungraded"):
        usefulness[name.title()] = total(name)
    errors = {count_label(name): total(name) for name in MEANINGS}
    parts: list[Part] = [
        f"{run.score} cases passed ({run.breakdown}). The run: {run.title}.",
        Banner(result.verdict, result.passed),
        Bullets(reasons),
        *filter(None, [estimate_line(run), measures_line(run)]),
        Heading("Usefulness and errors"),
        SideBySide(table("Usefulness", usefulness), table("Errors", errors)),
        "Complete: answered in full. Handled: something was rightly left unresolved. Unknown: not recorded.",
    ]
    if baseline:
        comparison = compare(baseline, run)
        lines = [f"{letter}: {item.run.title}" for letter, item in zip(letters, runs, strict=True)]
        lines.append(f"From the first to the last: {comparison.conclusion}")
        if comparison.fixed:
            lines.append(f"Fixed: {some(comparison.fixed)}.")
        if comparison.broken:
            lines.append(f"Broken: {some(comparison.broken)}.")
        parts.append(Bullets([*lines, *comparison.warnings]))
    parts += [*_acceptable(run, notes), *_blocking(run, gate), *_review(run, notes)]
    cost: dict[str, Callable[[Run], str]] = {
        "Variable cost of these cases": lambda item: amount(item.cost.variable_cents, "cents"),
        "Human effort": human_effort,
        "Tokens in / out": lambda item: f"{amount(item.cost.tokens_in)} / {amount(item.cost.tokens_out)}",
        "Assumed time (ms)": total("assumed_ms"),
    }
    parts += [
        Heading("Cost"),
        table("Cost", cost),
        NOT_INCLUDED,
        Heading("What the evidence does not show"),
        Bullets(_limits(run)),
    ]
    if notes.remarks:
        parts += [Heading("Remarks"), notes.remarks]
    parts.append(f"Digest {run.digest[:16]}. {DIGEST_NOTE}")
    return f"Brief: {run.suite.name}", parts


def _listing(cases: list[CaseResult], detail: Callable[[CaseResult], str]) -> Bullets:
    lines = [f"{case.id} ({shorten(case.question)}): {shorten(detail(case), 260)}" for case in cases[:_LISTED]]
    if len(cases) > _LISTED:
        lines.append(f"… and {len(cases) - _LISTED:,} more.")
    return Bullets(lines)


def _acceptable(run: Run, notes: Notes) -> list[Part]:
    handled = [case for case in run.cases if case.outcome == "handled"]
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
    rules = [f"{count_label(name)}: {amount(getattr(run.totals, name))}" for name in gate.block_on]
    failed = [case for case in run.cases if case.outcome == "failed"]
    after_rate = ", and so does any of these:" if rules else "."
    after_count = ":" if failed else "."
    return [
        Heading("Which errors block deployment"),
        f"A pass rate under {gate.min_pass_rate * 100:g}% blocks it{after_rate}",
        Bullets(rules),
        f"{count(len(failed), 'case')} failed{after_count}",
        _listing(failed, lambda case: case.objections),
    ]


def _review(run: Run, notes: Notes) -> list[Part]:
    groups = {
        "Ungraded, for a person or a judge to settle": [case.id for case in run.cases if case.outcome == "ungraded"],
        "Not failed, despite a missed source or a tool failure": [case.id for case in run.cases if case.is_recovered],
        "A disallowed action was proposed": [case.id for case in run.cases if case.counts.invalid_proposals],
        "Stopped by a guardrail": [
            f"{case.id} ({shorten(what)})" for case in run.cases for what in case.trace.answer.blocked
        ],
        "Decided by a model judge": [case.id for case in run.cases if _is_left_to_judge(case)],
        "Passed in some trials only": run.trials.flipping if run.trials else [],
    }
    lines = [f"{label}: {some(names, _LISTED)}." for label, names in groups.items() if names]
    lines.append("Read a sample of the answers that passed: a check sees only what it was told to look for.")
    parts: list[Part] = [Heading("What extra review is needed"), Bullets(lines)]
    if notes.review:
        parts.append(notes.review)
    return parts


def _is_left_to_judge(case: CaseResult) -> bool:
    return any(verdict.judge and not verdict.decided_by for verdict in case.checks)


def _limits(run: Run) -> list[str]:
    limits = [
        score_range(run),
        "It says nothing about questions unlike these, or about behaviour with real users.",
        *scope_notes(run),
    ]
    limits += [*error_notes(run), *model_notes(run)]
    unknown = [label.lower() for name, (label, _, _) in MEANINGS.items() if getattr(run.totals, name) is None]
    if unknown:
        limits.append(f"Not recorded, and so unknown: {', '.join(unknown)}.")
    for name, (label, _, limit) in MEANINGS.items():
        if getattr(run.totals, name):
            article = "An" if label[0] in "IU" else "A"
            limits.append(f"{article} {label[:-1].lower()} does not show {limit}.")
    if run.totals.assumed_ms is not None:
        limits.append("Assumed time is arithmetic on counts of work. Nothing waited that long.")
    return limits
