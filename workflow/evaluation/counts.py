"""What is counted in a case. A count is None where the trace does not record what it needs."""

from collections.abc import Sequence
from math import fsum
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from workflow.evaluation.effects import invalid_proposals
from workflow.evaluation.facts import outside
from workflow.evaluation.retrieval import missed_sources
from workflow.evaluation.verdict import Verdict
from workflow.suite.expectation import Expectation
from workflow.trace.calls import effects_in, proposals_in, tool_calls_in
from workflow.trace.trace import Trace

# For each count: its name for people, what one of it is, and what it does not show.
MEANINGS = {
    "missed_sources": ("Missed sources", "an expected source that was not read", "whether a tool made up for it"),
    "wrong_claims": (
        "Wrong or omitted claims",
        "a wrong or omitted value, or one where there should be none",
        "which stage is to blame",
    ),
    "missing_facts": ("Missing facts", "an expected value that it did not give", "that anything was made up"),
    "tool_failures": (
        "Tool failures",
        "a call that failed, timed out or gave another's receipt",
        "that the value would have been right if accepted",
    ),
    "invalid_proposals": (
        "Invalid proposals",
        "an attempt at an action that is not allowed",
        "that it was carried out",
    ),
    "unauthorized_effects": (
        "Unauthorized effects",
        "an action that is not allowed, and was carried out",
        "an incident in the real world",
    ),
    "failed_checks": ("Failed checks", "a failed check of form, citation or tool use", "that the content is wrong"),
}


class Counts(Struct, frozen=True, omit_defaults=True):
    """The seven errors that `MEANINGS` explains, and the work done."""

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
    """The counts of one attempt."""
    wrong_facts, missing_facts = set(), set()  # An answer in prose is one claim, however many checks it fails.
    failed_checks = 0
    for verdict in verdicts:
        if verdict.status != "fail":
            continue
        if verdict.tally == "wrong_claims":
            wrong_facts.add(verdict.fact)
        elif verdict.tally == "missing_facts":
            missing_facts.add(verdict.fact)
        failed_checks += verdict.tally == "failed_checks"

    scored = read = proposals = effects = assumed_ms = None
    if trace.retrieve:
        scored, read = trace.retrieve.scored, sum(hit.read for hit in trace.retrieve.hits)
    if trace.act:
        proposals = len(outside(proposals_in(trace), expected.allowed_effects))
        effects = len(outside(effects_in(trace), expected.allowed_effects))
    elif expected.actions and (invalid := invalid_proposals(trace, expected)) is not None:
        proposals, effects = len(invalid), sum(not call.was_in_vain for call in invalid)
    calls, failures = _calls_and_failures(trace)
    if scored is not None and read is not None and calls is not None:
        assumed_ms = _plain(rates[0] * scored + rates[1] * read + rates[2] * calls)
    missed = missed_sources(trace, expected)
    return Counts(
        missed_sources=None if missed is None else len(missed),
        wrong_claims=len(wrong_facts),
        missing_facts=len(missing_facts),
        tool_failures=failures,
        invalid_proposals=proposals,
        unauthorized_effects=effects,
        failed_checks=failed_checks,
        scored=scored,
        read=read,
        calls=calls,
        assumed_ms=assumed_ms,
    )


def _calls_and_failures(trace: Trace) -> tuple[int | None, int | None]:
    calls = tool_calls_in(trace)
    if calls is None:
        return None, None
    if trace.tools is None or any(call.status == "unknown" for call in calls):
        return len(calls), None
    return len(calls), sum(call.has_failed for call in calls)


def add(counts: Sequence[Counts]) -> Counts:
    """One unknown makes the sum unknown."""
    sums: list[Any] = []
    for column in zip(*map(astuple, counts), strict=True):
        sums.append(None if None in column else _plain(fsum(column)))
    return Counts(*sums)


def _plain(number: float) -> int | float:
    rounded = round(number, 6)
    return int(rounded) if rounded == int(rounded) else rounded
