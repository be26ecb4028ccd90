"""Bytes to text, whichever way an editor or a spreadsheet saved them."""

from collections.abc import Iterator

from workflow.validation.errors import refuse

_SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: CSV UTF-8)."


class Utf8(bytes):
    """A file of our own, whose encoding needs no guess. The page can start without the library."""


def decode(name: str, data: bytes, warnings: list[str] | None = None) -> str:
    """The text, with `\\n` line ends and no byte order mark. A guess that may be wrong is added to `warnings`."""
    encoding = "utf-8" if isinstance(data, Utf8) else _encoding_of(data)
    try:
        text = data.decode(encoding).rstrip("\x00\x1a")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refuse(name, f"the text is damaged, or it is no text. {_SAVE_AS_UTF8}", line) from None
    if "\x00" in text:
        line = text.count("\n", 0, text.index("\x00")) + 1
        raise refuse(name, f"it has a NUL character, so it is not plain text. {_SAVE_AS_UTF8}", line)
    if warnings is not None and not encoding.lower().startswith(("utf", "ascii")):
        warnings.append(f"{name}: it was read as {encoding}, which is a guess. Letters may be wrong. {_SAVE_AS_UTF8}")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "")


def _encoding_of(data: bytes) -> str:
    from chardet import EncodingEra, detect

    # All of it is looked at, or a late accent would be missed.
    found = detect(data, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(data) or 1)
    return found["encoding"] or "utf-8"


def lines_of(text: str) -> Iterator[str]:
    """Each line with its line end, without a second copy of the whole text."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end
