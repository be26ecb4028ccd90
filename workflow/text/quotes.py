"""Whether passages hold a quote, wherever they were cut, and where a text has it word for word."""

import re
import unicodedata
from collections.abc import Sequence

from workflow.text.folding import CharacterMap, is_unspaced, is_word_character, words

# A bot's chunks may be raw Markdown or HTML, where ours are the text alone.
_MARKUP = re.compile(r"\]\([^()\s]*\)|</?[a-zA-Z][^<>]*>|&#?\w+;")
_QUOTATION_MARKS = frozenset("\"'`´‘’‚‛“”„‟«»‹›「」『』")
# Fewer letters than this at the edge of a passage may be there by chance.
_LEAST_PIECE = 3


def _as_compared(character: str) -> str:
    is_ignored = character.isspace() or character in _QUOTATION_MARKS or unicodedata.category(character) == "Cf"
    return "" if is_ignored else unicodedata.normalize("NFKD", character)


_AS_COMPARED = CharacterMap(_as_compared)


def letters_of(text: str) -> str:
    """Its letters and digits alone, so that neither markup nor spacing keeps a quote from being found."""
    return "".join(words(_MARKUP.sub(" ", text)))


def completing(quote: str, passages: Sequence[str]) -> int | None:
    """The position of the passage with which all of the quote has been read. None if part of it never is."""
    wanted = letters_of(quote)
    spans: list[tuple[int, int]] = []
    for position, passage in enumerate(passages if wanted else ()):
        spans += _spans_in(wanted, letters_of(passage))
        reached = 0
        for start, end in sorted(spans):
            if start <= reached:
                reached = max(reached, end)
        if reached == len(wanted):
            return position
    return None


def _spans_in(quote: str, passage: str) -> list[tuple[int, int]]:
    """The parts of the quote that the passage has: all of it, its start, its end, or its middle."""
    if quote in passage:
        return [(0, len(quote))]
    if len(passage) < _LEAST_PIECE:
        return []
    if (start := quote.find(passage)) >= 0:
        return [(start, start + len(passage))]
    cuts = range(1, len(quote))
    spans = [(0, cut) for cut in cuts if quote[cut - 1] == passage[-1] and passage.endswith(quote[:cut])]
    return spans + [(cut, len(quote)) for cut in cuts if quote[cut] == passage[0] and passage.startswith(quote[cut:])]


def find_verbatim(quote: str, text: str) -> tuple[int, int] | None:
    """Where the text has the quote, but for spacing and quotation marks. It may not begin or end inside a word."""
    wanted = quote.translate(_AS_COMPARED)
    compared = text.translate(_AS_COMPARED)
    found = compared.find(wanted) if wanted else -1
    if found < 0:
        return None
    origins = [position for position, character in enumerate(text) for _ in _AS_COMPARED[ord(character)]]
    while found >= 0:
        start, end = origins[found], origins[found + len(wanted) - 1] + 1
        if not (_is_inside_a_word(text, start) or _is_inside_a_word(text, end)):
            return start, end
        found = compared.find(wanted, found + 1)
    return None


def _is_inside_a_word(text: str, position: int) -> bool:
    pair = text[position - 1 : position + 1] if position else ""
    return len(pair) == 2 and all(is_word_character(character) and not is_unspaced(character) for character in pair)
