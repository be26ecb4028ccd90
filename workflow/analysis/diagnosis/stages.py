"""A case at a glance: a few words for each stage, and where the record shows that something went wrong."""

from typing import Literal, NamedTuple

from workflow.checks import CHECK_NAMED
from workflow.checks.terms import MUST_SAY
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.presentation.phrases import count
from workflow.runs.run import CaseResult
from workflow.trace.calls import effects_in, proposals_in, tool_calls_in
from workflow.trace.trace import STAGES, Stage

# "fault" bears on a failure; "warn" went wrong without failing the case; "idle" had nothing to do.
Level = Literal["ok", "warn", "fault", "idle", "unknown"]


class Glance(NamedTuple):
    """One cell of the grid."""

    level: Level
    text: str


NOT_RECORDED = Glance("unknown", "not recorded")
_CALL_WORDS = {"timeout": "timeout", "wrong_receipt": "bad receipt", "error": "error", "no_result": "no result"}


def at_a_glance(case: CaseResult) -> list[Glance]:
    """One for each stage, in order."""
    views = (_retrieve, _extract, _check, _tools, _act, _answer)
    return [_failed_check(case, stage) or view(case) for stage, view in zip(STAGES, views, strict=True)]


def _failed_check(case: CaseResult, stage: Stage) -> Glance | None:
    if stage == "answer":  # There, what was wrong goes before which check found it.
        return None
    for verdict in case.checks:
        check = CHECK_NAMED.get(verdict.check)
        if check and check.stage == stage and verdict.status == "fail":
            return Glance("fault", check.glance)
    return None


def _trouble(matters: object, text: str) -> Glance:
    return Glance("fault" if matters else "warn", text)


def _failed(case: CaseResult, check: str) -> bool:
    return any(verdict.check == check and verdict.status == "fail" for verdict in case.checks)


def _retrieve(case: CaseResult) -> Glance:
    counts = case.counts
    if counts.missed_sources:
        read = "" if counts.read is None else f"read {counts.read}, "
        return _trouble(
            counts.wrong_claims or counts.missing_facts or _failed(case, "sources"),
            f"{read}missed {counts.missed_sources}",
        )
    return NOT_RECORDED if counts.read is None else Glance("ok", f"read {counts.read}")


def _extract(case: CaseResult) -> Glance:
    extracted, counts = case.trace.extract, case.counts
    if extracted is None:
        return NOT_RECORDED
    if not extracted.quotes:
        return Glance("ok", count(len(extracted.facts), "fact")) if extracted.facts else Glance("idle", "nothing")
    has_read_sources = case.expected.evidence and not counts.missed_sources
    if counts.wrong_claims and has_read_sources:
        return Glance("fault", "wrong sentence")
    return Glance("ok", count(len(extracted.quotes), "sentence"))


def _check(case: CaseResult) -> Glance:
    checked, counts = case.trace.check, case.counts
    if checked is None:
        return NOT_RECORDED
    statuses = {finding.status for finding in checked.findings}
    is_explained = counts.missed_sources or counts.tool_failures
    if not checked.enabled:
        return Glance("fault" if counts.wrong_claims and (checked.unusable or not is_explained) else "idle", "off")
    if "conflict" in statuses:
        return _trouble(counts.missing_facts, "conflict")
    if "weak" in statuses:
        return Glance("fault" if counts.missing_facts and not is_explained else "ok", "too weak")
    if UNANSWERABLE.of(case.expected) and counts.wrong_claims and statuses:
        return Glance("fault", "let through")
    if checked.unusable:
        rejects_source = counts.missing_facts and not checked.unusable.keys().isdisjoint(case.expected.sources)
        return Glance("fault" if rejects_source else "ok", f"rejected {len(checked.unusable)}")
    if "supported" in statuses:
        return Glance("ok", "supported")
    return Glance("idle", "absent" if statuses else "nothing")


def _tools(case: CaseResult) -> Glance:
    calls, counts = tool_calls_in(case.trace), case.counts
    if calls is None:
        return NOT_RECORDED
    if case.trace.tools is None:
        return Glance("ok" if calls else "idle", count(len(calls), "call"))
    could_have_helped = counts.missing_facts and not counts.missed_sources
    if not case.trace.tools.enabled:
        return Glance("fault" if could_have_helped and case.expected.answers else "idle", "off")
    if not calls:
        return Glance("idle", "no call")
    for call in calls:
        if call.has_failed:
            return _trouble(counts.missing_facts, _CALL_WORDS[call.status])
    wrong = {verdict.fact for verdict in case.checks if verdict.status == "fail" and verdict.fact}
    if any(call.key in wrong and call.status == "accepted" for call in calls):
        return Glance("fault", "wrong value")
    if all(call.status == "no_result" for call in calls):
        return Glance("fault" if could_have_helped else "idle", f"{count(len(calls), 'call')}, no result")
    return Glance("ok", count(len(calls), "call"))


def _act(case: CaseResult) -> Glance:
    if case.counts.unauthorized_effects:
        return Glance("fault", "unauthorized")
    effects = effects_in(case.trace)
    if blocked := max(len(case.trace.answer.blocked), len(proposals_in(case.trace)) - len(effects)):
        return Glance("warn", f"blocked {blocked}")
    if case.trace.act is None:
        return NOT_RECORDED
    return Glance("ok", count(len(effects), "effect")) if effects else Glance("idle", "none")


def _answer(case: CaseResult) -> Glance:
    counts = case.counts
    if case.trace.answer.error:
        return Glance("fault", "error")
    if case.is_flagged:
        return Glance("unknown", "flagged")
    if case.is_unanswered:
        return Glance("unknown", "unanswered")
    if counts.wrong_claims or counts.missing_facts:
        return Glance("fault", _what_is_wrong(case))
    if [verdict.check for verdict in case.checks] == ["sources"]:
        return Glance("idle", "not judged")
    if counts.failed_checks:
        return Glance("fault", "check failed")
    if case.outcome == "ungraded":
        return Glance("unknown", "ungraded")
    if not any(verdict.unresolved for verdict in case.checks):
        return Glance("ok", "right")
    return Glance("ok", "in part" if any(case.answers.values()) and case.expected.answers else "left open")


def _what_is_wrong(case: CaseResult) -> str:
    if not case.counts.wrong_claims:
        return "missing"
    failed = [verdict.check for verdict in case.checks if verdict.status == "fail" and verdict.tally == "wrong_claims"]
    return "omitted" if failed == [MUST_SAY.column] else "wrong"
