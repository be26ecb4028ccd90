"""An answer may have the right words and still say something else, through the words around them."""

import re
from functools import cache
from itertools import pairwise

from workflow.matching.references.disagreement import Disagreement, is_same
from workflow.matching.values.comparing import Asked, same_token
from workflow.matching.values.kinds import Clock, Quantity, Token
from workflow.matching.values.reading import read_tokens
from workflow.matching.values.units import units_named
from workflow.matching.words import Word, read_statement
from workflow.text.folding import fold

_TAKEN_BACK = (
    r"\bused to be\b.*\bnow\b|\b(?:many|some|most)(?: people)? (?:think|believe|assume|say)\b|\bmisconception\b"
    r"|\b(?:that|this|which)(?: is|'s) (?:incorrect|wrong|false|a myth|outdated|not (?:true|right|correct))\b"
    r"|\? no\b|\bwait,? (?:actually|no)\b|\bcorrection:"
    r"|\b(?:scratch|ignore|disregard|forget) that\b|\bthe following(?: \w+)? is (?:outdated|wrong|false|incorrect)\b"
)
_BOUNDS = {
    "above": ("more than", "greater than", "longer than", "over", "above", ">", "> =", "≥", "at least"),
    "below": ("less than", "fewer than", "under", "below", "<", "< =", "≤", "at most"),
}
_RATE_WORDS = ("per", "/", "a", "each", "every")
_COMPASS = frozenset("north south east west".split())


@cache
def _taken_back() -> re.Pattern[str]:
    return re.compile(_TAKEN_BACK)


def in_second_thoughts(wanted: str, answer: str) -> Disagreement | None:
    """Words that report another's view, or take something back."""
    found = _taken_back().search(fold(answer).replace("’", "'"))
    if found and not _taken_back().search(fold(wanted)):
        return Disagreement(f"also says “{found[0][:40]}”", [], is_certain=False)
    return None


def around_values(wanted: str, answer: str, question: str, asked: Asked) -> Disagreement | None:
    """A wanted amount that the answer gives only as a bound, an end of a range, or a rate of something else."""
    expected, said = read_tokens(wanted), read_tokens(answer)
    for position, token in enumerate(expected):
        if not isinstance(token.value, Quantity):
            continue
        found = [
            _difference(expected, position, said, place, question)
            for place, other in enumerate(said)
            if other.value and same_token(token, other, asked, is_reference=True)
        ]
        if found and all(found):
            return found[0]
    return None


def _difference(
    expected: list[Token], position: int, said: list[Token], place: int, question: str
) -> Disagreement | None:
    text = said[place].text
    wanted_bound, bound = _bound_before(expected, position), _bound_before(said, place)
    if wanted_bound and bound and wanted_bound != bound:
        return Disagreement(f"has “{text}” as a bound on the other side", [text])
    is_strict = _words_before(said, place, 1) == "than" and _words_before(said, place, 3).split()[0] not in (
        "no",
        "not",
    )
    if bound and is_strict and not wanted_bound and _is_a_limit(said[place]):
        return Disagreement(f"gives “{text}” only as a bound", [text], is_certain=False)
    wanted_rate, rate = _rate_after(expected, position), _rate_after(said, place)
    if wanted_rate and rate and set(units_named(wanted_rate)).isdisjoint(units_named(rate)):
        return Disagreement(f"gives “{text}” per {rate}, not per {wanted_rate}", [text])
    # A price may leave its "per month" unsaid, but a dose per kilogram is another dose.
    if bool(rate) != bool(wanted_rate) and "mass" in _dimensions(rate or wanted_rate):
        return Disagreement(f"differs on whether “{text}” is per {rate or wanted_rate}", [text], is_certain=False)
    if wanted_rate and not rate and (other := _per_what(said, place)):
        return Disagreement(f"gives “{text}” per {other}, not per {wanted_rate}", [text], is_certain=False)
    if sum(bool(token.value) for token in expected) == 1 and _is_one_of_two(said, place):
        return Disagreement(f"gives “{text}” only as one of two figures", [text], is_certain=False)
    counted = said[place + 1].folded if place + 1 < len(said) else ""
    if (rival := _counted_instead(said, question)) and rival is not said[place] and counted not in fold(question):
        return Disagreement(f"counts “{rival.text}”", [rival.text], is_certain=False)
    return None


def _words_before(tokens: list[Token], position: int, length: int) -> str:
    return " ".join(token.folded for token in tokens[max(0, position - length) : position])


def _bound_before(tokens: list[Token], position: int) -> str:
    if {"no", "not"} & set(_words_before(tokens, position, 3).split()):
        return ""
    before = (_words_before(tokens, position, 1), _words_before(tokens, position, 2))
    return next((side for side, phrases in _BOUNDS.items() if any(words in phrases for words in before)), "")


def _is_a_limit(token: Token) -> bool:
    """ "More than 2 million" rounds a count, where "more than 14 days" breaks a rule."""
    return isinstance(token.value, Quantity) and bool(token.value.units) and token.value.scale == 1


