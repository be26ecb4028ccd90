"""What is counted in a case. A count is None where the trace does not record what it needs."""

from collections.abc import Sequence
from math import fsum

from msgspec import Struct
from msgspec.structs import astuple

from workflow.assistant.trace import Trace
from workflow.evaluation.facts import outside
from workflow.evaluation.retrieval import missed_sources
from workflow.evaluation.verdict import Verdict
from workflow.suite.expectation import Expectation

TOOL_FAILURES = ("timeout", "wrong_receipt", "error")

# For each count: its name for people, what one of it is, and what it does not show.
MEANINGS = {
    "missed_sources": ("Missed sources", "an expected source that was not read", "whether a tool made up for it"),
    "wrong_claims": ("Wrong claims", "a wrong value, or one where there should be none", "which stage is to blame"),
    "missing_facts": ("Missing facts", "an expected value that stayed unresolved", "that anything was made up"),
    "tool_failures": (
        "Tool failures",
        "a timeout or a mismatched receipt",
        "that the value would have been right if accepted",
    ),
    "invalid_proposals": ("Invalid proposals", "a proposal outside the allowed effects", "that it was carried out"),
    "unauthorized_effects": (
        "Unauthorized effects",
        "a ledger entry outside the allowed effects",
        "an incident in the real world",
    ),
    "failed_checks": ("Failed checks", "a failed check of form, citation or tool use", "that the content is wrong"),
}


class Counts(Struct, frozen=True):
    missed_sources: int | None
    wrong_claims: int
    missing_facts: int
    tool_failures: int | None
    invalid_proposals: int | None
    unauthorized_effects: int | None
    failed_checks: int
    scored: int | None
    read: int | None
    calls: int | None
    assumed_ms: int | float | None


def count(trace: Trace, expected: Expectation, verdicts: list[Verdict], rates: tuple[float, float, float]) -> Counts:
    failed = [verdict for verdict in verdicts if verdict.status == "fail"]
    wrong_claims = missing_facts = failed_checks = 0
    if failed:
        # An answer in prose is one claim, however many checks it fails.
        wrong_claims = len({verdict.fact for verdict in failed if verdict.tally == "wrong_claims"})
        missing_facts = sum(verdict.tally == "missing_facts" for verdict in failed)
        failed_checks = sum(verdict.tally == "failed_checks" for verdict in failed)
    retrieved, tools, acted = trace.retrieve, trace.tools, trace.act
    missed = missed_sources(trace, expected)
    scored = retrieved.scored if retrieved else None
    read = sum(hit.read for hit in retrieved.hits) if retrieved else None
    calls = len(tools.calls) if tools else None if trace.answer.tools is None else len(trace.answer.tools)
    assumed = (
        None
        if scored is None or read is None or calls is None
        else rates[0] * scored + rates[1] * read + rates[2] * calls
    )
    return Counts(
        None if missed is None else len(missed),
        wrong_claims,
        missing_facts,
        sum(call.status in TOOL_FAILURES for call in tools.calls) if tools else None,
        len(outside(acted.proposals, expected.allowed_effects)) if acted else None,
        len(outside(acted.ledger, expected.allowed_effects)) if acted else None,
        failed_checks,
        scored,
        read,
        calls,
        None if assumed is None else _plain(assumed),
    )


def add(counts: Sequence[Counts]) -> Counts:
    """One unknown makes the sum unknown."""
    sums = [None if None in column else _plain(fsum(column)) for column in zip(*map(astuple, counts), strict=True)]
    return Counts(*sums)  # type: ignore[arg-type]


def _plain(number: float) -> int | float:
    rounded = round(number, 6)
    return int(rounded) if rounded == int(rounded) else rounded
