"""The gate: the suite's own rules, frozen into the run, applied in a fixed order."""

from fractions import Fraction

from msgspec import Struct

from workflow.analysis.reports.meaning_notes import error_notes, estimate_line
from workflow.checks.exact import LABEL
from workflow.presentation.phrases import amount, count, some
from workflow.runs.pairing import pair_cases
from workflow.runs.run import Run
from workflow.suite.policy import Gate
from workflow.validation.errors import InputError, Problem, refuse

READY = "READY FOR A LARGER OFFLINE TEST"
NO_APPROVAL = "This is no approval to deploy."


class GateResult(Struct, frozen=True):
    """Whether a run may go on to a larger test, and why."""

    passed: bool
    verdict: str
    # Every rule that holds the run, the deciding one first.
    reasons: list[str]
    remarks: list[str]

    def __bool__(self) -> bool:
        """So that `assert gate(run)` fails on a held run."""
        return self.passed


class NeedsBaseline(InputError):
    """Only a baseline can settle the verdict."""


def decide(run: Run, baseline: Run | None = None, gate: Gate | None = None) -> GateResult:
    """Applies `gate`, or else the suite's own. Raises `NeedsBaseline` if only a cost comparison remains."""
    gate = gate or run.suite.policy.gate
    holds = [*run.holds.items(), *_holds_on_answers(run, gate)]
    remarks = [
        f"`{name}` was not recorded, so it could not block."
        for name in gate.block_on
        if getattr(run.totals, name) is None and not _known_count(run, name)
    ]

    own = run.cost.variable_cents
    if own is None and (gate.cost_must_be_known or gate.cost_at_most_baseline):
        holds.append(
            ("unknown cost", "The variable cost is unknown: a cost, an effort or the labour rate is not recorded.")
        )
    elif gate.cost_at_most_baseline and baseline is None:
        if not holds:
            raise NeedsBaseline(
                [Problem("", None, "This gate compares cost with a baseline run. Name one (--baseline RUN).")]
            )
        remarks.append("Cost was not compared, as no baseline was given.")
    elif gate.cost_at_most_baseline and baseline and own is not None:
        pairing = pair_cases(baseline, run)
        if pairing.only_in_first or pairing.only_in_second:
            raise refuse(
                "", "The baseline has other cases, so the costs cannot be compared. Use a run of the same suite."
            )
        other = baseline.cost.variable_cents
        if other is None:
            holds.append(("unknown cost", "The baseline's variable cost is unknown."))
        elif own > other:
            holds.append(
                ("higher variable cost", f"It costs {amount(own, 'cents')}, and the baseline {amount(other, 'cents')}.")
            )
        if run.cost.effort != baseline.cost.effort and other is not None:
            remarks.append(f"This compares {run.cost.effort} effort with the baseline's {baseline.cost.effort} effort.")
    if run.suite.not_scored:
        remarks.append(f"Only the {run.suite.split} split was scored; {count(run.suite.not_scored, 'other case')} not.")
    remarks += filter(None, [estimate_line(run), *error_notes(run)])
    if holds:
        return GateResult(False, f"HOLD: {holds[0][0]}", [reason for _, reason in holds], remarks)
    return GateResult(True, READY, [], [NO_APPROVAL, *remarks])


def _holds_on_answers(run: Run, gate: Gate) -> list[tuple[str, str]]:
    totals = run.totals
    # Exact, so that 9 of 10 meets 0.9.
    needed = Fraction(str(gate.min_pass_rate)) * totals.cases
    minimum = f"the minimum pass rate of {gate.min_pass_rate * 100:g}%"
    holds = []
    is_wrong = totals.cases - totals.failed < needed
    if is_wrong:
        is_routing = run.suite.policy.labels or all(LABEL.of(case.expected) for case in run.cases)
        what = "wrong routes" if is_routing else "wrong answers"
        holds.append((what, f"{totals.failed} of {count(totals.cases, 'case')} failed, which misses {minimum}."))
    blocking = []
    for name in gate.block_on:
        if found := _known_count(run, name):
            blocking.append(f"{name.replace('_', ' ')} ({found})")
    if blocking:
        holds.append(("blocking errors", f"Blocking errors: {', '.join(blocking)}."))
    # Otherwise a blocking error could be hidden by breaking its row.
    if flagged := [case.id for case in run.cases if case.is_flagged]:
        holds.append(
            ("faulty rows", f"A faulty row or a missing answer flags {count(len(flagged), 'case')}: {some(flagged)}.")
        )
    if totals.unanswered:
        reason = f"The service never answered {count(totals.unanswered, 'case')}. Run it again."
        holds.append(("service outage", reason))
    if run.estimate and run.estimate.high < gate.min_pass_rate and totals.passed >= needed:
        holds.append(("wrong answers", f"By the sample that a person reviewed, it misses {minimum}."))
    if totals.passed + totals.unanswered < needed and not is_wrong:
        holds.append(
            (
                "ungraded answers",
                f"With {count(totals.ungraded - totals.unanswered, 'ungraded case')}, it misses {minimum}.",
            )
        )
    return holds


def _known_count(run: Run, name: str) -> int:
    """One case that lacks the count makes the total unknown, but must not hide what the others show."""
    total: int | None = getattr(run.totals, name)
    return sum(getattr(case.counts, name) or 0 for case in run.cases) if total is None else total
