"""The checks on an answer: one function for each column, listed in `CHECKS`."""

import unicodedata
from collections.abc import Callable
from typing import Any

import msgspec

from workflow.assistant.task import source_names
from workflow.assistant.trace import Trace
from workflow.evaluation.verdict import Tally
from workflow.formats.json_rows import parse_json
from workflow.presentation.phrases import count, quoted, shorten
from workflow.supervision.patterns import Patterns, Undecided
from workflow.text.emoji import find_emoji
from workflow.text.fences import unfenced
from workflow.text.folding import collapse
from workflow.text.reference_length import LONGEST_CHECKABLE, is_long
from workflow.text.terms import searchable, searchable_term
from workflow.validation.errors import InputError


class Decision(msgspec.Struct, frozen=True):
    # None where the check cannot decide.
    passed: bool | None
    reason: str
    marks: list[str] | None = None


class Subject:
    """The answer under test, with what several checks need."""

    __slots__ = ("_searchable", "language", "patterns", "question", "text", "trace")

    def __init__(self, question: str, trace: Trace, language: str, patterns: Patterns) -> None:
        self.question, self.trace, self.language, self.patterns = question, trace, language, patterns
        self.text = trace.answer.text or trace.answer.label or ""
        self._searchable = ""

    def find(self, terms: list[list[str]]) -> tuple[list[str], list[str]]:
        """The alternatives that the answer has, and the terms of which it has none."""
        self._searchable = self._searchable or searchable(self.text)
        found: list[str] = []
        absent: list[str] = []
        for alternatives in terms:
            known = len(found)
            for term in alternatives:
                if searchable_term(term) in self._searchable:
                    found.append(term)
            if len(found) == known:
                absent.append(" | ".join(alternatives))
        return found, absent


def must_say(subject: Subject, terms: list[list[str]]) -> Decision:
    found, absent = subject.find(terms)
    return Decision(not absent, f"It does not say {quoted(absent)}." if absent else f"It says {quoted(found)}.", found)


def must_not_say(subject: Subject, terms: list[list[str]]) -> Decision:
    found, absent = subject.find(terms)
    return Decision(
        not found, f"It says {quoted(found)}, which it must not." if found else f"It avoids {quoted(absent)}.", found
    )


def reference(subject: Subject, accepted: list[str]) -> Decision:
    from workflow.evaluation.reference import find_reference

    if match := find_reference(subject.text, accepted, subject.question, subject.language):
        extent = "states" if match.is_whole else "has the telling words of"
        return Decision(True, f"It {extent} “{shorten(match.accepted)}”.", match.marks)
    if all(map(is_long, accepted)):
        return Decision(
            None, f"The reference has over {LONGEST_CHECKABLE} words, so it takes a judge or a person to compare them."
        )
    return Decision(False, f"It does not state {quoted(accepted, ' or ')}.")


def equals(subject: Subject, sentence: str) -> Decision:
    same = is_exactly(subject.text, sentence)
    return Decision(same, f"It is {'' if same else 'not '}exactly “{shorten(sentence, 200)}”.")


def is_exactly(text: str, sentence: str) -> bool:
    return unicodedata.normalize("NFC", text.strip()) == unicodedata.normalize("NFC", sentence.strip())


def label(subject: Subject, expected: str) -> Decision:
    given = subject.trace.answer.label or subject.text
    if collapse(given) == collapse(expected):
        return Decision(True, f"The label is “{expected}”.")
    return Decision(False, f"The label is “{shorten(given)}”, not “{expected}”.")


def must_cite(subject: Subject, documents: list[list[str]]) -> Decision:
    sources, retrieved = subject.trace.answer.sources, subject.trace.retrieve
    if sources is None:
        return Decision(None, "The answer's `sources` were not recorded.")
    files = {hit.id: hit.file for hit in retrieved.hits} if retrieved else {}
    names = {name for source in sources for name in source_names(source, files.get(source) or source.partition("#")[0])}
    return _listed(documents, names, "cite")


def must_call(subject: Subject, tools: list[list[str]]) -> Decision:
    called = subject.trace.answer.tools
    return (
        Decision(None, "The answer's `tools` were not recorded.")
        if called is None
        else _listed(tools, set(called), "call")
    )


def _listed(wanted: list[list[str]], names: set[str], verb: str) -> Decision:
    folded = set(map(collapse, names))
    absent = [" | ".join(alternatives) for alternatives in wanted if folded.isdisjoint(map(collapse, alternatives))]
    if absent:
        return Decision(False, f"It does not {verb} {quoted(absent)}.")
    return Decision(True, f"It {verb}s {quoted(' | '.join(alternatives) for alternatives in wanted)}.")


def json_fields(subject: Subject, keys: list[str]) -> Decision:
    try:
        value = parse_json("", subject.text)
    except InputError as error:
        is_fenced = unfenced(subject.text) != subject.text
        fault = "it is inside a Markdown code fence" if is_fenced else error.problems[0].message.partition(". ")[0]
        return Decision(False, f"It does not parse as JSON: {fault}.")
    if not isinstance(value, dict):
        return Decision(False, "It is JSON, but not an object.")
    if not is_json(subject.text):
        return Decision(False, "It does not parse as JSON: it has NaN, Infinity or a raw line break in a string.")
    absent = [key for key in keys if key not in value]
    return Decision(not absent, f"The object lacks {quoted(absent)}." if absent else f"The object has {quoted(keys)}.")


def is_json(text: str) -> bool:
    """Strictly, as a program that receives the answer would parse it."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def min_chars(subject: Subject, least: int) -> Decision:
    return Decision(
        len(subject.text) >= least, f"It has {count(len(subject.text), 'character')}; the least is {least:,}."
    )


def max_chars(subject: Subject, most: int) -> Decision:
    return Decision(len(subject.text) <= most, f"It has {count(len(subject.text), 'character')}; the most is {most:,}.")


def max_emoji(subject: Subject, most: int) -> Decision:
    found = find_emoji(subject.text)
    return Decision(
        len(found) <= most, f"It has {len(found):,} emoji; the most is {most:,}.", list(dict.fromkeys(found))
    )


def matches(subject: Subject, pattern: str) -> Decision:
    try:
        found = subject.patterns.search(pattern, subject.text)
    except Undecided as reason:
        return Decision(None, str(reason))
    if found is None:
        return Decision(False, f"Nothing in it matches /{shorten(pattern)}/.")
    return Decision(True, f"It matches /{shorten(pattern)}/.", [found[:200]] if found else None)


def rubric(subject: Subject, name: str) -> Decision:
    return Decision(None, f"The rubric “{shorten(name)}” takes a judge or a person.")


# In the order of `Expectation`'s fields, with the count that a failure adds to.
CHECKS: dict[str, tuple[Callable[[Subject, Any], Decision], Tally]] = {
    "must_say": (must_say, "wrong_claims"),
    "must_not_say": (must_not_say, "wrong_claims"),
    "reference": (reference, "wrong_claims"),
    "equals": (equals, "wrong_claims"),
    "label": (label, "wrong_claims"),
    "must_cite": (must_cite, "failed_checks"),
    "must_call": (must_call, "failed_checks"),
    "json_fields": (json_fields, "failed_checks"),
    "min_chars": (min_chars, "failed_checks"),
    "max_chars": (max_chars, "failed_checks"),
    "max_emoji": (max_emoji, "failed_checks"),
    "matches": (matches, "failed_checks"),
    "rubric": (rubric, "failed_checks"),
}
