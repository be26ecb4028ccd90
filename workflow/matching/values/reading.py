"""Text as tokens, with each value read whole."""

import re
from functools import lru_cache

from workflow.matching.values.dates import clock_at, day_at
from workflow.matching.values.kinds import Found, Lexeme, Quantity, Token, Version, word_at
from workflow.matching.values.numbers import quantity_at
from workflow.matching.values.units import currency_before, may_begin_a_unit
from workflow.matching.values.vocabulary import OPENING_WORDS
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.tokens import pieces_of, tokens_of_piece

_DOTTED = re.compile(r"v?(\d+(?:\.\d+)+)|v(\d+)")
_GROUPED_BY_DOTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
# After one of these, 3.10 is a version and not a decimal.
VERSIONED = frozenset(
    "version versions release v ver python node java php ruby go rust perl ios macos android ubuntu debian tls http "
    "postgres postgresql mysql django kubernetes section chapter clause article figure".split()
)


@lru_cache(maxsize=4096)
def read_tokens(text: str) -> list[Token]:
    """The tokens, in order. A hyphen between two values reads as "to"."""
    lexemes = [lexeme for piece in pieces_of(text) for lexeme in _lexemes_of(piece)]
    tokens: list[Token] = []
    position = 0
    while position < len(lexemes):
        lexeme = lexemes[position]
        token = _as_a_word(lexeme.text)
        found = None if token else _value_at(lexemes, position)
        if found is None:
            tokens.append(token or Token(lexeme.text, lexeme.folded))
            position += 1
            continue
        value, end = found
        if len(tokens) > 1 and tokens[-1].folded == "-" and tokens[-2].value:
            tokens[-1] = Token("-", "to")
        parts = lexemes[position:end]
        written = "".join([part.text if part.is_glued else " " + part.text for part in parts]).strip()
        words = tuple([part.folded for part in parts])
        tokens.append(Token(written, " ".join(words), value, words))
        position = end
    return tokens


@lru_cache(maxsize=50_000)
def _lexemes_of(piece: str) -> list[Lexeme]:
    """Texts repeat their words, so most pieces are met before."""
    return [Lexeme(written, written.casefold(), number > 0) for number, written in enumerate(tokens_of_piece(piece))]


@lru_cache(maxsize=50_000)
def _as_a_word(written: str) -> Token | None:
    """None if a value could begin with it."""
    word = written.casefold()
    may_begin = word[-1].isdigit() or word in OPENING_WORDS or (len(word) <= 3 and may_begin_a_unit(word))
    return None if may_begin else Token(written, word)


def _value_at(lexemes: list[Lexeme], position: int) -> Found:
    word = lexemes[position].folded
    if word[-1].isdigit() or word in OPENING_WORDS:
        return (
            day_at(lexemes, position)
            or clock_at(lexemes, position)
            or _version_at(lexemes, position)
            or quantity_at(lexemes, position)
        )
    if len(word) <= 3 and currency_before(lexemes, position)[0]:
        return quantity_at(lexemes, position)
    return None


def _version_at(lexemes: list[Lexeme], position: int) -> Found:
    word = lexemes[position].folded
    match = _DOTTED.fullmatch(word)
    if not match or _GROUPED_BY_DOTS.fullmatch(word):
        return None
    if word[0] != "v" and word.count(".") == 1 and not _follows_a_product(lexemes, position):
        return None
    return Version(tuple((match[1] or match[2]).split("."))), position + 1


def _follows_a_product(lexemes: list[Lexeme], position: int) -> bool:
    found = quantity_at(lexemes, position)
    if found and isinstance(found[0], Quantity) and (found[0].units or found[0].scale > 1):
        return False
    name = position - 1
    while word_at(lexemes, name) in (">", "=", "<", "~", "/"):
        name -= 1
    if word_at(lexemes, name) in VERSIONED:
        return True
    # A capital at the start of a sentence names nothing.
    is_inside_sentence = word_at(lexemes, name - 1).isalpha()
    is_name = name > 0 and lexemes[name].text[0].isupper() and lexemes[name].folded not in FUNCTION_WORDS["english"]
    return is_name and is_inside_sentence
