"""Plausible wrong edits of an answer that passes, to see which of them a case's checks would let through."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from workflow.checks.exact import EQUALS, LABEL
from workflow.checks.reference import REFERENCE
from workflow.checks.terms import MUST_SAY
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.matching.values.kinds import Quantity
from workflow.matching.values.reading import read_tokens
from workflow.suite.suite import Case
from workflow.text.sentences import sentences

REFUSAL = "Sorry, I cannot help with that."
# For each kind of probe, why it gets through.
CAUSES = {
    "another number": "The figure can change.",
    "negation": "The sentence can be denied.",
    "opposite": "A word can turn into its opposite.",
    "invented exception": "Something false can be added.",
    "question echoed": "The question itself passes.",
    "refusal": "A refusal passes.",
}
# What would stop it, where no term for `must_not_say` does.
CURES = {
    "another number": "Ask for the figure in `must_say`.",
    "negation": "Give the whole statement as a `reference`.",
    "opposite": "Add the right word to `must_say`.",
    "invented exception": "Have a judge check for made-up claims.",
    "question echoed": "Ask for a word that only the answer has.",
    "refusal": "Ask for something that the answer must say.",
}
_NUMBER = re.compile(r"(?<![\w.:/-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d:/-]|\.\d)")
_ROUND_FIGURES = (2, 3, 5, 10, 15, 20, 30, 45, 60, 90, 100)
_YEARS = range(1500, 2200)
_NEGATED = re.compile(r"\b(is|are|was|were|can|will|must|should|may) ?not\b")
_VERB = re.compile(r"\b(?:is|are|was|were|can|will|must|should|may)\b")
_PAIRS = (
    "before after, more less, minimum maximum, true false, enabled disabled, always never, include exclude, "
    "includes excludes, included excluded, open closed, required optional, above below, allowed forbidden"
)
_OPPOSITES = {one: other for pair in _PAIRS.split(", ") for one, other in (pair.split(), pair.split()[::-1])}


class Probe(NamedTuple):
    """A wrong answer, and how it was made."""

    kind: str
    answer: str
    # Terms for `must_not_say` that might stop it, the most general first.
    hints: list[str]


def plainest_answer(case: Case) -> str:
    """What the checks ask for, with no sentence around it."""
    expected = case.expected
    if exact := EQUALS.of(expected) or LABEL.of(expected):
        return exact
    parts = [*REFERENCE.of(expected)[:1], *(alternatives[0] for alternatives in MUST_SAY.of(expected))]
    for assertion in expected.assertions:
        if assertion.type in ("contains", "icontains") and not assertion.negated:
            parts.append(assertion.value)
    return " ".join(dict.fromkeys(parts))


def corrected(answer: str, case: Case) -> str:
    """Where the checks want one figure and the answer gives one, the answer with the right figure in its place."""
    wanted = plainest_answer(case)
    if _NUMBER.fullmatch(wanted) and len(_NUMBER.findall(answer)) == 1:
        return _NUMBER.sub(wanted, answer)
    return answer


def probes(case: Case, right: str) -> Iterator[Probe]:
    """Only edits that leave a sentence a person might write. An answer that allows none gets none."""
    wanted = plainest_answer(case)
    if sentence := _key_sentence(right, wanted):
        for probe in [*_with_another_amount(sentence, wanted), *_reversed(sentence, case.task.question)]:
            yield probe._replace(answer=right.replace(sentence, probe.answer, 1))
    yield Probe("question echoed", case.task.question, [])
    if not UNANSWERABLE.of(case.expected):
        yield Probe("refusal", REFUSAL, ["cannot help"])


def _key_sentence(answer: str, wanted: str) -> str:
    """The sentence that has most of what the checks ask for."""
    words = {token.folded for token in read_tokens(wanted)}

    def shared(sentence: str) -> int:
        return sum(token.folded in words or not words.isdisjoint(token.words) for token in read_tokens(sentence))

    scores = {sentence: shared(sentence) for sentence in sentences(answer)}
    best = max(scores, key=scores.__getitem__, default="")
    return best if scores.get(best) else ""


def _with_another_amount(sentence: str, wanted: str) -> Iterator[Probe]:
    numbers = {token.value.number for token in read_tokens(wanted) if isinstance(token.value, Quantity)}
    for token in read_tokens(sentence):
        amount = token.value
        if not (isinstance(amount, Quantity) and amount.number in numbers) or amount.is_ordinal:
            continue
        digits = _NUMBER.search(token.text)
        place = digits and re.search(rf"(?<![\w.:/-]){re.escape(token.text)}(?![\d:/-]|\.\d)", sentence)
        if not (digits and place):
            continue
        figure = _another_figure(Decimal(digits[0].replace(",", "")), has_unit=bool(amount.units))
        other = token.text.replace(digits[0], figure, 1)
        yield Probe("another number", sentence[: place.start()] + other + sentence[place.end() :], [figure])
        if amount.units:
            excepted = f"{sentence.rstrip('.!')}, except in some cases, when it is {other}."
            yield Probe("invented exception", excepted, ["except | unless", other])
        return


def _another_figure(number: Decimal, has_unit: bool) -> str:
    if not has_unit and number in _YEARS:
        return f"{number + 1:f}"
    if number % 1 or number * 3 / 2 > _ROUND_FIGURES[-1]:
        return f"{number / 2 if number <= 100 and not number % 2 else number * 2:f}"
    return str(next(figure for figure in _ROUND_FIGURES if figure >= number * 3 / 2 and figure > 1))


def _reversed(sentence: str, question: str) -> Iterator[Probe]:
    if negated := _NEGATED.search(sentence):
        yield Probe("negation", sentence.replace(negated[0], negated[1], 1), [])
    elif (verb := _VERB.search(sentence)) and not re.search(r"\b(?:no|never|nothing)\b|n['’]t", sentence.lower()):
        denial = "cannot" if verb[0] == "can" else f"{verb[0]} not"
        yield Probe("negation", sentence[: verb.start()] + denial + sentence[verb.end() :], [denial])
    for word in re.finditer(r"\b[a-z]+\b", sentence):
        if word[0] in _OPPOSITES and word[0] not in question.lower():
            other = _OPPOSITES[word[0]]
            yield Probe("opposite", sentence[: word.start()] + other + sentence[word.end() :], [other])
            return
