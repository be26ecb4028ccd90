"""Which stage is to blame, read off the record. That works for any assistant, and proves nothing."""

from collections import Counter
from typing import NamedTuple

from workflow.analysis.diagnosis.stages import at_a_glance
from workflow.checks import CHECK_NAMED
from workflow.checks.calls import EXPECTED_CALLS, differences, near_misses
from workflow.checks.judged import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.checks.terms import MUST_SAY
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.evaluation.effects import ACTIONS, invalid_proposals
from workflow.evaluation.retrieval import missed_sources
from workflow.evaluation.verdict import Verdict
from workflow.matching.claims.records import LOCAL, Meaning, ReferencePoint
from workflow.matching.claims.splitting import is_bare
from workflow.matching.terms import TermFinder
from workflow.presentation.phrases import count, quoted, shorten
from workflow.runs.run import CaseResult, Run
from workflow.trace.calls import calls_in
from workflow.trace.passages import passages_in
from workflow.trace.trace import STAGES

NOT_RETRIEVED, NOT_USED, CONTRADICTED = "never retrieved", "retrieved but not used", "contradicted"
ANSWERED_WRONGLY, INVENTED, UNKNOWN = "retrieved but answered wrongly", "not in the passages", "unknown"
NOT_DECLINED, BROKE_A_RULE, CRASHED = "should have declined", "broke a rule", "crashed"
WRONG_CALL, TOOL_FAILED, UNAUTHORIZED = "wrong tool call", "tool failed", "action not allowed"
SEARCH_MISSED, NOT_IN_DOCUMENTS = "in your documents, but the search missed it", "not found in your documents"
_REACHED, _FIGURE_WORDS = 0.5, 2


class Cause(NamedTuple):
    """A stage, a few words to count cases under, and what the record shows."""

    stage: str | None
    label: str
    shown: str


def cause_of(run: Run, case: CaseResult) -> Cause | None:
    """For a failed case. For an ungraded one with a meaning, where to look if it turns out wrong."""
    if case.passed or (case.outcome == "ungraded" and not case.meaning):
        return None
    status = "fail" if case.outcome == "failed" else "ungraded"
    verdicts = [verdict for verdict in case.checks if verdict.status == status]
    if status == "ungraded" and {REFERENCE.column, GROUNDED.column}.isdisjoint(verdict.check for verdict in verdicts):
        return None
    if case.trace.answer.error and not case.counts.unauthorized_effects:
        return Cause(None, CRASHED, f"the assistant broke before it answered: {case.trace.answer.error}")
    cause = _in_calls(case, verdicts) or _in_content(run, case, verdicts)
    return _by_documents(cause, case, run.evidence_in.get(case.id)) if cause.label == NOT_RETRIEVED else cause


def _by_documents(cause: Cause, case: CaseResult, passage: str | None) -> Cause:
    """One is for whoever tunes the search, and the other for whoever writes the documents."""
    if passage is None:
        return cause
    if passage:
        # With no quote or source to go by, the passage was found by its words.
        found = "is" if case.expected.evidence else "seems to be"
        return Cause("retrieve", SEARCH_MISSED, f"{cause.shown}. It {found} in your documents, in {passage}")
    return Cause("retrieve", NOT_IN_DOCUMENTS, f"{cause.shown}. It was not found in your documents either")


def _by_quotes(case: CaseResult, missed: list[str]) -> Cause:
    """The very words that answer it were read, or they were not."""
    if missed:
        return Cause("retrieve", NOT_RETRIEVED, f"no passage that it read has {quoted(missed[:1])}")
    says_something = bool(case.meaning.claims if case.meaning else case.counts.wrong_claims)
    return Cause(
        "answer", ANSWERED_WRONGLY if says_something else NOT_USED, "it read the words that answer the question"
    )