def _dimensions(word: str) -> set[str]:
    return {unit.dimension for unit in units_named(word)}


def _per_what(tokens: list[Token], position: int) -> str:
    """The "day" of "400 mg a day", "per day" or "in a day"."""
    following = [token.folded for token in tokens[position + 1 : position + 4]]
    following = following[1:] if following[:2] == ["in", "a"] else following
    return following[1] if len(following) > 1 and following[0] in _RATE_WORDS else ""


def _rate_after(tokens: list[Token], position: int) -> str:
    word = _per_what(tokens, position)
    return word if units_named(word) else ""


def _is_one_of_two(tokens: list[Token], position: int) -> bool:
    value = tokens[position].value
    if not isinstance(value, Quantity) or (not value.units and 1000 <= value.number <= 2100):
        return False  # A season such as 2017-18 states its year.
    for step in (1, -1):
        if not 0 <= position + 2 * step < len(tokens) or tokens[position + step].folded not in ("to", "or"):
            continue
        other = tokens[position + 2 * step].value
        is_change = step == -1 and _words_before(tokens, position - 2, 1) == "from"
        if isinstance(other, Quantity) and not is_change:
            return other.units == value.units or not (other.units and value.units)
    return False


def _counted_instead(tokens: list[Token], question: str) -> Token | None:
    """For "How many seats?", the figure that stands before "seats"."""
    asked = re.search(r"how many (\w+)", fold(question))
    for token, following in pairwise(tokens):
        if asked and token.value and following.folded == asked[1]:
            return token
    return None


def in_order(wanted: list[Word], said: list[Word], asked: Asked) -> Disagreement | None:
    """The same names or times the other way round: "from Paris to London" for "from London to Paris"."""
    names = [word for word in wanted if isinstance(word.token.value, Clock) or _is_name(word)]
    if len(names) != 2 or names[0].stem == names[1].stem:
        return None
    between = [word.stem for word in wanted[wanted.index(names[0]) + 1 : wanted.index(names[1])]]
    places = [next((place for place, other in enumerate(said) if is_same(word, other, asked)), -1) for word in names]
    if -1 in places or len(between) != 1 or between[0] in ("and", "or", "of", "in"):
        return None
    said_between = [word.stem for word in said[min(places) + 1 : max(places)]]
    is_passive = between[0] in said_between and said_between[-1:] == ["by"]
    is_reversed = places[0] > places[1]
    if (is_reversed and said_between == between) or (is_passive and not is_reversed):
        return Disagreement(f"has “{names[0].token.text}” and “{names[1].token.text}” the other way round", [], False)
    if between == ["to"] and said_between in (["and"], ["or"]) and names[0].stem.endswith("day"):
        return Disagreement("names the two ends, and not what lies between", [], is_certain=False)
    return None


def _is_name(word: Word) -> bool:
    return word.is_content and not word.token.value and word.token.text[0].isupper()


def in_longer_name(wanted: list[Word], said: list[Word]) -> Disagreement | None:
    """ "West Virginia" is not Virginia."""
    if not wanted or not _is_name(wanted[0]) or wanted[0].stem in _COMPASS:
        return None
    before = [said[place - 1] if place else None for place, word in enumerate(said) if word.stem == wanted[0].stem]
    if before and all(word and word.stem in _COMPASS and _is_name(word) for word in before) and before[0]:
        return Disagreement(f"says “{before[0].token.text} {wanted[0].token.text}”", [], is_certain=False)
    return None


_CLAUSE_END = re.compile(r"[.;!?,](?:\s|$)|\n|\s(?:and|but|while|whereas)\s")


def given_to_another(
    wanted: list[Word], answer: str, question: list[Word], asked: Asked, language: str
) -> Disagreement | None:
    """ "A small cake is $40 and a large one is $60" has $40, but not for the large cake."""
    values = [word for word in wanted if word.token.value]
    if len(values) != 1:
        return None
    subject = {word.stem for word in question if word.is_content}
    beside_it: set[str] = set()
    rivals: list[tuple[Word, set[str]]] = []
    for clause in _CLAUSE_END.split(answer):
        words = read_statement(clause, language)
        about = subject & {word.stem for word in words}
        alike = [word for word in words if word.stem not in subject and _is_alike(values[0], word)]
        if any(word.token.value and is_same(values[0], word, asked) is not False for word in words):
            beside_it |= about
        elif alike:
            rivals.append((alike[0], about))
    for rival, about in rivals:
        if beside_it and about - beside_it and len(about) >= len(beside_it):
            return Disagreement(f"gives “{rival.token.text}” for what was asked", [rival.token.text], is_certain=False)
    return None


def _is_alike(wanted: Word, other: Word) -> bool:
    first, second = wanted.token.value, other.token.value
    if isinstance(first, Quantity) and isinstance(second, Quantity):
        return not {unit.dimension for unit in first.units}.isdisjoint(unit.dimension for unit in second.units)
    return type(first) is type(second)
