"""Numbers, in digits or in English words, with their scale and unit."""

import re
from fractions import Fraction
from functools import lru_cache

from workflow.matching.values.kinds import Found, Lexeme, Measure, Quantity, is_glued_at, word_at
from workflow.matching.values.units import currency_before, is_money, unit_after
from workflow.matching.values.vocabulary import (
    CARDINALS,
    DENOMINATORS,
    MONEY_SCALES,
    ORDINAL_ENDINGS,
    ORDINALS,
    SCALES,
    SHORT_SCALES,
)
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.tokens import plain_number

_LONGEST_NUMBER = 40
_GROUP = re.compile(r"\d{3}(?:[.,]\d\d?)?")
_DECADE = re.compile(r"(?:1\d|20)\d0")
# After these, "one" is a pronoun.
_BEFORE_PRONOUN = frozenset("no any some every each which this that another the new right other".split())


def quantity_at(lexemes: list[Lexeme], start: int) -> Found:
    """The quantity that begins here, if one does."""
    currency, position = currency_before(lexemes, start)
    found = _in_digits(lexemes, position) or _in_words(lexemes, position)
    if found is None:
        return None
    quantity, position = found
    if quantity.is_ordinal:
        return quantity, position
    if quantity.written and (scale := _scale_at(lexemes, position, currency)):
        quantity, position = quantity._replace(number=quantity.number * scale, scale=scale), position + 1
    units, end = unit_after(lexemes, position)
    if word_at(lexemes, position) == "of" and word_at(lexemes, position + 1) in ("a", "an") and quantity.number < 1:
        of_units, after = unit_after(lexemes, position + 2)  # Three quarters of an hour.
        units, end = (of_units, after) if of_units else (units, end)
    if _DECADE.fullmatch(quantity.written) and word_at(lexemes, position) == "s":  # The 1990s.
        return quantity._replace(units=(Measure("decade", Fraction(1)),)), position + 1
    if currency and not is_money(units):
        units, end = currency, position
    if not quantity.written and word_at(lexemes, end) == "and" and word_at(lexemes, end + 2) == "half" and units:
        quantity, end = quantity._replace(number=quantity.number + Fraction(1, 2)), end + 3  # An hour and a half.
    if word_at(lexemes, start - 1) in ("minus", "negative") and not word_at(lexemes, start - 2)[-1:].isdigit():
        quantity = quantity._replace(number=-quantity.number)
    if word_at(lexemes, end) == "below" and word_at(lexemes, end + 1) in ("zero", "0") and quantity.number > 0:
        quantity, end = quantity._replace(number=-quantity.number, written=""), end + 2
    if len(units) == 1 and (smaller := _smaller_part(lexemes, end, units[0])):
        quantity, end = quantity._replace(number=quantity.number + smaller[0], written=""), smaller[1]
    following = word_at(lexemes, end)
    counts_things = not units and following.isalpha() and following not in FUNCTION_WORDS["english"]
    return Quantity(quantity.number, quantity.written, quantity.scale, units, counts_things=counts_things), end


def _smaller_part(lexemes: list[Lexeme], position: int, unit: Measure) -> tuple[Fraction, int] | None:
    """The "30 minutes" of "2 hours 30 minutes", as a part of the larger unit."""
    digits = word_at(lexemes, position)
    if not (digits.isascii() and digits.isdigit() and len(digits) < 3) or is_money((unit,)):
        return None
    units, end = unit_after(lexemes, position + 1)
    for other in units:
        if other.dimension == unit.dimension and int(digits) * other.size < unit.size:
            return int(digits) * other.size / unit.size, end
    return None


def _scale_at(lexemes: list[Lexeme], position: int, currency: tuple[Measure, ...]) -> int | None:
    word = word_at(lexemes, position)
    if word in MONEY_SCALES:
        is_capital_suffix = lexemes[position].is_glued and lexemes[position].text == "M"
        return (
            MONEY_SCALES[word]
            if currency or is_capital_suffix or is_money(unit_after(lexemes, position + 1)[0])
            else None
        )
    if word == "k" and not (currency or is_glued_at(lexemes, position)):
        return None
    return SCALES.get(word) or SHORT_SCALES.get(word)


