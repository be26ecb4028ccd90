"""Whether a value that was said is the one that is wanted. Equal values match, and different ones never do."""

import re
from contextlib import suppress
from datetime import date
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from workflow.matching.values.kinds import Clock, Day, Measure, Quantity, Token, Value, Version
from workflow.matching.values.reading import VERSIONED, read_tokens
from workflow.matching.values.units import PERCENT, is_money, units_named
from workflow.matching.values.vocabulary import SCALES
from workflow.text.folding import words

_DECIMALS = re.compile(r"[.,](\d+)$")
_GROUPED_BY_A_DOT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_ONE = Fraction(1)
_KINDS_OF_DAY = {"time", "working time"}


class Asked(NamedTuple):
    """What a question says about how to read a bare number in its answer."""

    scales: frozenset[int] = frozenset()
    units: frozenset[Measure] = frozenset()
    is_about_versions: bool = False
    is_about_a_count: bool = False


@lru_cache(maxsize=4096)
def asked_by(question: str) -> Asked:
    """The scales and units that the question names, as in "in USD millions"."""
    asked = words(question)
    scales = frozenset(SCALES[word.removesuffix("s")] for word in asked if word.removesuffix("s") in SCALES)
    units = {unit for word in asked if len(word) > 2 for unit in units_named(word)}
    if "%" in question or "percentage" in asked:
        units.add(PERCENT)
    is_about_a_count = "many" in asked or "much" in asked
    return Asked(scales, frozenset(units), not VERSIONED.isdisjoint(asked) and not is_about_a_count, is_about_a_count)


def same_token(wanted: Token, said: Token, asked: Asked, *, is_reference: bool = False) -> bool | None:
    """None where the words cannot tell.

    A reference is an answer, so "14" may state "14 days" and 3.214 may state 3.2. A term has to be there as it is.
    """
    if wanted.value is None or said.value is None:
        return wanted.folded == said.folded
    if isinstance(wanted.value, Quantity):
        return _is_quantity(wanted.value, said.value, asked, is_reference)
    if isinstance(wanted.value, Day):
        return _is_day(wanted.value, said.value, is_reference)
    if isinstance(wanted.value, Clock):
        return _is_clock(wanted.value, said.value, is_reference)
    return _version_of(wanted.value) == _version_of(said.value)


def is_same_value(one: str, other: str) -> bool:
    """Whether each text is a single value, and each states the other."""
    first, second = read_tokens(one), read_tokens(other)
    if len(first) != 1 or len(second) != 1:
        return False
    return bool(same_token(first[0], second[0], Asked()) and same_token(second[0], first[0], Asked()))


def _version_of(value: Value) -> list[str] | None:
    if isinstance(value, Version):
        parts = list(value.parts)
    elif isinstance(value, Quantity) and value.written and not value.units and value.scale == 1:
        parts = value.written.split(".")
    else:
        return None
    while len(parts) > 1 and parts[-1] == "0":
        parts.pop()
    return parts


def _is_day(wanted: Day, said: Value, is_reference: bool) -> bool | None:
    if isinstance(said, Quantity):  # The year alone may be all that was asked for.
        return None if is_reference and said.number == wanted.year and not said.units else False
    if not isinstance(said, Day):
        return False
    if wanted == said:
        return True
    if wanted.year and said.year and wanted.year != said.year:
        return False
    if wanted.is_ambiguous or said.is_ambiguous:
        could_be_same = {wanted.month, wanted.day} == {said.month, said.day}
        return None if could_be_same and wanted.is_ambiguous != said.is_ambiguous else False
    if wanted.month != said.month or (wanted.day and said.day and wanted.day != said.day):
        return False
    if (wanted.year and not said.year) or (wanted.day and not said.day):
        return None if is_reference else False
    return True


def _is_clock(wanted: Clock, said: Value, is_reference: bool) -> bool | None:
    if isinstance(said, Quantity):
        is_bare_hour = said.number == wanted.hour and not (said.units or said.counts_things or wanted.seconds % 3600)
        return None if is_reference and is_bare_hour else False
    if not isinstance(said, Clock):
        return False
    if wanted.seconds == said.seconds:
        return True
    earlier, later = sorted((wanted, said))
    return None if earlier.may_be_pm and later.seconds - earlier.seconds == 12 * 3600 else False


def _is_quantity(wanted: Quantity, said: Value, asked: Asked, is_reference: bool) -> bool | None:
    is_bare = not wanted.units and wanted.scale == 1
    if isinstance(said, Quantity):
        if _is_a_code(wanted, 1) or _is_a_code(said, 2) or _are_plain_counts(wanted, said):
            return wanted.written == said.written
        if (
            wanted.written != said.written
            and "." in wanted.written + said.written
            and _may_group_with_a_dot(wanted, said)
        ):
            return None
    if isinstance(said, Day):
        return is_bare and wanted.number in (said.year, said.day, _serial_of(said) if is_reference else None)
    if isinstance(said, Clock):
        return is_bare and wanted.number == said.hour and said.seconds % 3600 == 0
    is_version = asked.is_about_versions and "." in wanted.written and is_bare
    if isinstance(said, Version) or (is_version and not said.units):
        return _version_of(wanted) is not None and _version_of(wanted) == _version_of(said)
    if "/" in wanted.written + said.written and _is_ratio(wanted) != _is_ratio(said):
        return False
    is_rank_for_count = said.is_ordinal and not wanted.is_ordinal and not said.written
    if is_rank_for_count and (asked.is_about_a_count or not is_reference):
        return False
    if wanted.is_ordinal and not said.is_ordinal and not is_reference:
        return False
    return _best([_in_units(wanted, said, asked, is_reference), _by_scale(wanted, said, asked, is_reference)])


