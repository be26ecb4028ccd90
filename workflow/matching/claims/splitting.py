"""Splits a reference into points and an answer into claims. Each is an exact quotation of its text."""

import re
from functools import cache, lru_cache

from workflow.matching.answer_text import without_marks, without_thinking
from workflow.matching.choices import yes_or_no
from workflow.matching.refusals.stance import clauses_of, declines, is_aside, stance_of
from workflow.text.folding import fold
from workflow.text.sentences import sentences

_CODE_BLOCK = re.compile(r"```[^\n`]*\n(.*?)(?:```|\Z)", re.DOTALL)
_BULLET = re.compile(r"^(?:[-*•+>]|\d{1,2}[.)])\s+")
_LEADING_CITATION = re.compile(r"^(?:\[\d[\d, ]*\]\s*)+")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{0,500}\)")
_EMPHASIS = re.compile(r"\*+|`+|(?<!\w)_+|_+(?!\w)")
_MARKS = frozenset("[*`_")
_SPACE_BEFORE_A_STOP = re.compile(r" (?=[.,;](?: |$))")
# Struck-out text, and the heading of a table with the rule under it.
_NOT_SAID = re.compile(r"~~[^~\n]{1,500}~~|^[^\n|]{0,80}\|.{0,500}\n[ |:]*-{2,}[ |:-]*$", re.MULTILINE)
_LONGEST_HEADING = 4
_LONGEST_REMARK = 30
_COURTESIES = (
    r"^(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b[\w ]{0,20}\W*$",
    r"^(?:oh no|thanks|thank you|congratulations|you're welcome)\b",
    r"^(?:(?:i|we)(?:'m| am|'re| are)? )?(?:\w+ly |so |very )?(?:sorry|apologi[sz]e|apologies|glad|appreciate)\b",
    r"^(?:i|we|that|this|it|how|what)\b.*\b(?:frustrat|annoy|disappoint|stress|upset|inconvenien|worr|confus)",
    r"^(?:that's an? |what an? )?(?:good|great|excellent|fair) (?:question|news)\W*$",
    r"^(?:sure|of course|certainly|absolutely|no problem|no worries|ok|okay|alright|cheers|good luck)\W*$",
    r"\b(?:let (?:me|us) know|feel free to|don't hesitate|do not hesitate|anything else|(?:happy|glad|here) to help)",
    r"^(?:i )?hope\b|^enjoy\b|^have an? (?:good|great|nice)|^(?:best|kind) regards|^happy \w+ing\W*$|^let's\b",
    r"^(?:don't worry|no need to worry|not to worry|i (?:\w+ly )?understand|i'm afraid)\W*$",
    r"^here(?:'s| is| are)\b.*:$|^if you (?:have|need) (?:any|more|further)\b",
)
# A courtesy may lead into a claim, so each of these parts has to be one.
_PARTS = re.compile(r"[,;—–]|:(?!$)| - |\b(?:but|because|and (?=i\b|we\b|your?\b|it\b))")


@cache
def _courtesy() -> re.Pattern[str]:
    return re.compile("|".join(_COURTESIES))


@lru_cache(maxsize=16384)
def plain(sentence: str) -> str:
    """The sentence without Markdown and citation marks."""
    text = without_marks(sentence)
    if not _MARKS.isdisjoint(text):
        text = _EMPHASIS.sub("", _LINK.sub(r"\1", text))
    return _SPACE_BEFORE_A_STOP.sub("", " ".join(text.split()))


def pieces_of(text: str) -> list[str]:
    """The sentences, list items and blocks of code, in order."""
    pieces = []
    for position, part in enumerate(_CODE_BLOCK.split(text) if "```" in text else [text]):
        if position % 2:
            pieces.append(part.strip())
            continue
        for sentence in sentences(part):
            pieces.append(_BULLET.sub("", _LEADING_CITATION.sub("", sentence)))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def points_of(reference: str) -> list[str]:
    """What a reference says. It always has a point, even if that is a single word."""
    points = [piece for piece in pieces_of(reference) if not _says_nothing(piece)] or [reference.strip()]
    # An opening "No." means nothing without the sentence that it leads into.
    if len(points) > 1 and len(points[0].split()) <= 2 and (joined := " ".join(points[:2])) in reference:
        return [joined, *points[2:]]
    return points


def claims_of(answer: str, question: str) -> list[str]:
    """What an answer asserts. A refusal asserts nothing."""
    text = without_thinking(answer)
    text = _NOT_SAID.sub("\n", text) if "~~" in text or "|" in text else text
    if stance_of(text, question) == "refuses":
        return []
    claims = []
    for piece in pieces_of(text):
        if not (_says_nothing(piece) or _only_declines(piece)):
            claims.append(piece)
    return claims


def is_bare(claim: str) -> bool:
    """Whether it says nothing that a passage could support, as "Yes!" and "Run this:" do."""
    text = plain(claim)
    is_lead_in = text.endswith(":") and len(text.split()) <= 5 and not any(map(str.isdigit, text))
    return is_lead_in or yes_or_no(text) in ((True, ""), (False, ""))


def _says_nothing(piece: str) -> bool:
    folded = fold(plain(piece)).replace("’", "'")
    if not any(map(str.isalnum, folded)):
        return True
    if folded.startswith(("source:", "sources:", "references:", "citations:")):
        return True
    if len(folded.split()) > _LONGEST_REMARK or "@" in folded or any(map(str.isdigit, folded)):
        return False
    is_heading = piece.startswith("#") and len(folded.lstrip("# ").split()) <= _LONGEST_HEADING
    if is_heading or folded.endswith("?"):
        return True
    return all(_courtesy().search(part.strip()) for part in _PARTS.split(folded) if any(map(str.isalpha, part)))


def _only_declines(piece: str) -> bool:
    if stance_of(piece, "") == "answers":
        return False
    return all(declines(clause) or is_aside(clause) for clause in clauses_of(piece))
