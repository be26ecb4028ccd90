"""Which words a negation reaches: those after it in its clause."""

import re
from collections.abc import Sequence
from typing import Literal

from workflow.text.folding import fold

# "tight" is right after the negation, as in "is not free". "before" is earlier in a clause that is then negated.
Reach = Literal["none", "tight", "loose", "before"]

NEGATIONS = frozenset(
    "no not never cannot without neither nor none nothing nobody non nicht kein keine keinen nie ohne pas jamais sans "
    "nunca sin não sem senza niet geen zonder inte ingen aldrig nu fără не нет без δεν χωρίσ "
    "لا ليس unable".split()
)
# Negations of two words, by their second.
_SECOND_WORDS = {"than": ("rather",), "of": ("instead",), "from": ("far",)}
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
# In languages whose clauses we cannot find, these count where they stand beside the words: before them, or after.
_BEFORE_ABROAD = (
    r"(?:[不没沒][^\W\d]{0,2}|[无無非未别別안]|ไม่\w{0,4}"
    r"|\b(?:không|chưa|chẳng|tidak|bukan|ne|ikke|ei|nem|לא)\b(?: \w+)?)"
)
_AFTER_ABROAD = r"(?:\w{0,6}(?:ません|ない|なく|不可|않|없|아닙|아니)|\w* ?(?:değil|yok|नहीं))"
_NUMERALS = "零〇一二两兩三四五六七八九十百千万萬亿"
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


def has_negation_in_clause(words: Sequence[str], position: int) -> bool:
    """Before the word or after it, as in "PayPal isn't supported"."""
    for step in (1, -1):
        for place in range(position + step, min(len(words), max(-1, position + 15 * step)), step):
            if words[place] in _CLAUSE_ENDS:
                break
            if is_negation(words, place):
                return True
    return False


def is_left_open(words: Sequence[str], reach: Sequence[Reach], position: int) -> bool:
    """Whether the word is in a clause such as "I don't know whether it is free"."""
    for earlier in range(position - 1, max(-1, position - 15), -1):
        if reach[earlier] not in ("tight", "loose"):
            return False
        if words[earlier] in _OPEN_QUESTION:
            return True
    return False


def is_beside_negation_abroad(words: str, text: str) -> bool:
    """Whether the text has the words only with such a negation, or with a numeral that runs into theirs."""
    wanted, folded = fold(words).strip(" .。"), fold(text)
    verdicts = []
    for found in re.finditer(re.escape(wanted), folded) if wanted else ():
        before, after = folded[max(0, found.start() - 30) : found.start()], folded[found.end() : found.end() + 30]
        runs_on = any(
            set(pair).issubset(_NUMERALS) and len(pair) == 2
            for pair in (before[-1:] + wanted[0], wanted[-1] + after[:1])
        )
        verdicts.append(runs_on or re.search(rf"{_BEFORE_ABROAD} ?$", before) or re.match(_AFTER_ABROAD, after))
    return bool(verdicts) and all(verdicts)