def _serial_of(day: Day) -> int | None:
    """The number by which a spreadsheet counts the date."""
    with suppress(ValueError):
        return (date(day.year or 0, day.month, day.day or 0) - date(1899, 12, 30)).days
    return None


def _is_a_code(quantity: Quantity, padded: int) -> bool:
    """Leading zeros are part of a code such as 0042. Up to `padded` digits, they may only fill a column."""
    return len(quantity.written) > padded and quantity.written[0] == "0" and quantity.written.isdigit()


def _may_group_with_a_dot(*pair: Quantity) -> bool:
    """Much of Europe writes 2400 as 2.400. A price with three decimals is more likely that than 2.40."""
    for one, other in (pair, pair[::-1]):
        if _GROUPED_BY_A_DOT.fullmatch(one.written) and (one.units == other.units or not (one.units and other.units)):
            is_as_decimal = one.number == other.number and is_money(one.units) and one.scale == 1
            if is_as_decimal or one.number * 1000 == other.number:
                return True
    return False


def _are_plain_counts(wanted: Quantity, said: Quantity) -> bool:
    """Whole numbers in digits, of the same single unit or of none. Most are, and need no arithmetic."""
    if wanted.units != said.units or len(wanted.units) > 1 or wanted.is_ordinal or said.is_ordinal:
        return False
    return _is_as_written(wanted) and _is_as_written(said)


def _is_as_written(quantity: Quantity) -> bool:
    return quantity.scale == 1 and quantity.written.isdigit() and quantity.written == str(quantity.number)


def _is_ratio(quantity: Quantity) -> bool:
    """As 2/1 and 24/7 are, which no other number spells."""
    return "/" in quantity.written and " " not in quantity.written and quantity.number >= 1


def _best(verdicts: list[bool | None]) -> bool | None:
    if True in verdicts:
        return True
    return None if None in verdicts else False


def _in_units(wanted: Quantity, said: Quantity, asked: Asked, is_reference: bool) -> bool | None:
    if wanted.units and said.units:
        pairs = [(one, other) for one in wanted.units for other in said.units]
        return _best([_converted(wanted, said, one, other, is_reference) for one, other in pairs])
    as_they_stand = _equal_or_rounded(wanted, said, _ONE, is_reference)
    if not wanted.units:
        # Asked for days, "3 weeks" is not 3.
        asked_in = [unit for unit in asked.units if unit.dimension in {given.dimension for given in said.units}]
        if is_reference and len(asked_in) == 1 and asked_in[0] not in said.units and asked.is_about_a_count:
            return _in_units(wanted._replace(units=(asked_in[0],)), said, asked, is_reference)
        if PERCENT in said.units and wanted.number.denominator > 1:
            return _best([as_they_stand, _equal_or_rounded(wanted, said, PERCENT.size, is_reference)])
        return as_they_stand
    if PERCENT in wanted.units and wanted.number * PERCENT.size == said.number < 1:
        return True
    if not is_reference or as_they_stand is False:
        return False
    if said.counts_things and not asked.units.intersection(wanted.units):
        return None
    return as_they_stand


def _converted(wanted: Quantity, said: Quantity, one: Measure, other: Measure, is_reference: bool) -> bool | None:
    if one.dimension == other.dimension:
        return _equal_or_rounded(wanted, said, other.size / one.size, is_reference)
    # "3 days" may be meant for "3 working days".
    are_days = {one.dimension, other.dimension} == _KINDS_OF_DAY and {one.size, other.size} == {1, 86400}
    return None if is_reference and are_days and wanted.number == said.number else False


def _by_scale(wanted: Quantity, said: Quantity, asked: Asked, is_reference: bool) -> bool | None:
    """Where one of the two leaves out "million", as an answer may if the question has it."""
    if (wanted.scale > 1) == (said.scale > 1):
        return False
    verdicts = []
    for scale in asked.scales:
        if wanted.scale == 1:
            verdicts.append(_in_units(_scaled(wanted, scale), said, asked, is_reference))
        else:
            verdicts.append(_in_units(wanted, _scaled(said, scale), asked, is_reference))
    return _best(verdicts)


def _scaled(quantity: Quantity, scale: int) -> Quantity:
    return quantity._replace(number=quantity.number * scale, scale=scale)


def _equal_or_rounded(wanted: Quantity, said: Quantity, factor: Fraction, is_reference: bool) -> bool | None:
    """`factor` turns what was said into the wanted unit."""
    # Fractions are slow, and most pairs are too far apart for rounding to explain.
    ours = wanted.number.numerator * said.number.denominator * factor.denominator
    theirs = said.number.numerator * factor.numerator * wanted.number.denominator
    if 10 * abs(ours - theirs) > abs(ours):
        return False
    difference = abs(wanted.number - said.number * factor)
    if difference == 0:
        return True
    if not is_reference or not wanted.number:
        return False
    # One is the other rounded, and at least two digits of it are left.
    step = max(_last_digit(wanted), _last_digit(said) * factor)
    is_rounding = difference <= step / 2 and abs(wanted.number) >= 10 * step
    is_measured = _last_digit(wanted) != 1 or said.scale > 1
    return None if is_rounding and is_measured else False


@lru_cache(maxsize=4096)
def _last_digit(quantity: Quantity) -> Fraction:
    """What a change of one in the last written digit is worth."""
    bare = quantity.number / quantity.scale
    decimals = _DECIMALS.search(quantity.written)
    places = len(decimals[1]) if decimals and (bare.denominator > 1 or len(decimals[1]) != 3) else 0
    return Fraction(quantity.scale, 10**places)
