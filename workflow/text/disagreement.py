"""Exact disagreements between two texts: values, identifiers, opposites and negation. No model may outvote one."""

from typing import NamedTuple

from workflow.text.identifiers import assignments
from workflow.text.statement import Word
from workflow.text.values.comparing import Asked, same_token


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
        if name in given and values.isdisjoint(given[name]):
            other = min(given[name])
            return Disagreement(f"gives {name} as “{other}”, not “{min(values)}”", [other])
    return None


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
