"""The words that BM25 indexes and searches for, before stemming."""

import re
import unicodedata
from functools import cache

from workflow.text.folding import UNSPACED_RANGES, words

# Korean has spaces, but its particles attach to the word, so pairs serve it better than whole words.
_PAIRED = UNSPACED_RANGES + "\uac00-\ud7af"


@cache
def _runs() -> re.Pattern[str]:
    return re.compile(f"([{_PAIRED}]+)|([^{_PAIRED} ]+)")


def search_words(text: str) -> list[str]:
    """Whole words, and overlapping character pairs for scripts written without spaces."""
    whole = words(text)
    if text.isascii() or max(text) < "\u0e00":
        return whole
    found: list[str] = []
    for run, word in _runs().findall(" ".join(whole)):
        if word:
            found.append(word)
            continue
        found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        if len(run) > 1 and unicodedata.east_asian_width(run[0]) == "W":
            # One ideograph is often a word of its own, which no pair would match.
            found += [character for character in run if "\u3400" <= character <= "\u9fff"]
    return found
