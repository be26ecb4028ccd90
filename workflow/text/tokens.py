"""Text as plain tokens: a number by its value, a whole word, a symbol, or one character of a script without spaces.

A term of words is present when its tokens appear in a row, which gives word edges for free. `finding.py` adds values.
"""

import re
import unicodedata
from functools import lru_cache

from workflow.text.folding import CharacterMap, is_unspaced, is_word_character

_LETTER = r"[^\x00-@\[-`{-\x7f]"
_LETTER_OR_DIGIT = r"[^\x00-/:-@\[-^`{-\x7f]"
_TOKEN = re.compile(
    # A word keeps "n't", "++" and version digits, so that `can` is not in "can't", nor `C` in "C++".
    rf"{_LETTER}{_LETTER_OR_DIGIT}*(?:(?<=[nN])'[tT]\b|\+\+|#(?!\w)|(?<=\d)(?:\.\d+)+)?"
    # A hyphen is a sign unless it joins two things, as in "3-5" and "A-18".
    r"|(?:(?<![\w%)\]-])-)?(?:\d+(?:[.,:]\d+)*|(?<![\w.)\]])\.\d+)"
    r"|\S"
)
_EMPHASIS = re.compile(r"(?<!\d)\*+|\*+(?!\d)|`+|~~|(?<![^\W_])_+|_+(?![^\W_])")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u202f\u2009'’](?=\d{3}(?!\d))|(?<=\d) (?=0\d\d(?!\d))")
_RAISED_OR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰⁴-⁹])")
_RANGE_AFTER_UNIT = re.compile(r"(?<=\d[^\s\d\x00-\x7f])[-–](?=\d)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d+)?")
_DOT_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3}){2,}(?:,\d+)?|\.\d{3},\d+)")
_DECIMAL = re.compile(r"(\d*)(?:[.,](\d+))?")
_TIME = re.compile(r"0?(\d\d?:\d\d)(?::00)?")
_PLAIN = dict.fromkeys("‘’‚‛′ʼ", "'") | dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("−‐‑‒–", "-")
_PLAIN["⁄"] = "/"
_REMEMBERED_PIECES, _LONGEST_REMEMBERED = 50_000, 40
_NUMBER_START = frozenset("-.0123456789")


def _spell(character: str) -> str:
    if character.isascii() or character in _PLAIN:
        return _PLAIN.get(character, character)
    if character.isdecimal():
        return str(int(character))
    if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    return character if is_word_character(character) and not is_unspaced(character) else f" {character} "


_SPELLING = CharacterMap(_spell)


def plain_number(written: str) -> str | None:
    """The one spelling of a number, whichever marks group its digits or start its decimals. None if it is none."""
    if written.isdigit() and written.isascii():
        return written.lstrip("0") or "0"
    digits = written.removeprefix("-")
    if _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _DOT_GROUPED.fullmatch(digits):
        digits = digits.replace(".", "")
    if not (parts := _DECIMAL.fullmatch(digits)):
        return None
    value = f"{parts[1].lstrip('0') or '0'}.{(parts[2] or '').rstrip('0')}".removesuffix(".")
    return "-" + value if written[0] == "-" and value != "0" else value


def _by_value(token: str) -> str:
    if token[0] not in _NUMBER_START or len(token) == 1:
        return token.casefold()
    if time := _TIME.fullmatch(token):
        return time[1]
    return plain_number(token) or token


def tokens_of_piece(piece: str) -> list[str]:
    """The tokens of a run of text between spaces, in their own case."""
    text = _EMPHASIS.sub("", piece)
    if not text.isascii():
        text = _RANGE_AFTER_UNIT.sub(" - ", _RAISED_OR_FRACTION.sub(" ", text))
        text = unicodedata.normalize("NFKC", text).translate(_SPELLING)
    found = []
    for token in _TOKEN.findall(text):
        if "," in token[1:] and plain_number(token) is None:  # A list without spaces: 1,2,3.
            found += token.replace(",", " , ").split()
        else:
            found.append(token)
    return found


def pieces_of(text: str) -> list[str]:
    """The runs of text between spaces. The spaces inside a number such as 1 000 part nothing."""
    if " 0" in text or "'" in text or not text.isascii():
        text = _SPACED_THOUSANDS.sub("", text)
    return text.split()


class _Pieces(dict[str, str]):
    """The tokens of each run of text between spaces. Answers repeat their words, so most are met before."""

    def __missing__(self, piece: str) -> str:
        if piece.isdigit() and piece.isascii():
            return f"{piece.lstrip('0') or '0'} "
        spelled = "".join(_by_value(token) + " " for token in tokens_of_piece(piece))
        if len(self) >= _REMEMBERED_PIECES:
            self.clear()
        if len(piece) <= _LONGEST_REMEMBERED:
            self[piece] = spelled
        return spelled


_spell_piece = _Pieces().__getitem__


def searchable(text: str) -> str:
    """The form in which `searchable(term) in searchable(answer)` is the test for a term."""
    return " " + "".join(map(_spell_piece, pieces_of(text)))


def tokens(text: str) -> list[str]:
    """The text's plain tokens."""
    return searchable(text).split()


# Suites repeat their terms far more often than their answers.
searchable_term = lru_cache(maxsize=8192)(searchable)


def is_number(token: str) -> bool:
    """Whether a plain token is a number."""
    return token[0] in _NUMBER_START and token[-1].isdigit()


def wording(text: str) -> tuple[str, ...]:
    """The words and numbers alone, for telling whether two short texts say the same."""
    return tuple(token for token in tokens(text) if is_word_character(token[-1]) or len(token) > 1)


def _outline_of(character: str) -> str:
    spelled = _SPELLING[ord(character)]
    is_token_of_its_own = len(spelled) == 3
    return "\x00" if is_token_of_its_own else spelled or " "


def locate(text: str, terms: list[str]) -> list[tuple[int, int]]:
    """Where the terms stand in the text as it was written, in order and without overlaps, for marking them."""
    # One character for each, so that positions carry over.
    outline = "".join(map(_outline_of, text))
    placed = []
    for piece in _TOKEN.finditer(outline):
        placed += [(token, *piece.span()) for token in tokens(text[piece.start() : piece.end()])]
    written = [token for token, _, _ in placed]
    spans = []
    for wanted in filter(None, map(tokens, terms)):
        for start, token in enumerate(written):
            if token == wanted[0] and written[start : start + len(wanted)] == wanted:
                spans.append((placed[start][1], placed[start + len(wanted) - 1][2]))
    spans.sort()
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