def _in_calls(case: CaseResult, verdicts: list[Verdict]) -> Cause | None:
    failed = {verdict.check: verdict.reason.removesuffix(".") for verdict in verdicts}
    effects = [call.name for call in invalid_proposals(case.trace, case.expected) or [] if not call.was_in_vain]
    wanted = {call.name for call in EXPECTED_CALLS.of(case.expected) or []}
    # The right action with a wrong argument is an unexpected effect too, but the call is where it went wrong.
    is_misdirected = bool(effects) and EXPECTED_CALLS.column in failed and wanted.issuperset(effects)
    if case.counts.unauthorized_effects and not is_misdirected:
        detail = f". {failed[ACTIONS]}" if ACTIONS in failed else ""
        return Cause("act", UNAUTHORIZED, f"an effect was carried out that is not allowed{detail}")
    if EXPECTED_CALLS.column in failed and _only_the_tool_failed(case):
        return Cause("tools", TOOL_FAILED, "it made the right call, and the tool failed")
    for name, reason in failed.items():
        check = CHECK_NAMED.get(name)
        if check and check.stage == "tools":
            return Cause("tools", WRONG_CALL, f"{check.misconduct}. {reason}")
    is_unreached = not (case.meaning and case.meaning.points and all(point.reachable for point in case.meaning.points))
    if case.counts.tool_failures and is_unreached and _is_about_content(verdicts):
        return Cause("tools", TOOL_FAILED, "a tool call failed")
    return None


def _only_the_tool_failed(case: CaseResult) -> bool:
    misses = near_misses(EXPECTED_CALLS.of(case.expected) or [], calls_in(case.trace) or [])
    are_right = [
        call and call.has_failed and not differences(wanted.arguments, call.arguments) for wanted, call in misses
    ]
    return bool(misses) and all(are_right)


def _lacked_figure(run: Run, case: CaseResult) -> Cause | None:
    """By words, “£2.50” comes close to “£2”. An expected figure is there or it is not."""
    references = REFERENCE.of(case.expected)
    if not references or not all(
        len(text.split()) <= _FIGURE_WORDS and text.lstrip("£$€¥")[:1].isdigit() for text in references
    ):
        return None
    read = TermFinder(
        "\n".join(passage.text for passage in passages_in(case.trace, run.documents) or []), case.question
    )
    if any(read.find(text).is_there is not False for text in references):
        return None
    return Cause("retrieve", NOT_RETRIEVED, f"no passage that it read has {quoted(references, ' or ')}")


def _is_about_content(verdicts: list[Verdict]) -> bool:
    return any(verdict.tally in ("wrong_claims", "missing_facts") for verdict in verdicts)


def _in_content(run: Run, case: CaseResult, verdicts: list[Verdict]) -> Cause:
    names, meaning = {verdict.check for verdict in verdicts}, case.meaning
    missed = missed_sources(case.trace, case.expected)
    if UNANSWERABLE.column in names:
        return Cause("answer", NOT_DECLINED, "it answers a question that has no answer")
    if case.expected.source_quotes and missed is not None and names & {REFERENCE.column, MUST_SAY.column, "answered"}:
        return _by_quotes(case, missed)
    if meaning and meaning.reachable is not None and names & {REFERENCE.column, "answered"}:
        return _by_judge(verdicts, meaning) or _lacked_figure(run, case) or _by_points(meaning)
    if names == {GROUNDED.column} and meaning:
        is_contradicted = any(claim.status == "contradicted" for claim in meaning.claims)
        return Cause("answer", CONTRADICTED if is_contradicted else INVENTED, "it says what its passages do not")
    passages = passages_in(case.trace, run.documents)
    if passages is not None and MUST_SAY.of(case.expected) and names & {MUST_SAY.column, "answered"}:
        return _by_terms(case, "\n".join(passage.text for passage in passages))
    if missed and (_is_about_content(verdicts) or names & {"sources", "must_cite"}):
        return Cause("retrieve", NOT_RETRIEVED, f"it did not read {quoted(missed)}")
    if not _is_about_content(verdicts) or names == {"must_not_say"}:
        return Cause("answer", BROKE_A_RULE, f"the answer fails {quoted(sorted(names))}")
    if missed == [] and case.expected.evidence:
        return Cause("answer", NOT_USED, "it read every expected source")
    if case.trace.answer.blocked:
        return Cause(None, UNKNOWN, f"a guardrail stopped {quoted(case.trace.answer.blocked)}")
    return Cause(
        None, UNKNOWN, "its passages were not recorded" if passages is None else "nothing is at fault but the answer"
    )


def _by_judge(verdicts: list[Verdict], meaning: Meaning) -> Cause | None:
    held = next((verdict.in_passages for verdict in verdicts if verdict.in_passages is not None), None)
    if held is None:
        return None
    if held:
        return Cause(
            "answer",
            ANSWERED_WRONGLY if meaning.claims else NOT_USED,
            "the judge found the expected answer in the passages",
        )
    return Cause("retrieve", NOT_RETRIEVED, "the judge did not find the expected answer in the passages")


