"""Whether an answer has a term: its words in a row, with each value read as a value."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from workflow.matching.answer_text import without_marks
from workflow.matching.choices import YES_OR_NO, letters_in, yes_or_no
from workflow.matching.negation import NEGATIONS, is_left_open, reaches
from workflow.matching.values.units import units_named
from workflow.matching.values.vocabulary import MONTHS, OPENING_WORDS
from workflow.text.tokens import searchable

if TYPE_CHECKING:
    from workflow.matching.values.kinds import Token

# A number between two of these is part of no larger value, and a word after them is not denied.
_HARMLESS_BEFORE = frozenset(["", *"have has is are was takes take costs within about for after of you".split()])
_HARMLESS_UNITS = frozenset("days hours minutes weeks months years".split())
_DENYING = NEGATIONS | {"instead", "ineligible"}
_DENIED_AFTER = ("is not the ", "isn't the ", "is wrong ", "is incorrect ")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[ ().-]{1,2}(?=\d)")
_LONG_NUMBER = 7
# "Gluten-free" says what a thing lacks, and not that it costs nothing.
_FREE_OF = re.compile(r"\b\w++[-‐‑]free\b", re.IGNORECASE)
# Arabic and Hebrew attach these to the front of a word.
_CLITICS = ("ال", "و", "ب", "ل", "لل", "وال", "بال", "ה", "ו", "ב", "ל", "מ", "וה")


class TermMatch(Struct, frozen=True):
    """Whether a term is there. `is_there` is None where it is and the words cannot tell, and `doubt` says why."""

    is_there: bool | None
    # The answer's own spelling of it.
    words: str = ""
    doubt: str = ""
    # Set where the answer has the words only to deny them.
    is_denied: bool = False


_ABSENT = TermMatch(False)


class _Term(NamedTuple):
    plain: str
    has_value: bool
    # Whether finding `plain` after a harmless word is enough.
    is_simple: bool


@lru_cache(maxsize=8192)
def _term(text: str) -> _Term:
    plain = searchable(text)
    words = plain.split()
    has_value = any(word[-1].isdigit() or word in OPENING_WORDS for word in words) and text.lower() not in MONTHS
    is_count_of_time = len(words) == 2 and words[0].isdigit() and words[1] in _HARMLESS_UNITS
    is_choice = plain.strip() in YES_OR_NO or text == "A"
    return _Term(plain, has_value, is_count_of_time or not (has_value or is_choice or not text.isascii()))


class TermFinder:
    """An answer in which terms are looked for. Most are settled on plain tokens, without reading its values."""

    __slots__ = ("_question", "_text", "_with_marks", "_words")

    def __init__(self, text: str, question: str = "") -> None:
        self._with_marks, self._text, self._question = text, without_marks(text), question
        self._words = searchable(self._text)

    def find(self, written: str) -> TermMatch:
        """The best occurrence of the term."""
        term = _term(written)
        position = self._words.find(term.plain)
        if term.is_simple:
            if position < 0 and not term.has_value and "[" not in written:
                return _ABSENT
            if position < 0 and term.has_value and not self._has_a_unit():
                return _ABSENT
            if position >= 0 and self._is_plainly_there(position, position + len(term.plain)):
                return TermMatch(True, written)
        if "[" in written and term.plain in searchable(self._with_marks):
            return TermMatch(True, written)
        if term.has_value:
            return self._find_values(written)
        return self._find_words(written, term.plain)

    def has_digits_of(self, written: str) -> bool:
        """Whether it has a long number, such as a card's, in other groups."""
        digits = _BETWEEN_DIGITS.sub("", written)
        if len(digits) < _LONG_NUMBER or not digits.isdigit():
            return False
        return bool(re.search(rf"(?<!\d){digits}(?!\d)", _BETWEEN_DIGITS.sub("", self._text)))

    def _has_a_unit(self) -> bool:
        return any(map(units_named, self._words.split()))

    def _is_plainly_there(self, position: int, end: int) -> bool:
        if self._words[end : end + 1].isdigit() or self._words.startswith(_DENIED_AFTER, end):
            return False
        before = self._words[:position].split()[-15:]
        if before and before[-1] not in _HARMLESS_BEFORE:
            return False
        return _DENYING.isdisjoint(before) and "n't " not in self._words[: position + 1]

    def _find_words(self, written: str, plain: str) -> TermMatch:
        if written == "A":
            return TermMatch("A" in letters_in(self._text), written)
        wanted, words = plain.split(), self._words.split()
        firsts = [start for start, word in enumerate(words) if word == wanted[0]] if wanted else range(len(words))
        starts = [start for start in firsts if words[start : start + len(wanted)] == wanted]
        if not starts:
            return TermMatch(self._has_inflected(plain), written)
        if plain.strip() == "free" and len(compounds := _FREE_OF.findall(self._text)) == len(starts):
            return TermMatch(None, compounds[0], f"“{written}” comes only in “{compounds[0]}”")
        if plain.strip() in ("yes", "no"):
            return self._as_yes_or_no(written, plain.strip() == "yes")
        return _least_denied(words, [(start, written) for start in starts])

    def _has_inflected(self, plain: str) -> bool:
        """For scripts that attach particles to a word."""
        if "\uac00" <= plain[-2:-1] <= "\ud7af":
            return plain[:-1] in self._words
        is_semitic = "\u0590" <= plain[1:2] <= "\u06ff"
        return is_semitic and any(f" {clitic}{plain[1:]}" in self._words for clitic in _CLITICS)

    def _as_yes_or_no(self, written: str, is_yes: bool) -> TermMatch:
        said = yes_or_no(self._text)[0]
        if said is not None and said != is_yes:
            return TermMatch(False, written, is_denied=True)
        if said is None and (" no idea " in self._words or " yes or no " in self._words):
            return _ABSENT
        return TermMatch(True, written)

    def _find_values(self, written: str) -> TermMatch:
        from workflow.matching.values.comparing import asked_by, same_token
        from workflow.matching.values.reading import read_tokens

        wanted, said, asked = read_tokens(written), read_tokens(self._text), asked_by(self._question)
        sure, unsure = [], []
        for start in range(len(said) - len(wanted) + 1):
            is_another_word = said[start].value is None and said[start].folded != wanted[0].folded
            if is_another_word or same_token(wanted[0], said[start], asked) is False:
                continue
            window = said[start : start + len(wanted)]
            verdicts = [same_token(one, other, asked) for one, other in zip(wanted, window, strict=True)]
            if all(verdicts):
                sure.append((start, _written(window)))
            elif False not in verdicts:
                unsure.append(_written(window))
        if sure:
            return _least_denied([token.folded for token in said], sure)
        if unsure:
            return TermMatch(None, unsure[0], f"“{unsure[0]}” may or may not be “{written}”")
        return _ABSENT


def _written(tokens: list["Token"]) -> str:
    return " ".join(token.text for token in tokens)


def _least_denied(words: list[str], occurrences: list[tuple[int, str]]) -> TermMatch:
    reach = reaches(["not" if word == "ineligible" else word for word in words])
    for start, written in occurrences:
        is_denied_after = f"{' '.join(words[start + 1 : start + 4])} ".startswith(_DENIED_AFTER)
        if reach[start] != "tight" and not (is_left_open(words, reach, start) or is_denied_after):
            return TermMatch(True, written)
    start, written = occurrences[0]
    if words[max(0, start - 2) : start] == ["non", "-"]:
        return TermMatch(False, written, is_denied=True)
    return TermMatch(None, written, f"“{written}” comes only with a negation", is_denied=True)
