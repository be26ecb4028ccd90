"""A run as CSV, one row for each case."""

from msgspec.structs import astuple

from workflow.evaluation.counts import Counts
from workflow.formats.delimited import write_csv
from workflow.runs.run import CaseResult, Run


def to_csv(run: Run) -> str:
    others = list({name: None for case in run.cases for name in _other(case)})
    header = ["id", "question", "outcome", "answer", "reason", "blocked", "decided_by", *Counts.__struct_fields__]
    rows: list[list[object]] = [[*header, *(f"{name} (input)" if name in header else name for name in others)]]
    for case in run.cases:
        answer, other = case.trace.answer, _other(case)
        reason = " ".join(verdict.explanation for verdict in case.checks) if case.passed else case.objections
        deciders = "; ".join(
            {
                verdict.decided_by or verdict.judge: None
                for verdict in case.checks
                if verdict.decided_by or verdict.judge
            }
        )
        counts = ["unknown" if value is None else value for value in astuple(case.counts)]
        said = answer.text or answer.label or ""
        rows.append([case.id, case.question, case.outcome, said, reason, "; ".join(answer.blocked), deciders, *counts])
        rows[-1] += [other.get(name, "") for name in others]
    return write_csv(rows)


def _other(case: CaseResult) -> dict[str, str]:
    return case.expected.other | case.trace.answer.other
