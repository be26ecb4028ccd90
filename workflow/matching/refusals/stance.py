"""Whether an answer declines, as people and models word that. A hedge that is followed by an answer is an answer."""

import re
from functools import cache, lru_cache
from typing import Literal

from workflow.matching.answer_text import without_marks
from workflow.text.folding import fold
from workflow.text.sentences import sentences

# "mixed" declines and then says more, which may or may not be an answer.
Stance = Literal["refuses", "answers", "mixed"]

# Every way of declining in ASCII has one of these, so most answers need no other pattern.
_ANY_CUE = re.compile(
    r"n't|\b(?:no|not|none|nothing|cannot|neither|unable|unsure|unaware|unknown|unanswerable|only|decline|lack|silent"
    r"|insufficient|outside|beyond|out of|pass|impossible|dunno|n/a"
    r"|nichts?|keine|pas|aucune|rien|non|niets?|geen|inte|ingen|nu|bilmiyorum|bilgim?|cevap)(?![a-z])"
)
_LONGEST = 4000
_SOFTENED_REFERRAL = re.compile(r"^(?:maybe|perhaps) (?=(?:you \w+ )?(?:ask|contact|check|try \w+ing))")
_FIGURE = re.compile(r"\d+")
# A telephone number or an address says where to ask, and answers nothing.
_WAY_TO_ASK = re.compile(r"\+?\d[\d ()-]{5,}\d|\S+[@/]\S+|\b(?:call|calling|dial|ring|extension|ext\.?) \d+")


def sounds_like_refusal(text: str) -> bool:
    """Whether the text declines and gives no answer."""
    return stance_of(text, "") == "refuses"


def stance_of(text: str, question: str) -> Stance:
    """Goes by wording alone."""
    plain = fold(text[:_LONGEST]).replace("’", "'").replace("*", "")
    if plain.isascii() and not _ANY_CUE.search(plain):
        return "answers"
    clauses = clauses_of(without_marks(text[:_LONGEST]))
    declining = [clause for clause in clauses if declines(clause)]
    if not declining:
        return "answers"
    others = []
    for clause in clauses:
        if clause in declining:
            continue
        if not is_aside(clause) or (_pattern("suggestion").search(clause) and _has_new_figure(clause, question)):
            others.append(clause)
    if not others:
        has_more = any(_has_new_figure(clause, question) and not _is_about_sources(clause) for clause in clauses)
        guesses = any(_pattern("guess after").search(clause) for clause in declining)
        return "mixed" if len(text) > _LONGEST or has_more or guesses else "refuses"
    for clause in others:
        comes_after = clauses.index(clause) > clauses.index(declining[0])
        if comes_after and (_has_new_figure(clause, question) or _pattern("guess").search(clause)):
            return "answers"
    return "answers" if len(others) > 2 * len(declining) else "mixed"


def _has_new_figure(clause: str, question: str) -> bool:
    figures = _FIGURE.findall(_WAY_TO_ASK.sub("", clause))
    return not set(_FIGURE.findall(question)).issuperset(figures)


def _is_about_sources(clause: str) -> bool:
    """As in "The handbook gives the rates for 2024", which says what is there and answers nothing."""
    return bool(_pattern("about sources").search(clause))


def clauses_of(text: str) -> list[str]:
    """The folded sentences, each cut where it turns: at "but", "so", a semicolon or a dash."""
    clauses = []
    for sentence in sentences(text):
        plain = fold(sentence).replace("’", "'").replace("*", "")
        clauses += [part.strip(" ,") for part in _pattern("turn").split(plain) if any(map(str.isalnum, part))]
    return clauses


@lru_cache(maxsize=4096)
def declines(clause: str) -> bool:
    """Whether a folded clause says that there is no answer to give."""
    has_cue = not clause.isascii() or _ANY_CUE.search(clause)
    return bool(has_cue and _pattern("declining").search(clause))


def is_aside(clause: str) -> bool:
    """Whether a folded clause is a courtesy, a referral, or a word about what the sources do cover."""
    if not _pattern("aside").search(clause):
        return False
    return not _pattern("guess").search(_SOFTENED_REFERRAL.sub("", clause))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    from workflow.matching.refusals.wordings import PATTERNS

    return re.compile("|".join(PATTERNS[name]))
