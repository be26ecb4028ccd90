"""Bytes to text, whichever way an editor or a spreadsheet saved them."""

import codecs
import re
from collections.abc import Iterator

from workflow.validation.errors import refuse

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UTF8_LETTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\x88][\x80-\xbf]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]{5,}")
_SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: CSV UTF-8)."


def decode(name: str, data: bytes) -> str:
    """The text, with `\\n` line ends and no byte order mark."""
    encoding = _marked_encoding(data) or _unmarked_utf16(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if encoding or _UTF8_LETTER.search(data) or _HIGH_RUN.search(data):
            raise refuse(name, f"the text is damaged, or its encoding is unclear. {_SAVE_AS_UTF8}", line) from None
        try:
            text = data.decode("cp1252")
        except UnicodeDecodeError:
            raise refuse(name, f"the text is neither Unicode nor Windows-1252. {_SAVE_AS_UTF8}", line) from None
    text = text.rstrip("\x00\x1a")
    if "\x00" in text:
        line = text.count("\n", 0, text.index("\x00")) + 1
        raise refuse(name, f"it has a NUL character, so it is not plain text. {_SAVE_AS_UTF8}", line)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "")


def _marked_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    return None


def _unmarked_utf16(data: bytes) -> str | None:
    start = data[:400]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) < max(2, len(start) / 8):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def lines_of(text: str) -> Iterator[str]:
    """Each line with its line end, without a second copy of the whole text."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end
