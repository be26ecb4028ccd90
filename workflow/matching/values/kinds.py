"""The kinds of value, and the tokens that carry them."""

from fractions import Fraction
from typing import NamedTuple, TypeAlias

from msgspec import Struct


class Lexeme(Struct, frozen=True, gc=False):
    """A word, a run of digits or a symbol."""

    text: str
    folded: str
    # Whether it follows the one before with no space.
    is_glued: bool


class Measure(NamedTuple):
    """A unit: what it measures, and how many of that dimension's base unit it is."""

    dimension: str
    size: Fraction


class Quantity(NamedTuple):
    """A number, perhaps with a unit."""

    number: Fraction
    # The digits as they stand, since 3.10 is not 3.1 where it turns out to be a version. Empty for number words.
    written: str = ""
    # A word such as "million", by which `number` is already multiplied.
    scale: int = 1
    # More than one where the word is ambiguous, as "pounds" is.
    units: tuple[Measure, ...] = ()
    is_ordinal: bool = False
    # Whether a noun follows, so that it counts something and cannot be in an unstated unit.
    counts_things: bool = False


class Day(NamedTuple):
    """A date, of which the year or the day may be missing."""

    year: int | None
    month: int
    day: int | None
    # Set where the month and the day could be the other way round, as in 03/04/2026.
    is_ambiguous: bool = False


class Clock(NamedTuple):
    """A time of day."""

    seconds: int
    # The hour as it was written, and whether the text leaves open which half of the day it is in.
    hour: int
    may_be_pm: bool = False


class Version(NamedTuple):
    """Numbers joined by dots, which do not form a decimal."""

    parts: tuple[str, ...]


Value: TypeAlias = Quantity | Day | Clock | Version


class Token(Struct, frozen=True, gc=False, cache_hash=True):
    """One word or symbol, or a whole value with the words that it is made of."""

    text: str
    folded: str
    value: Value | None = None
    words: tuple[str, ...] = ()


# A value, and the position after its last lexeme.
Found: TypeAlias = tuple[Value, int] | None


def word_at(lexemes: list[Lexeme], position: int) -> str:
    """The folded lexeme, or nothing beyond either end."""
    return lexemes[position].folded if 0 <= position < len(lexemes) else ""


def is_glued_at(lexemes: list[Lexeme], position: int) -> bool:
    """Whether there is a lexeme here, with no space before it."""
    return position < len(lexemes) and lexemes[position].is_glued
