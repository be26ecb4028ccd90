"""A run as flat rows of plain values, for a DataFrame."""

from typing import Any

from workflow.reports.findings import finding_of
from workflow.reports.wording import answer_of, expected_of, reason_of
from workflow.runs.own_figures import scores_of
from workflow.runs.run import CaseResult, Run
from workflow.trace.trace import Usage


def verdict_of(run: Run, case: CaseResult) -> dict[str, Any]:
    """What was asked, what was answered, and how that came out."""
    finding = finding_of(run, case)
    return {
        "id": case.id,
        "question": case.question,
        "expected": "; ".join(expected_of(case)),
        "answer": answer_of(case),
        "passed": case.passed,
        "outcome": "passed" if case.passed else case.outcome,
        "provisional": case.provisional,
        "stage": finding.stage if finding else "",
        "cause": finding.label if finding else "",
        "reason": finding.why if finding else " ".join(reason_of(case, verdict) for verdict in case.checks),
    }


def rows_of_run(run: Run) -> list[dict[str, Any]]:
    """Every row has the same keys. The user's own columns come last."""
    others = dict.fromkeys(name for case in run.cases for name in case.expected.other | case.trace.answer.other)
    rows = []
    for case in run.cases:
        usage, timing = case.trace.usage or Usage(), case.trace.timing
        row = verdict_of(run, case) | {
            "latency_ms": timing.latency_ms if timing else None,
            "tokens_in": usage.tokens_in,
            "tokens_out": usage.tokens_out,
            "cost_cents": None if usage.cost_cents is None else float(usage.cost_cents),
        }
        row |= {f"{score.name} score": scores_of(case).get(score.name) for score in run.scores}
        cells = case.expected.other | case.trace.answer.other
        rows.append(row | {f"{name} (input)" if name in row else name: cells.get(name, "") for name in others})
    return rows
