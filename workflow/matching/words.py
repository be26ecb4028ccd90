"""A text read for comparing with another: its stems, its values, and what is negated."""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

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
    r"\b(?=[nui])(?:non(?=\w{3,}able\b)|un(?=(?!der|i)\w*able\b|supported|used|paid|limited|safe|necessary|opened)"
    r"|in(?=eligible|valid\b|compatible|active|secure|correct)|im(?=possible)|il(?=legal))",
    re.IGNORECASE,
)


def _without_accent(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


_UNACCENTED = CharacterMap(_without_accent)


class Word(Struct, frozen=True, gc=False):
    """A word or a value, with how a negation bears on it."""

    token: Token
    stem: str
    reach: Reach = "none"
    is_content: bool = True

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
    tokens, found, previous = statement_tokens(text), [], ""
    for token, reach in zip(tokens, reaches([token.folded for token in tokens]), strict=True):
        is_possessive = previous == "'" and token.folded == "s"
        previous = token.folded
        if token.value:
            found.append(Word(token, token.folded, reach))
        elif (word := _plain_word(token, language)) and not is_possessive:
            found.append(word if reach == "none" else replace(word, reach=reach))
    return found


@lru_cache(maxsize=50_000)
def _plain_word(token: Token, language: str) -> Word | None:
    """None for punctuation."""
    word = token.folded
    if not (is_word_character(word[0]) or len(word) > 1 or word in _OPERATORS):
        return None
    is_content = not (word in EMPTY_WORDS or word.endswith("n't"))
    return Word(token, stemmer(language)(word).translate(_UNACCENTED), is_content=is_content)


def stems_of(words: list[Word], language: str) -> set[str]:
    """Every stem, with those of the words inside values."""
    stem = stemmer(language)
    stems = {word.stem for word in words}
    return stems.union(*[map(stem, word.token.words) for word in words if word.token.value])