def _in_digits(lexemes: list[Lexeme], start: int) -> tuple[Quantity, int] | None:
    written, end = word_at(lexemes, start), start + 1
    if not written[-1:].isdigit() or len(written) > _LONGEST_NUMBER:
        return None
    if written.lstrip("-").isdigit() and len(written.lstrip("-")) <= 3 and written.lstrip("-")[0] != "0":
        while written[-4:].lstrip("-").isdigit() and _is_group(lexemes, end):  # 1 500 000.
            written, end = written + lexemes[end].folded, end + 1
    digits = plain_number(written)
    if digits is None:
        return None
    number = _exactly(digits)
    if fraction := _fraction_at(lexemes, start):
        return Quantity(fraction, "".join(lexeme.folded for lexeme in lexemes[start : start + 3])), start + 3
    part = _fraction_at(lexemes, end)
    if part and part < 1 and number.denominator == 1:  # 1 1/2.
        return Quantity(number + part if number >= 0 else number - part, f"{written} {part}"), end + 3
    if word_at(lexemes, end) in ORDINAL_ENDINGS and is_glued_at(lexemes, end):
        return Quantity(number, written, is_ordinal=True), end + 1
    if _is_and_a_half(lexemes, end):
        return Quantity(number + Fraction(1, 2), f"{written} 1/2"), end + 3
    return Quantity(number, written), end


@lru_cache(maxsize=4096)
def _exactly(digits: str) -> Fraction:
    return Fraction(int(digits)) if digits.isdigit() else Fraction(digits)


def _is_and_a_half(lexemes: list[Lexeme], at: int) -> bool:
    return word_at(lexemes, at) == "and" and (word_at(lexemes, at + 1), word_at(lexemes, at + 2)) == ("a", "half")


def _is_group(lexemes: list[Lexeme], position: int) -> bool:
    is_part_of_more = word_at(lexemes, position + 1) in ("-", "/") and is_glued_at(lexemes, position + 1)
    return bool(_GROUP.fullmatch(word_at(lexemes, position))) and not is_part_of_more


def _fraction_at(lexemes: list[Lexeme], start: int) -> Fraction | None:
    if word_at(lexemes, start + 1) != "/":
        return None
    above, below = word_at(lexemes, start), word_at(lexemes, start + 2)
    if not (above.isdigit() and below.isdigit() and is_glued_at(lexemes, start + 1)):
        return None
    # Years, as in 2023/24, and longer chains are no fractions.
    if max(len(above), len(below)) > 3 or "/" in (word_at(lexemes, start - 1), word_at(lexemes, start + 3)):
        return None
    return Fraction(int(above), int(below)) if int(below) else None


def _in_words(lexemes: list[Lexeme], start: int) -> tuple[Quantity, int] | None:
    word, before = word_at(lexemes, start), word_at(lexemes, start - 1)
    if word == "half":
        has_article = word_at(lexemes, start + 1) in ("a", "an")
        return Quantity(Fraction(1, 2)), start + 1 + has_article
    if word == "quarter" and before == "a" and word_at(lexemes, start + 1) == "of":
        return Quantity(Fraction(1, 4)), start + 1
    if word == "one" and (before in _BEFORE_PRONOUN or word_at(lexemes, start + 1) in ("of", "'", "another")):
        return None
    if word in ORDINALS and before in ("", ".", ":", "!") and word_at(lexemes, start + 1) == ",":  # "First, open it."
        return None
    number, end = _whole_in_words(lexemes, start)
    if end == start:
        return None
    last = lexemes[end - 1].folded
    if last in ORDINALS:
        return Quantity(Fraction(number), is_ordinal=True), end
    position = end + (word_at(lexemes, end) == "-")
    denominator = DENOMINATORS.get(word_at(lexemes, position), 0)
    if number < denominator:
        return Quantity(Fraction(number, denominator)), position + 1
    if _is_and_a_half(lexemes, end):
        return Quantity(number + Fraction(1, 2)), end + 3
    return Quantity(Fraction(number), scale=SCALES.get(last, 1)), end


def _whole_in_words(lexemes: list[Lexeme], start: int) -> tuple[int, int]:
    """The number that begins at `start`, and the position after it."""
    total = group = 0
    room, end, position = 100, start, start  # `room` is the size under which a word can still be added.
    while position < len(lexemes):
        word = lexemes[position].folded
        value = CARDINALS.get(word, ORDINALS.get(word))
        is_unit_of_time = word == "second" and position > start and lexemes[position - 1].folded != "-"
        if value is not None and value < room and not is_unit_of_time:
            group += value
            room = 10 if value >= 20 else 0
        elif word in SCALES and word.isascii() and (group or position == start):
            group, room = (group or 1) * SCALES[word], 100
            if SCALES[word] > 100:
                total, group = total + group, 0
        elif position == end > start and (word == "-" or (word == "and" and room == 100)):
            position += 1
            continue
        else:
            break
        position = end = position + 1
        if word in ORDINALS:
            break
    return total + group, end
