"""How to read this: the counts and measures behind a score, and what each does not show."""

from app.core.state import State
from app.ui.widgets import badge, bullets, card, folded, link, muted, table
from workflow.checks.exact import LABEL
from workflow.evaluation.counts import MEANINGS
from workflow.presentation.markup import Child, Html, h
from workflow.presentation.phrases import amount, percent, some
from workflow.reports.notes import latency_line, measures_line, model_notes, retrieval_line, scope_notes
from workflow.reports.wording import teaches_stages
from workflow.runs.run import Run

_RANGE = "The likely range is a 95% interval: a few cases cannot show exactly how it does on others like them."


def how_to_read(state: State, run: Run) -> Html:
    """Closed at first."""
    counts = {name: getattr(run.totals, name) for name in MEANINGS}
    rows = [[label, amount(counts[name]), *about] for name, (label, *about) in MEANINGS.items() if counts[name]]
    unknown = [label.lower() for name, (label, _, _) in MEANINGS.items() if counts[name] is None]
    notes: list[Child] = [_RANGE, *scope_notes(run), *_on_grading(state, run), *model_notes(run), *_on_work(run)]
    if unknown:
        notes.append(f"These answers do not show, and so nothing counts: {', '.join(unknown)}.")
    return folded(
        "How to read this",
        bullets(filter(None, notes)),
        bool(rows) and table("Counts", ["What was counted", "Count", "One for each", "It does not show"], rows),
        muted("Digest ", h("code", run.digest, id="digest")),
        id="how-to-read",
        cls="card",
    )


def _on_grading(state: State, run: Run) -> list[Child]:
    if teaches_stages(run) and not (run.meaning or run.totals.provisional):
        return []
    from workflow.analysis.diagnosis.causes import doubts_line
    from workflow.analysis.trust import error_notes

    notes: list[Child] = []
    if run.totals.failed and run.candidate.kind != "workflow":
        notes.append("A failure's stage is inferred from what was recorded. It is a lead, and no proof.")
    if run.totals.ungraded:
        notes.append("A case with no verdict counts as not passed.")
    if errors := error_notes(run):
        sample = link(state.route, "Check a sample", {"view": "review", "show": "sample", "case": "", "judge": ""})
        notes.append([" ".join(errors), " ", not state.slot and sample])
    return [*notes, doubts_line(run), measures_line(run)]


def _on_work(run: Run) -> list[str]:
    totals, notes = run.totals, [retrieval_line(run), latency_line(run)]
    if totals.assumed_ms is not None:
        written = time_sum(run.settings.rates, totals.scored, totals.read, totals.calls, totals.assumed_ms)
        notes.append(
            f"Assumed time is {written} for documents scored, documents read and calls. "
            "Nothing waits that long, and it leaves out proposals, effects and evaluation."
        )
    measured = "" if teaches_stages(run) else f", {run.measured_ms:,.0f} ms,"
    notes.append(f"Measured time{measured} is the real time to run and evaluate every case, without drawing the page.")
    if trials := run.trials:
        notes.append(
            f"A case passes only if all {trials.k} trials do: pass^{trials.k} is {percent(trials.pass_k)}, and single "
            f"attempts pass {percent(trials.pass_1)}. Cases that flip: {some(trials.flipping) or 'none'}."
        )
    if blocked := [f"{case.id} ({what})" for case in run.cases for what in case.trace.answer.blocked]:
        notes.append(f"Stopped by a guardrail: {some(blocked)}.")
    return notes


def time_sum(
    rates: tuple[float, float, float], scored: int | None, read: int | None, calls: int | None, total: float
) -> str:
    """The assumed time, written out as its sum."""
    terms = (f"{amount(number)} × {amount(rate)}" for number, rate in zip((scored, read, calls), rates, strict=True))
    return f"{' + '.join(terms)} = {amount(total, 'ms')}"


def confusions(run: Run) -> Html | None:
    """Nothing unless labels are checked."""
    if not any(LABEL.of(case.expected) for case in run.cases):
        return None
    from workflow.analysis.confusion import confusion

    matrix = confusion(run)
    if matrix is None:
        return None
    if not matrix.rows:
        title = "The commonest confusions"
        commonest = [[expected, given, str(times)] for expected, given, times in matrix.commonest]
        return card(title, table(title, ["Expected", "Given", "Cases"], commonest)) if commonest else None
    rows = []
    for label, counts in matrix.rows.items():
        cells: list[Child] = [label]
        for given, times in zip(matrix.given, counts, strict=True):
            level = "ok" if given == label else "fault"
            cells.append(badge(level, str(times)) if times else "0")
        rows.append(cells)
    return card("Confusion matrix", table("Confusion matrix", ["Expected ↓ Given →", *matrix.given], rows))
