"""Splits prose into sentences, each an exact quotation of the text."""

import re

_BOUNDARY = re.compile(r"""(?<![.!?…؟।])[.!?…؟।]++["'”’)\]]*+(?=\s)|[。！？]+[”’」』）]*|\n""")
_LAST_WORD = re.compile(r"[\w.]*$")
_ABBREVIATIONS = frozenset(
    "approx apr aug ca capt cf co col corp dec dept dr feb fig ft gen gov inc jan jr lt ltd mr mrs ms mt nov oct prof "
    "rev sen sep sept sr st vol vs bzw ggf nr sra".split()
)


def sentences(text: str) -> list[str]:
    """The sentences in order. The dot of an abbreviation, an initial or a list number ends none."""
    found, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        if not _continues(text, start, boundary):
            found.append(text[start : boundary.end()].strip())
            start = boundary.end()
    found.append(text[start:].strip())
    return [sentence for sentence in found if sentence]


def _continues(text: str, start: int, boundary: re.Match[str]) -> bool:
    following = text[boundary.end() : boundary.end() + 8].lstrip()[:1]
    if boundary[0] == "\n":
        return following.islower()
    if boundary[0] != ".":
        return False
    match = _LAST_WORD.search(text[max(start, boundary.start() - 12) : boundary.start()])
    word = match[0] if match else ""
    last_part = word.rpartition(".")[2]
    is_initial = len(last_part) == 1 and last_part.isalpha() and ("." in word or word.isupper() or following.isdigit())
    is_list_number = word.isdigit() and boundary.start() - start < 6 and text[start : boundary.start()].strip() == word
    is_abbreviation = word.lower() in _ABBREVIATIONS or (word == "No" and following.isdigit())
    return is_initial or is_list_number or is_abbreviation
