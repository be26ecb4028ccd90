"""Finds the object in a judge's reply, without mistaking a quotation of the answer for it."""

import re
from collections.abc import Iterator
from typing import Any

from workflow.formats.json_rows import parse_json
from workflow.models.client import UnusableReply
from workflow.text.fences import unfenced
from workflow.validation.errors import InputError

_ATTRIBUTED = re.compile(r"\b(answer|response|it) (says|said|contains|includes|reads|writes|quotes)\W*$", re.IGNORECASE)


def object_in(reply: str, material: dict[str, Any], *, has_images: bool) -> dict[str, Any]:
    """The reply's one JSON object, which may have words around it. Raises `UnusableReply` for anything else."""
    text = unfenced(reply)
    start, end = text.find("{"), text.rfind("}") + 1
    try:
        parsed = parse_json("", text[start:end]) if 0 <= start < end else None
    except InputError:
        parsed = None
    if not isinstance(parsed, dict):
        raise UnusableReply("the reply is not the JSON object that was asked for")
    if text[start:end] == text.strip():
        return parsed
    # What an image says cannot be searched, so an object among other words might come from there.
    if has_images or _ATTRIBUTED.search(text[:start]) or _occurs_in(material, parsed, text[start:end]):
        raise UnusableReply("the object in the reply may be a quotation from the answer")
    return parsed


def _occurs_in(material: dict[str, Any], parsed: dict[str, Any], written: str) -> bool:
    """Whether the material has these words, or anything with the same keys: a quotation may have been tidied."""
    shown = " ".join(str(value) for _, value in _leaves(material))
    if _bare(written) in _bare(shown):
        return True
    keys = {key for key, _ in _leaves(parsed)}
    return sum(bool(re.search(rf"{re.escape(key)}[\\\"'”’*\s]*[:=]", shown, re.IGNORECASE)) for key in keys) > 1


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _leaves(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value)
        else:
            yield key, value
