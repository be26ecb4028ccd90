"""A text read for comparing with another: its stems, its values, and what is negated."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from workflow.matching.negation import NEGATIONS, Reach, reaches
from workflow.matching.values.kinds import Token
from workflow.matching.values.reading import read_tokens
from workflow.matching.values.units import units_named
from workflow.text.folding import CharacterMap, is_word_character
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.stemming import stemmer

_HEDGES = frozenset("approximately around roughly nearly almost typically usually generally mainly mostly".split())
EMPTY_WORDS = FUNCTION_WORDS["english"] | _HEDGES | NEGATIONS
_BOUNDS = {">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", ">": "more than", "<": "less than"}
_BOUND = re.compile(r"(?<![\w=-])([<>]=?|[≤≥]) ?(?=\W?\d)")
_SLASH = re.compile(r"(?<![KMG][bB])(?<!km) ?/ ?([a-z]{1,6})\b")
_OPERATORS = frozenset("+=^|")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,}")
_NEGATIVE_PREFIX = re.compile(
    r"\b(?:non(?=\w{3,}able\b)|un(?=(?!der|i)\w*able\b|supported|used|paid|limited|safe|necessary|opened)"
    r"|in(?=eligible|valid\b|compatible|active|secure|correct)|im(?=possible)|il(?=legal))",
    re.IGNORECASE,
)


def _without_accent(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


_UNACCENTED = CharacterMap(_without_accent)


class Word(NamedTuple):
    """A word or a value, with how a negation bears on it."""

    token: Token
    stem: str
    reach: Reach

    @property
    def is_content(self) -> bool:
        folded = self.token.folded
        return bool(self.token.value) or not (folded in EMPTY_WORDS or folded.endswith("n't"))

    @property
    def is_negated(self) -> bool:
        return self.reach in ("tight", "loose")


def statement_tokens(text: str) -> list[Token]:
    """The tokens, with what is short for something spelled out."""
    if "." in text[:-1]:
        text = _DOTTED.sub(lambda letters: letters[0].replace(".", "") + " ", text)
    if not _BOUNDS.keys().isdisjoint(text):
        text = _BOUND.sub(lambda sign: f"{_BOUNDS[sign[1]]} ", text)
    if "/" in text:
        text = _SLASH.sub(lambda found: f" per {found[1]}" if units_named(found[1]) else found[0], text)
    return read_tokens(_NEGATIVE_PREFIX.sub("non-", text).replace("&", " and ").replace("\n", " ; "))


@lru_cache(maxsize=8192)
def read_statement(text: str, language: str) -> list[Word]:
    """The text's words and values, without punctuation. "Unavailable" reads as "non-available"."""
    tokens = statement_tokens(text)
    stem, found = stemmer(language), []
    for position, (token, reach) in enumerate(zip(tokens, reaches([token.folded for token in tokens]), strict=True)):
        word = token.folded
        is_possessive = word == "s" and position > 0 and tokens[position - 1].folded == "'"
        if token.value:
            found.append(Word(token, word, reach))
        elif (is_word_character(word[0]) or len(word) > 1 or word in _OPERATORS) and not is_possessive:
            found.append(Word(token, stem(word).translate(_UNACCENTED), reach))
    return found


def stems_of(words: list[Word], language: str) -> set[str]:
    """Every stem, with those of the words inside values."""
    stem = stemmer(language)
    stems = {word.stem for word in words}
    for word in words:
        stems.update(map(stem, word.token.words))
    return stems
