"""The evaluator's side of a case: each verdict with its reason, and the words that decided it."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from app.features.results.state import is_unchecked
from app.ui.widgets import badge, folded, muted, prose, symbol
from workflow.evaluation.verdict import Verdict
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count
from workflow.reports.wording import answer_of, missed_source, outcome_word, reason_of, teaches_stages
from workflow.runs.run import CaseResult, Run
from workflow.text.tokens import locate

if TYPE_CHECKING:
    from workflow.reports.findings import Finding

_LONGEST_SHOWN = 20_000
# The evaluator's own checks, whose names are no columns of the user's.
_UNNAMED = ("answers", "answered", "assistant", "service", "case row", "answer row")
_MOST_TOLD = 2
_QUOTED = re.compile("(“[^”]*”)")


def shown(text: str) -> Child:
    """An answer's text, cut where it is too long to draw."""
    if len(text) > _LONGEST_SHOWN:
        return text[:_LONGEST_SHOWN] + "…"
    return text or h("em", "No text")


def marked_answer(case: CaseResult, length: int = _LONGEST_SHOWN) -> Html:
    """The answer, with the words that decided its checks marked."""
    if not (whole := answer_of(case)):
        return h("em", "No answer")
    text = whole[:length]
    # Words that failed a check come first, so that they win where two marks overlap.
    groups: dict[str, list[str]] = {"bad": [], "good": []}
    for verdict in case.checks:
        # The terms of `must_say` that were found are right, even where others are missing.
        if verdict.status == "pass" or verdict.check == "must_say":
            groups["good"] += verdict.marks
        elif verdict.status == "fail":
            groups["bad"] += verdict.marks
    return join(with_marks(text, groups), len(whole) > length and "…")


def marked_reference(case: CaseResult, text: str) -> Html:
    """The reference or a part of it, with the words marked that a judge found missing."""
    return with_marks(text, {"bad": [quote for verdict in case.checks for quote in verdict.missing]})


def with_marks(text: str, groups: Mapping[str, list[str]]) -> Html:
    """`groups` has the words to mark as "bad" and as "good"."""
    spans = []
    for kind, marks in groups.items():
        if marks:
            spans += [(start, end, kind) for start, end in locate(text, marks)]
    spans.sort()
    parts: list[Child] = []
    done = 0
    for start, end, kind in spans:
        if start >= done:
            parts += [
                text[done:start],
                h("mark", text[start:end], cls=kind, title="failed a check" if kind == "bad" else "matched a check"),
            ]
            done = end
    return join(parts, text[done:])


def reason(text: str) -> Html:
    """A verdict's reason. What it quotes is the user's own text, and is left exactly as it is."""
    return join(part if number % 2 else prose(part) for number, part in enumerate(_QUOTED.split(text)))


def _outcome(run: Run, case: CaseResult) -> tuple[str, str]:
    """Its level, and its words."""
    if case.is_unanswered:
        return "ungraded", "no reply"
    if case.is_flagged:
        return ("ungraded", "to review") if is_unchecked(run) else ("flagged", "to correct")
    if case.outcome == "handled" and not teaches_stages(run):
        return "complete", outcome_word(run, case.outcome)
    return case.outcome, outcome_word(run, case.outcome) if case.passed else case.outcome


def outcome_badge(run: Run, case: CaseResult) -> Html:
    """For a row."""
    return badge(*_outcome(run, case))


def verdict_title(run: Run, case: CaseResult, finding: "Finding | None") -> Html:
    """As in "✕ Failed at Retrieve"."""
    level, words = _outcome(run, case)
    title = {"to correct": "This row needs correcting", "ungraded": "No verdict yet"}.get(words, words.capitalize())
    if finding and finding.stage and case.outcome == "failed":
        title += f" at {finding.stage.title()}"
    return join(symbol(level), title)


def _told(case: CaseResult, finding: "Finding | None") -> list[Verdict]:
    """Those that the case's opening lines speak for."""
    if finding:
        return finding.told
    return case.checks if len(case.checks) <= _MOST_TOLD else []


def verdict_lines(case: CaseResult, finding: "Finding | None") -> Html:
    """Why it came out so, and how sure that is."""
    told = _told(case, finding)
    why = finding.why if finding else " ".join(reason_of(case, verdict) for verdict in told)
    notes = [f"Judged by {name}." for name in dict.fromkeys(verdict.judge for verdict in told) if name]
    if finding and finding.stage and case.outcome == "ungraded":
        notes.append(f"If it is wrong, look at {finding.stage.title()} first.")
    if case.provisional:
        basis = "the local model" if any(verdict.grader for verdict in case.checks) else "a quick reading of the words"
        notes.append(f"This is provisional: it rests on {basis}, until an AI judge or a person confirms it.")
    recovered = (
        case.is_recovered and f"★ A stage went wrong all the same. {missed_source(case) or 'A tool call failed.'}"
    )
    return join(
        h("p", reason(why or f"All {len(case.checks)} checks pass.")),
        recovered and h("p", recovered),
        bool(notes) and muted(" ".join(notes)),
    )


def other_checks(case: CaseResult, finding: "Finding | None") -> Html | None:
    """The verdicts that the opening lines leave out."""
    told = _told(case, finding)
    if not (others := [verdict for verdict in case.checks if verdict not in told]):
        return None
    return folded(count(len(others), "other check" if told else "check"), verdict_list(case, verdicts=others))


def verdict_list(
    case: CaseResult, extra: Callable[[Verdict], Child] = lambda verdict: None, verdicts: list[Verdict] | None = None
) -> Html:
    """Each of the case's verdicts with its reason, and whatever `extra` adds to it."""
    items = (
        h(
            "li",
            badge(verdict.status),
            h(
                "div",
                verdict.check not in _UNNAMED and [h("code", verdict.check), " "],
                reason(reason_of(case, verdict)),
                verdict.judge and f" (judge: {verdict.judge})",
                verdict.grader and not verdict.judge and " (by the local model)",
                verdict.provisional and " (provisional)",
            ),
            extra(verdict),
        )
        for verdict in verdicts or case.checks
    )
    return h("ul", items, cls="verdicts")
