"""Exact disagreements between two texts: a setting, a symbol, a period, values on other things, and negation."""

import re
from itertools import pairwise
from typing import NamedTuple
from unicodedata import category

from workflow.matching.values.comparing import Asked, same_token
from workflow.matching.values.kinds import Measure
from workflow.matching.values.units import units_named
from workflow.matching.words import Word

_ASSIGNMENT = re.compile(r"(?<![\w.])([A-Za-z_][\w.]{0,60})`? ?(?:= ?|(?<=`) to `?)[\"']?([\w./-]*\w)")


def assignments(text: str) -> dict[str, set[str]]:
    """The values that the text gives each name, as in `verify=False`."""
    given: dict[str, set[str]] = {}
    for name, value in _ASSIGNMENT.findall(text):
        plain = value.removesuffix(".0") if value[0].isdigit() else value
        given.setdefault(name.casefold(), set()).add(plain.casefold())
    return given


_ADVERBS = {
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "yearly": "year",
    "annually": "year",
}
_LITERAL = re.compile(r"true|false|none|null|on|off|[\d.]+")


class Disagreement(NamedTuple):
    """`reason` continues a sentence about the answer. Where it is not certain, words cannot tell."""

    reason: str
    marks: list[str]
    is_certain: bool = True


def is_same(wanted: Word, said: Word, asked: Asked) -> bool | None:
    """Whether two words have one stem, or two values are equal."""
    if wanted.token.value and said.token.value:
        return same_token(wanted.token, said.token, asked, is_reference=True)
    return wanted.stem == said.stem


def in_assignments(wanted: str, said: str) -> Disagreement | None:
    """A name that is given another value, as `verify=True` for `verify=False`."""
    if "=" not in wanted and "`" not in wanted:
        return None
    given = assignments(said)
    for name, values in assignments(wanted).items():
        if name not in given or given[name] <= values:
            continue
        other = min(given[name] - values)
        # Anything but a literal may be a placeholder, as in `cafile="path/to/file"`.
        if all(_LITERAL.fullmatch(value) for value in [*values, other]):
            return Disagreement(
                f"gives {name} as “{other}”, not “{min(values)}”", [other], values.isdisjoint(given[name])
            )
    return None


def in_symbols(wanted: str, said: str) -> Disagreement | None:
    """Another symbol of the same kind in place of one, as ₩ for ₹, or ✗ for ✓."""
    if wanted.isascii():
        return None
    for lacking in sorted(set(wanted) - set(said)):
        if (kind := category(lacking)).startswith("S"):
            for other in sorted(set(said) - set(wanted)):
                if category(other) == kind:
                    return Disagreement(f"has “{other}” where “{lacking}” belongs", [], is_certain=False)
    return None


def in_rate(wanted: list[Word], said: list[Word], question: list[Word]) -> Disagreement | None:
    """A value is read with its period: "2 tablets per hour" is not "2 tablets per day", nor "5 mg per kg" "5 mg"."""
    if not any(word.token.value for word in wanted):
        return None
    expected, given = _periods(wanted), _periods(said)
    others = [name for units, name in given.items() if units not in expected]
    if lacking := [name for units, name in expected.items() if units not in given]:
        if others:
            return Disagreement(f"is per {others[0]}, not per {lacking[0]}", others[:1])
        if not any(units in expected for units in _periods(question)):
            return Disagreement(f"does not say that it is per {lacking[0]}", [], is_certain=False)
    # A price may leave its "per month" unsaid, but an amount per kilogram is another amount.
    for units, name in given.items():
        if units not in expected and units not in _periods(question) and units[0].dimension not in ("time", "calendar"):
            return Disagreement(f"is per {name}", [name], is_certain=False)
    return None


def _periods(words: list[Word]) -> dict[tuple[Measure, ...], str]:
    """The units after "per" and its like, each with its name."""
    found, texts = {}, ["", "", *(word.token.folded for word in words)]
    for earlier, before, word in zip(texts, texts[1:], texts[2:], strict=False):
        # One word may qualify the unit, as in "per calendar year".
        follows_per = before in ("per", "a", "an", "each", "every") or (earlier == "per" and not units_named(before))
        name = _ADVERBS.get(word) or (word if follows_per else "")
        if name and (units := units_named(name)):
            found[units] = name
    return found


def in_range(wanted: list[Word], said: list[Word], asked: Asked) -> Disagreement | None:
    """The one wanted value, only as an end of a range or as one of two: "5 to 10 days", "14 or 30 days"."""
    values = [word for word in wanted if word.token.value]
    places = [place for place, word in enumerate(said) if len(values) == 1 and is_same(values[0], word, asked)]
    if not places:
        return None
    ends = set()
    for place in range(len(said) - 2):
        first, link, second = (word.token for word in said[place : place + 3])
        if link.folded in ("to", "or") and first.value and type(first.value) is type(second.value):
            ends |= {place, place + 2}
    if ends.issuperset(places):
        return Disagreement(f"gives “{said[places[0]].token.text}” only as one of two figures", [], is_certain=False)
    return None


def in_pairing(wanted: list[Word], said: list[Word], asked: Asked) -> Disagreement | None:
    """The same values on other things, as in "20 adults and 5 children" for "5 adults and 20 children"."""
    if sum(bool(word.token.value) for word in wanted) < 2:
        return None
    for step in (1, -1):
        expected, given = _values_by_neighbour(wanted, step), _values_by_neighbour(said, step)
        shared = [stem for stem in expected if stem in given]
        crossed = [stem for stem in shared if is_same(expected[stem], given[stem], asked) is False]
        if len(shared) > len(crossed):
            return None
        for stem in crossed:
            if any(is_same(expected[other], given[stem], asked) for other in crossed):
                text = given[stem].token.text
                return Disagreement(
                    f"has “{text}” where “{expected[stem].token.text}” belongs", [text], is_certain=False
                )
    return None


def _values_by_neighbour(words: list[Word], step: int) -> dict[str, Word]:
    """Each value under the content word after it, or before it. A word beside two values says nothing."""
    content_words = [word for word in words if word.is_content][::step]
    beside: dict[str, list[Word]] = {}
    for word, neighbour in pairwise(content_words):
        if word.token.value and not neighbour.token.value:
            beside.setdefault(neighbour.stem, []).append(word)
    return {stem: values[0] for stem, values in beside.items() if len(values) == 1}


def in_negation(wanted: list[Word], said: list[Word], shared: list[Word], asked: Asked) -> Disagreement | None:
    """A shared word that one text asserts and the other denies."""
    wanted_denies = any(word.is_negated for word in wanted)
    doubt = None
    for word in shared:
        occurrences = [other for other in said if is_same(word, other, asked)]
        if not occurrences or any(_agree(word, other, wanted_denies) for other in occurrences):
            continue
        text = occurrences[0].token.text
        if word.is_negated:
            is_denied_nowhere = not any(other.is_negated or other.reach == "before" for other in said)
            found = Disagreement(
                f"says “{text}” without the negation", [text], word.reach == "tight" and is_denied_nowhere
            )
        else:
            is_plain = all(other.reach == "tight" for other in occurrences) and not wanted_denies
            found = Disagreement(f"negates “{text}”", [text], is_plain)
        if found.is_certain:
            return found
        doubt = doubt or found
    return doubt


def _agree(wanted: Word, said: Word, wanted_denies: bool) -> bool:
    if wanted.is_negated:
        return said.reach != "none"
    if wanted.reach == "before":
        return True  # The subject of a denial. What is denied of it is compared instead.
    return said.reach == "none" or (said.reach == "before" and wanted_denies)
