"""Finds the lines of a reply, however a chat wrote them: in fences or an array, among talk, or with curly quotes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_OPENING = re.compile(r"""\{\s*["“”']\w+["“”']\s*:""")
_NEXT_LINE = re.compile(r"""\{\s*["“”'](?:case|item)["“”']""")
_LONGEST_OBJECT, _LONGEST_MENDED = 100_000, 10_000
# What copying from a chat does to JSON, or a careless model does, and how each is put right.
_REPAIRS = (
    (re.compile("\N{NO-BREAK SPACE}"), " "),
    (re.compile(r"\\([_\[\]*])"), r"\1"),
    (re.compile(r"""([{\[,:]\s*)[“”']"""), r'\1"'),
    (re.compile(r"""[“”'](?=\s*(?:[:}\]]|,\s*["}\]]))"""), '"'),
    (re.compile(r",\s*([}\]])"), r"\1"),
    (re.compile(r"(?<=: )(True|False)\b"), lambda found: found[1].lower()),
)
_FREE_TEXT = re.compile(
    r',\s*"(?:missing|unsupported|reason)"\s*:\s*(?:\[[^\]]*\]|".*?"(?=\s*(?:,\s*"\w+"\s*:|\})))', re.DOTALL
)
_REASON = re.compile(r'"reason"\s*:\s*"(.*?)"\s*(?:,\s*"\w+"\s*:|\})', re.DOTALL)
# Of a repeated key the first counts, since a later one may come from a quotation whose marks were not escaped.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=lambda pairs: dict(reversed(pairs)))


def objects_in(text: str, key: str = "case") -> Iterator[dict[str, Any]]:
    """Each object that has this key, in order. What is inside one is its own, and is not looked into."""
    position = 0
    while opening := _OPENING.search(text, position):
        start = opening.start()
        found, length = _decoded(text[start : start + _LONGEST_OBJECT])
        if not found:
            following = _NEXT_LINE.search(text, opening.end(), start + _LONGEST_MENDED)
            found = _mended(text[start : following.start() if following else start + _LONGEST_MENDED])
        position = opening.end()
        if isinstance(found.get(key), str):
            position = max(position, start + length)
            yield found


def _decoded(text: str) -> tuple[dict[str, Any], int]:
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text)
    return {}, 0


def _mended(text: str) -> dict[str, Any]:
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    if found := _decoded(text)[0]:
        return found
    # Quotation marks inside a reason need not cost the scores.
    reason, scores = _REASON.search(text), _decoded(_FREE_TEXT.sub("", text))[0]
    return scores and scores | {"reason": reason[1] if reason else ""}
