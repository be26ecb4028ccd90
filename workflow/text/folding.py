"""Folded text, words and values, as the workflow's specification defines them."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

STOP_WORDS = frozenset(
    "a an and are as at be by do does for from how i in is it me my of on or the to what when where which who with "
    "you your".split()
)

# Han, kana, Bopomofo, Yi, Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, Balinese, Javanese and Buginese.
UNSPACED_RANGES = (
    "\u0e00-\u109f\u1780-\u17ff\u1950-\u1aaf\u1b00-\u1b7f\u2e80-\u2fdf\u3005-\u3007\u3021-\u3029\u3040-\u312f"
    "\u31a0-\u31ff\u3400-\u9fff\ua000-\ua4cf\ua980-\ua9ff\uaa60-\uaadf\uf900-\ufaff\U00020000-\U000323af"
)
_UNSPACED_BOUNDS: list[tuple[str, str]] = re.findall("(.)-(.)", UNSPACED_RANGES)
_PLAIN_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)")


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that classifies each character when it is first met."""

    def __init__(self, replacement: Callable[[str], str]) -> None:
        super().__init__()
        self._replacement = replacement

    def __missing__(self, code: int) -> str:
        self[code] = self._replacement(chr(code))
        return self[code]


def is_word_character(character: str) -> bool:
    """Whether it is a letter, a digit or a combining mark."""
    return unicodedata.category(character)[0] in "LNM"


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script written without spaces between words."""
    return not character.isascii() and any(low <= character <= high for low, high in _UNSPACED_BOUNDS)


_WORDS_ONLY = CharacterMap(lambda character: character if is_word_character(character) else " ")
# The same, with folding, as a table of bytes, which is several times as quick.
_ASCII_WORDS_ONLY = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()


def fold(text: str) -> str:
    """The text without differences of case or Unicode form."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    """The folded runs of letters, digits and combining marks."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS_ONLY).decode().split()
    return fold(text).translate(_WORDS_ONLY).split()


def collapse(text: str) -> str:
    """The folded text, with single spaces."""
    return " ".join(fold(text).split())


def plain_decimal(text: str) -> Decimal | None:
    """The number, if the text is only digits with an optional sign and decimal point."""
    folded = collapse(text)
    return Decimal(folded) if _PLAIN_DECIMAL.fullmatch(folded) else None


def value_key(value: str) -> Decimal | str:
    """Two values are equal exactly when their keys are: 2.5 equals 2.50, and case and spacing do not count."""
    number = plain_decimal(value)
    return collapse(value) if number is None else number


def tidy_decimal(value: Decimal) -> Decimal:
    """One spelling for each value, so that 2.50 and 2.5 give the same digest."""
    if not value:
        return Decimal(0)
    digits = f"{value:f}"
    if "." in digits:
        digits = digits.rstrip("0").removesuffix(".")
    return Decimal(digits)
