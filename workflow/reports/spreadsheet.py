"""A run as CSV, one row for each case."""

from msgspec.structs import astuple

from workflow.analysis.diagnosis.causes import cause_of, seems_wrong
from workflow.evaluation.counts import Counts
from workflow.formats.tables.delimited import write_csv
from workflow.runs.breakdowns import latency_of, tag_counts, tags_of
from workflow.runs.own_figures import scores_of
from workflow.runs.run import CaseResult, Run
from workflow.trace.trace import Usage


def to_csv(run: Run) -> str:
    """Each case's outcome and counts, followed by the user's own columns."""
    others = list({name: None for case in run.cases for name in _other(case)})
    header = ["id", "question", "outcome", "answer", "reason", "blocked", "decided_by", *Counts.__struct_fields__]
    header += ["covered", "supported", "reachable", "stage", "cause"] if run.meaning else []
    has_times, has_tags = latency_of(run.cases) is not None, bool(tag_counts(run.cases))
    header += ["latency_ms"] * has_times + ["tag"] * has_tags + ["provisional"] * bool(run.totals.provisional)
    has_tokens = any(case.trace.usage and case.trace.usage.tokens_in is not None for case in run.cases)
    header += ["tokens_in", "tokens_out"] * has_tokens
    header += [f"{score.name} score" for score in run.scores]
    other_header = [f"{name} (input)" if name in header else name for name in others]
    rows: list[list[object]] = [[*header, *other_header]]
    for case in run.cases:
        answer, other = case.trace.answer, _other(case)
        said = answer.text or answer.label or ""
        blocked = "; ".join(answer.blocked)
        counts: list[object] = ["unknown" if value is None else value for value in astuple(case.counts)]
        counts += _meaning(run, case) if run.meaning else []
        time = case.trace.timing.latency_ms if case.trace.timing else None
        counts += ["unknown" if time is None else time] * has_times + ["; ".join(tags_of(case))] * has_tags
        counts += ["yes" if case.provisional else "no"] * bool(run.totals.provisional)
        usage = case.trace.usage or Usage()
        counts += [
            "unknown" if tokens is None else tokens for tokens in (usage.tokens_in, usage.tokens_out)
        ] * has_tokens
        counts += [scores_of(case).get(score.name, "unknown") for score in run.scores]
        inputs = [other.get(name, "") for name in others]
        rows.append(
            [case.id, case.question, case.outcome, said, _reason(case), blocked, _deciders(case), *counts, *inputs]
        )
    return write_csv(rows)


def _meaning(run: Run, case: CaseResult) -> list[object]:
    meaning, cause = case.meaning, cause_of(run, case) if case.outcome == "failed" or seems_wrong(case) else None
    measures = [meaning.covered, meaning.supported, meaning.reachable] if meaning else [None] * 3
    blamed = [cause.stage or "unknown", cause.label] if cause else ["", ""]
    return [*("unknown" if measure is None else measure for measure in measures), *blamed]


def _reason(case: CaseResult) -> str:
    if case.passed:
        return " ".join(verdict.explanation for verdict in case.checks)
    return case.objections


def _deciders(case: CaseResult) -> str:
    names = []
    for verdict in case.checks:
        name = verdict.decided_by or verdict.judge or (verdict.grader and f"meaning: {verdict.grader}")
        if name and name not in names:
            names.append(name)
    return "; ".join(names)


def _other(case: CaseResult) -> dict[str, str]:
    return case.expected.other | case.trace.answer.other
