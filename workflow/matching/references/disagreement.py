"""Exact disagreements between two texts: values, identifiers, opposites and negation. No model may outvote one."""

import re
from itertools import pairwise
from typing import NamedTuple

from workflow.matching.values.comparing import Asked, same_token
from workflow.matching.words import Word

_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:[\w.+-]{1,64}@\w[\w.-]{0,80}\w|\d+\.\d+\.\d+-(?:alpha|beta|rc|dev)|--[a-z][\w-]+|[A-Za-z][A-Za-z0-9]{0,60}(?:_[A-Za-z0-9]+)+|[A-Z]{1,3}\d+[A-Z]?\b"
    r"|(?:AB|[A-FO])[+-](?![\w+-]))"
)
_ASSIGNMENT = re.compile(r"(?<![\w.])([A-Za-z_][\w.]{0,60})`? ?(?:= ?|(?<=`) to `?)[\"']?([\w./-]*\w)")
_SIGN_IN_WORDS = re.compile(r"\b(AB|[ABO])[ -](positive|negative|pos|neg)\b")


def identifiers(text: str) -> set[str]:
    """The text's identifiers, folded."""
    text = _SIGN_IN_WORDS.sub(lambda match: match[1] + ("+" if match[2][0] == "p" else "-"), text.replace("−", "-"))
    return {name.casefold() for name in _IDENTIFIER.findall(text)}


def assignments(text: str) -> dict[str, set[str]]:
    """The values that the text gives each name, as in `verify=False`."""
    given: dict[str, set[str]] = {}
    for name, value in _ASSIGNMENT.findall(text):
        plain = value.removesuffix(".0") if value[0].isdigit() else value
        given.setdefault(name.casefold(), set()).add(plain.casefold())
    return given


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
