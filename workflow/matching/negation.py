"""Which words a negation reaches: those after it in its clause."""

from collections.abc import Sequence
from typing import Literal

# "tight" is right after the negation, as in "is not free". "before" is earlier in a clause that is then negated.
Reach = Literal["none", "tight", "loose", "before"]

NEGATIONS = frozenset(
    "no not never cannot without neither nor none nothing nobody non nicht kein keine keinen nie ohne pas jamais sans "
    "nunca sin não sem senza niet geen zonder inte ingen aldrig nu fără не нет без δεν χωρίσ "
    "لا ليس unable".split()
)
# Negations of two words, by their second.
_SECOND_WORDS = {"than": ("rather",), "of": ("instead",), "from": ("far",), "是": ("不",)}
_MAY_NEGATE = NEGATIONS | _SECOND_WORDS.keys()
_CLAUSE_ENDS = frozenset(
    [
        *".,;:!?()—…。，；！？、",
        *"but however although though because so while whereas unless except instead yet and which".split(),
        *"aber sondern mais pero sino mas ma maar но".split(),
    ]
)
# What follows one of these is a limit or a condition, and is not itself denied.
_SCOPE_ENDS = frozenset("after before until than beyond over under exceed exceeds past within when once".split())
_NOT_A_NEGATION = frozenset("only just doubt matter problem worries worry wonder least".split())
# A negation passes through these: "is not currently a member".
_TRANSPARENT = frozenset(
    "a an the be been being any longer currently really actually always in on at for to of is are it "
    "offer give provide issue eligible entitled".split()
)
_OPEN_QUESTION = frozenset(("whether", "if"))
_SUBJECT_ENDS = frozenset("is are was were does do did has have will can".split())


def is_negation(words: Sequence[str], position: int) -> bool:
    """Whether the word here denies what follows. "No," and "not only" do not."""
    word = words[position]
    if word in _SECOND_WORDS:
        return position > 0 and words[position - 1] in _SECOND_WORDS[word]
    if word not in NEGATIONS and not word.endswith("n't"):
        return False
    following = words[position + 1] if position + 1 < len(words) else "."
    if word in ("no", "non", "нет") and following in _CLAUSE_ENDS:
        return False
    return following not in _NOT_A_NEGATION and not (position and words[position - 1] == "or" and word == "not")


def reaches(words: Sequence[str]) -> list[Reach]:
    """For each folded word, how a negation bears on it."""
    if _MAY_NEGATE.isdisjoint(words) and "n't" not in " ".join(words):
        return ["none"] * len(words)
    found: list[Reach] = []
    reach: Reach = "none"
    clause_start = 0
    for position, word in enumerate(words):
        if word in _CLAUSE_ENDS:
            reach, clause_start = "none", position + 1
        elif word in _SCOPE_ENDS:
            reach = "none"
        if is_negation(words, position):
            if word.endswith("n't") or word == "cannot" or (position and words[position - 1] in _SUBJECT_ENDS):
                for earlier in range(max(clause_start, position - 12), position):
                    found[earlier] = "before" if found[earlier] == "none" else found[earlier]
            found.append("none")
            # Two negations cancel, as in "is not without risk".
            reach = "none" if reach == "tight" else "tight"
            continue
        found.append(reach)
        if reach == "tight" and word not in _TRANSPARENT and word != "-":
            reach = "none" if _is_prefix(words, position) else "loose"
    return found


def _is_prefix(words: Sequence[str], position: int) -> bool:
    """Whether the word follows "non", which reaches no further."""
    return "non" in words[max(0, position - 2) : position] and words[position - 1] == "-"


def is_left_open(words: Sequence[str], reach: Sequence[Reach], position: int) -> bool:
    """Whether the word is in a clause such as "I don't know whether it is free"."""
    for earlier in range(position - 1, max(-1, position - 15), -1):
        if reach[earlier] not in ("tight", "loose"):
            return False
        if words[earlier] in _OPEN_QUESTION:
            return True
    return False
