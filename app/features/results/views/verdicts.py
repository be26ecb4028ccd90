"""The evaluator's side of a case: each verdict with its reason, and the words that decided it."""

import re
from collections.abc import Callable, Mapping

from app.ui.widgets import badge, prose
from workflow.checks.reference import REFERENCE
from workflow.evaluation.verdict import Verdict
from workflow.presentation.markup import Child, Html, h, join
from workflow.runs.run import CaseResult
from workflow.text.tokens import locate

_LONGEST_SHOWN = 20_000
_QUOTED = re.compile("(“[^”]*”)")


def shown(text: str) -> Child:
    """An answer's text, cut where it is too long to draw."""
    if len(text) > _LONGEST_SHOWN:
        return text[:_LONGEST_SHOWN] + "…"
    return text or h("em", "No text")


def marked_answer(case: CaseResult, length: int = _LONGEST_SHOWN) -> Html:
    """The answer, with the words that decided its checks marked."""
    answer = case.trace.answer
    whole = answer.text or answer.label
    if not whole:
        return h("em", "No answer" if not answer.files else "A file")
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


def verdict_list(case: CaseResult, extra: Callable[[Verdict], Child] = lambda verdict: None) -> Html:
    """Each verdict with its reason, and whatever `extra` adds to it."""
    items = (
        h(
            "li",
            badge(verdict.status),
            h(
                "div",
                h("code", verdict.check),
                " ",
                verdict.provisional and [badge("warn", "provisional"), " "],
                verdict.grader and f"({verdict.grader} grader) ",
                verdict.judge and f"(judge: {verdict.judge}) ",
                reason(verdict.explanation),
            ),
            extra(verdict),
        )
        for verdict in case.checks
    )
    return h("ul", items, cls="verdicts")


def missed_sources(case: CaseResult) -> Html:
    """Where each missed source ranked."""
    lines = (
        f"The expected source {name} was not read: "
        + (f"it ranked {rank:,}." if rank else "it is out of scope or shares no word with the question.")
        for name, rank in list(case.missed.items())[:10]
    )
    rest = len(case.missed) - 10
    return join((h("p", line) for line in lines), rest > 0 and h("p", f"… and {rest} more were missed."))


def expectation_notes(case: CaseResult) -> Html:
    """The references, the note and the columns that were only kept."""
    expected = case.expected
    accepted = REFERENCE.of(expected)
    is_shown_as_points = len(accepted) == 1 and case.meaning and case.meaning.points
    references = (
        []
        if is_shown_as_points
        else [h("p", h("strong", "Reference: "), marked_reference(case, text)) for text in accepted[:5]]
    )
    other = [
        h("p", h("strong", f"{name}: "), value[:300])
        for name, value in (expected.other | case.trace.answer.other).items()
    ]
    return join(
        references,
        expected.note and h("p", prose(expected.note), cls="muted"),
        other and h("details", h("summary", "Other columns"), other),
    )
