"""A run as lines of plain text: the cases that did not pass, then the score and the next step."""

import shlex
from collections.abc import Collection, Iterator, Sequence

from workflow.analysis.gate import unchecked_calls_line
from workflow.presentation.phrases import count, percent, shorten, some
from workflow.reports.findings import Finding, NextStep, causes_line, findings_of, next_step
from workflow.reports.notes import RETRIEVAL_ONLY, authorship_line, groups_line, judge_warnings, own_figures_line
from workflow.reports.wording import answer_of, calls_made, expected_of, score_in_words, went_wrong_anyway
from workflow.runs.run import PARTIAL, CaseResult, Run

LISTED = 30
_LONGEST_SHOWN = 200
_CLOSING_LINES = 5


def columns(rows: Sequence[Sequence[object]]) -> list[str]:
    """The rows as lines, with their cells aligned."""
    cells = [[shorten(str(cell), 90) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(padded).rstrip())
    return lines


def labelled(**texts: str) -> list[str]:
    """An indented line for each text that is not empty."""
    return [f"  {label:<9} {shorten(text, _LONGEST_SHOWN)}" for label, text in texts.items() if text]


def _evidence(case: CaseResult) -> list[str]:
    answer = answer_of(case) or ("" if case.trace.answer.is_broken or not case.expected.checks_answer else "(none)")
    expected = "; ".join(expected_of(case))
    return labelled(question=case.question, expected=expected, answer=answer, calls=calls_made(case))


def case_lines(
    run: Run, findings: dict[str, Finding], *, first: Collection[str] = (), most: int | None = LISTED
) -> Iterator[str]:
    """Failures, each under `FAIL id:`, which scripts look for. Those in `first` passed in a baseline."""
    failed = sorted((case for case in run.cases if case.outcome == "failed"), key=lambda case: case.id not in first)
    errors: dict[str, str] = {}
    for number, case in enumerate(failed[:most]):
        why = findings[case.id].why
        if case.trace.answer.error and errors.setdefault(why, case.id) != case.id:
            yield f"FAIL {case.id}: the same error as case {errors[why]}"
            continue
        yield f"FAIL {case.id}: {why}{' (provisional)' * case.provisional}{' (it passed before)' * (case.id in first)}"
        if number < LISTED:
            yield from _evidence(case)
    if most is not None and len(failed) > most:
        yield f"… and {count(len(failed) - most, 'more failure')}; --csv FILE lists them all."


def ungraded_lines(run: Run, findings: dict[str, Finding]) -> Iterator[str]:
    """Cases that are ungraded for one reason are told together."""
    alike: dict[str, list[CaseResult]] = {}
    for case in run.cases:
        if case.outcome == "ungraded":
            alike.setdefault(findings[case.id].why, []).append(case)
    for why, (case, *others) in list(alike.items())[:LISTED]:
        yield f"UNGRADED {case.id}: {why}"
        if not (case.is_flagged or case.is_unanswered):
            yield from _evidence(case)
        if others:
            yield f"  The same for {'cases' if others[1:] else 'case'} {some([other.id for other in others])}."
    if rest := sum(map(len, list(alike.values())[LISTED:])):
        yield f"… and {rest:,} more ungraded; --csv FILE lists them all."


def blocked_lines(run: Run) -> list[str]:
    """A line for each thing that a guardrail stopped, in any attempt."""
    lines = []
    for case in run.cases:
        for trace in case.traces:
            for what in trace.answer.blocked:
                lines.append(f"BLOCKED {case.id}: {what}")
    return lines


def next_line(run: Run, step: NextStep, saved_as: str, explains: str = "") -> str:
    """`saved_as` is the run's file, if it has one, and `explains` the command that replays its failures."""
    file = shlex.quote(saved_as or "run.json")
    saving = "" if saved_as else f"save the run with -o {file}, then "
    if step.kind == "fix" and explains:
        return f"Next: find the setting that would fix them: {explains}"
    if step.kind == "judge":
        doubts = [("ungraded", run.totals.ungraded), ("provisional", run.totals.provisional)]
        which = " and ".join(name for name, number in doubts if number)
        asking = f"word matching cannot settle the {which} cases, so {saving}write prompts to paste into a chat model"
        return f"Next: {asking}: stagecheck judge {file} --packs packs"
    if step.kind == "review":
        return f"Next: {saving}decide the rest yourself: stagecheck view {file}"
    if step.kind == "gate" and PARTIAL in run.holds:
        return "Next: these cases pass, so run them all, to see that nothing else broke."
    if step.kind == "gate":
        return f"Next: every case passed, so {saving}apply the rules for a release: stagecheck gate {file}"
    return f"Next: {step.advice[0].lower()}{step.advice[1:]}"


def caveats(run: Run) -> list[str]:
    """What could change a decision, the weightiest first."""
    lines = [" ".join(run.holds.values())]
    lines += [unchecked_calls_line(run), " ".join(judge_warnings(run)), own_figures_line(run)]
    if run.suite.not_scored:
        other = "held-out" if run.suite.split == "dev" else "dev"
        lines.append(f"Not scored: {count(run.suite.not_scored, other + ' case')}.")
    if (trials := run.trials) and trials.flipping:
        passes = f"A case has to pass all {trials.k} trials; single attempts pass {percent(trials.pass_1)}."
        lines.append(f"{passes} Passed in some only: {some(trials.flipping, 5)}.")
    if run.suite.retrieval_only and (found := run.retrieval):
        lines.append(f"{RETRIEVAL_ONLY} They are {found.ndcg:.3f} and {found.recall:.3f}.")
    if decided := sum(any(verdict.decided_by for verdict in case.checks) for case in run.cases):
        lines.append(f"A person decided {count(decided, 'case')}.")
    lines.append(authorship_line(run))
    spent = {"Assistant": run.spending, "Judge": run.judge_spending}
    lines.append(" ".join(f"{who} {paid.describe()}" for who, paid in spent.items() if paid and paid.may_be_billed))
    if recovered := [f"{case.id} ({went_wrong_anyway(case)})" for case in run.cases if case.is_recovered]:
        lines.append(f"Not failed, but worth a look: {some(recovered, 3)}.")
    if run.totals.failed:
        lines.append(groups_line(run, 3))
    return list(filter(None, lines))


def summary(run: Run, saved_as: str = "", explains: str = "", *, details: bool = False) -> Iterator[str]:
    """What the command prints for a run."""
    findings = findings_of(run)
    yield from [f"{run.suite.name} · {run.description}", ""]
    if cases := [*case_lines(run, findings), *ungraded_lines(run, findings), *blocked_lines(run)[:LISTED]]:
        yield from [*cases, ""]
    closing = list(filter(None, [causes_line(run, findings), f"Score: {score_in_words(run)}"]))
    yield from closing
    if details:
        from workflow.reports.details import detail_lines

        yield from detail_lines(run)
    else:
        yield from caveats(run)[: _CLOSING_LINES - len(closing) - 1]
    yield next_line(run, next_step(run, findings), saved_as, explains)
