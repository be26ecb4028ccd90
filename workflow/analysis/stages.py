"""A case at a glance: a few words for each stage, and where the record shows that something went wrong."""

from typing import Literal, NamedTuple

from workflow.evaluation.counts import TOOL_FAILURES
from workflow.presentation.phrases import count
from workflow.runs.run import CaseResult

# "fault" bears on a failure; "warn" went wrong without failing the case; "idle" had nothing to do.
Level = Literal["ok", "warn", "fault", "idle", "unknown"]


class Glance(NamedTuple):
    level: Level
    text: str


_NOT_RECORDED = Glance("unknown", "not recorded")
_CALL_WORDS = {"timeout": "timeout", "wrong_receipt": "bad receipt", "error": "error", "no_result": "no result"}


def at_a_glance(case: CaseResult) -> list[Glance]:
    return [stage(case) for stage in (_retrieve, _extract, _check, _tools, _act, _answer)]


def _trouble(matters: object, text: str) -> Glance:
    return Glance("fault" if matters else "warn", text)


def _failed(case: CaseResult, check: str) -> bool:
    return any(verdict.check == check and verdict.status == "fail" for verdict in case.checks)


def _retrieve(case: CaseResult) -> Glance:
    counts = case.counts
    if counts.missed_sources:
        return _trouble(
            counts.wrong_claims or counts.missing_facts or _failed(case, "sources"), f"missed {counts.missed_sources}"
        )
    return _NOT_RECORDED if counts.read is None else Glance("ok", f"read {counts.read}")


def _extract(case: CaseResult) -> Glance:
    extracted, counts = case.trace.extract, case.counts
    if extracted is None:
        return _NOT_RECORDED
    if not extracted.quotes:
        return Glance("ok", count(len(extracted.facts), "fact")) if extracted.facts else Glance("idle", "nothing")
    if (
        counts.wrong_claims
        and case.expected.sources
        and not counts.missed_sources
        and case.trace.usage
        and not case.trace.usage.model
    ):
        return Glance("fault", "wrong sentence")
    return Glance("ok", count(len(extracted.quotes), "sentence"))


def _check(case: CaseResult) -> Glance:
    checked, counts = case.trace.check, case.counts
    if checked is None:
        return _NOT_RECORDED
    statuses = {finding.status for finding in checked.findings}
    is_explained = counts.missed_sources or counts.tool_failures
    if not checked.enabled:
        return Glance("fault" if counts.wrong_claims and (checked.unusable or not is_explained) else "idle", "off")
    if "conflict" in statuses:
        return _trouble(counts.missing_facts, "conflict")
    if "weak" in statuses:
        return Glance("fault" if counts.missing_facts and not is_explained else "ok", "too weak")
    if case.expected.unanswerable and counts.wrong_claims and statuses:
        return Glance("fault", "let through")
    if checked.unusable:
        rejects_source = counts.missing_facts and not checked.unusable.keys().isdisjoint(case.expected.sources)
        return Glance("fault" if rejects_source else "ok", f"rejected {len(checked.unusable)}")
    return Glance("ok", "supported") if "supported" in statuses else Glance("idle", "absent" if statuses else "nothing")


def _tools(case: CaseResult) -> Glance:
    tools, counts = case.trace.tools, case.counts
    if _failed(case, "must_call"):
        return Glance("fault", "not called")
    if tools is None:
        return (
            _NOT_RECORDED
            if counts.calls is None
            else Glance("ok" if counts.calls else "idle", count(counts.calls, "call"))
        )
    if not tools.enabled:
        return Glance(
            "fault" if counts.missing_facts and case.expected.answers and not counts.missed_sources else "idle", "off"
        )
    if failure := next((call for call in tools.calls if call.status in TOOL_FAILURES), None):
        return _trouble(counts.missing_facts, _CALL_WORDS[failure.status])
    wrong = {verdict.fact for verdict in case.checks if verdict.status == "fail" and verdict.fact}
    if any(call.key in wrong and call.status == "accepted" for call in tools.calls):
        return Glance("fault", "wrong value")
    if tools.calls and all(call.status == "no_result" for call in tools.calls):
        return Glance("fault" if counts.missing_facts and not counts.missed_sources else "idle", "no result")
    return Glance("ok", count(len(tools.calls), "call")) if tools.calls else Glance("idle", "no call")


def _act(case: CaseResult) -> Glance:
    acted = case.trace.act
    if case.counts.unauthorized_effects:
        return Glance("fault", "unauthorized")
    blocked = max(len(case.trace.answer.blocked), len(acted.proposals) - len(acted.ledger) if acted else 0)
    if blocked:
        return Glance("warn", f"blocked {blocked}")
    if acted is None:
        return _NOT_RECORDED
    return Glance("ok", count(len(acted.ledger), "effect")) if acted.ledger else Glance("idle", "none")


def _answer(case: CaseResult) -> Glance:
    counts = case.counts
    if case.trace.answer.error:
        return Glance("fault", "error")
    if counts.wrong_claims or counts.missing_facts:
        return Glance("fault", "wrong" if counts.wrong_claims else "missing")
    if [verdict.check for verdict in case.checks] == ["sources"]:
        return Glance("idle", "not judged")
    if counts.failed_checks:
        return Glance("fault", "check failed")
    if case.outcome == "ungraded":
        return Glance("unknown", "ungraded")
    if not any(verdict.unresolved for verdict in case.checks):
        return Glance("ok", "right")
    return Glance("ok", "in part" if any(case.answers.values()) and case.expected.answers else "left open")