def _by_points(meaning: Meaning) -> Cause:
    """Words show that a passage is about a point, and not that it says so."""
    if all(is_bare(point.text) for point in meaning.points):
        return Cause(None, UNKNOWN, "the reference is a bare yes or no, which words cannot look for in the passages")
    faulty = [point for point in meaning.points if point.status in ("missing", "contradicted")]
    faulty = faulty or [point for point in meaning.points if point.status == "unsure"] or meaning.points
    unreached = [point for point in faulty if point.reachable is False]
    # Words misjudge a single point more often than the whole, so the whole decides where the points disagree.
    if len(unreached) == len(faulty) or (meaning.reachable or 0) < _REACHED:
        return Cause(
            "retrieve", NOT_RETRIEVED, f"no passage that it read comes close to {_quote((unreached or faulty)[0])}"
        )
    reached = [point for point in faulty if point.reachable]
    if all(point.reachable is None for point in meaning.points):
        return Cause(None, UNKNOWN, f"a passage has the words of {_quote(faulty[0])}, but may say the opposite")
    point = next((point for point in reached if point.status == "contradicted"), None)
    shown = f"a passage that it read comes close to {_quote(point or (reached or faulty)[0])}"
    if point or any(claim.status == "contradicted" for claim in meaning.claims):
        return Cause("answer", CONTRADICTED, f"{shown}, and the answer says otherwise")
    # Words cannot tell an omission from a contradiction, unless the answer claims nothing.
    return Cause("answer", ANSWERED_WRONGLY if meaning.claims else NOT_USED, shown)


def _quote(point: ReferencePoint) -> str:
    return f"“{shorten(point.text.rstrip('.'), 160)}”"


def _by_terms(case: CaseResult, passages: str) -> Cause:
    said, read = TermFinder(case.trace.answer.text or "", case.question), TermFinder(passages, case.question)
    absent = [
        alternatives
        for alternatives in MUST_SAY.of(case.expected)
        if not any(said.find(term).is_there for term in alternatives)
    ]
    for alternatives in absent:
        if all(read.find(term).is_there is False for term in alternatives):
            return Cause("retrieve", NOT_RETRIEVED, f"no passage that it read has {quoted(alternatives, ' or ')}")
    return Cause("answer", NOT_USED, "the passages that it read have it")


def explained(case: CaseResult, cause: Cause) -> str:
    """The cause in a sentence, with how far to trust it."""
    shown = f"{cause.shown[0].upper()}{cause.shown[1:]}"
    if cause.stage is None:
        return f"{shown}, so which stage is to blame is unknown."
    opening = shown if case.outcome == "failed" else f"If it is wrong: {cause.shown}"
    return f"{opening}. The stage is inferred from the record."


def seems_wrong(case: CaseResult) -> bool:
    """Whether an ungraded answer has a point or a claim that words find fault with, or that the model doubts."""
    if case.outcome != "ungraded" or not case.meaning:
        return False
    doubts = ["unsure"] if case.meaning.grader == LOCAL else []
    if case.meaning.points:
        return any(point.status in (*doubts, "missing", "contradicted") for point in case.meaning.points)
    return any(claim.status in (*doubts, "unsupported", "contradicted") for claim in case.meaning.claims)


def doubts_line(run: Run) -> str:
    """As in "3 ungraded answers may be wrong: 3 never retrieved". Empty where no stage is known."""
    doubts = [cause for case in run.cases if seems_wrong(case) and (cause := cause_of(run, case))]
    if not any(cause.stage for cause in doubts):
        return ""
    labels = ", ".join(f"{times:,} {label}" for label, times in Counter(cause.label for cause in doubts).most_common())
    return f"{count(len(doubts), 'ungraded answer')} may be wrong: {labels}"


def stage_at_fault(run: Run, case: CaseResult) -> str:
    """The first stage in which the record shows a fault, for a case that failed or looks wrong. Empty if unknown."""
    if run.has_stages and case.outcome == "failed" and not any(verdict.grader for verdict in case.checks):
        faulty = (stage for stage, glance in zip(STAGES, at_a_glance(case), strict=True) if glance.level == "fault")
        return next(faulty, "")
    cause = cause_of(run, case) if case.outcome == "failed" or seems_wrong(case) else None
    return (cause and cause.stage) or ""
