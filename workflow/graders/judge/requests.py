"""What a judge is asked, and what it says. A request is known by its content, so it is never asked twice."""

import base64
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from workflow.evaluation.own_checks import FileReader
from workflow.formats.files import suffix
from workflow.models.chat.messages import Image
from workflow.suite.suite import canonical_json
from workflow.trace.trace import Answer
from workflow.validation.errors import InputError

Choice = Literal["first", "second", "tie"]
Scale = tuple[int, int]
CORRECT, GROUNDED = "correct", "grounded"
SCALE, PASS_MARK = (1, 4), 3
ID_LENGTH = 12
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_IMAGE_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


class Request(NamedTuple):
    """One line of a pack."""

    id: str
    shown: dict[str, Any]
    # The scale of each of the rubric's scores.
    rubric: dict[str, Scale]
    images: Sequence[Image]

    @property
    def is_pair(self) -> bool:
        return "first" in self.shown


class Judgment(Struct, frozen=True, omit_defaults=True):
    """One line of a reply. It is stored, in the command's cache and in the browser."""

    judge: str = ""
    route: str = ""
    correct: int | None = None
    grounded: int | None = None
    rubric: dict[str, int] = {}
    better: Choice | None = None
    in_passages: bool | None = None
    missing: list[str] = []
    unsupported: list[str] = []
    reason: str = ""


class UnseenFile(Exception):
    """A judge that missed an image would be judging another answer."""


def request_for(shown: dict[str, Any], rubric: dict[str, Scale] | None = None, images: Sequence[Image] = ()) -> Request:
    """Its id is a hash of all that the judge sees."""
    digest = sha256(canonical_json([shown, images])).digest()
    return Request(base64.b32hexencode(digest).decode().lower()[:ID_LENGTH], shown, rubric or {}, images)


def images_of(answer: Answer, read_file: FileReader) -> list[Image]:
    """Raises `UnseenFile` if one cannot be shown."""
    images = []
    for name in answer.files:
        if suffix(name) not in _IMAGE_SUFFIXES:
            continue
        try:
            data = read_file(name)
        except (OSError, InputError):
            raise UnseenFile(f"the image “{name}” could not be read") from None
        kind = next((kind for start, kind in _IMAGE_TYPES.items() if data.startswith(start)), None)
        if kind is None:
            raise UnseenFile(f"“{name}” is not a PNG, JPEG, GIF or WebP image")
        images.append(Image(kind, base64.b64encode(data).decode()))
    if answer.files and not (images or answer.text):
        raise UnseenFile("the answer is a file that a judge cannot see; attach images of it")
    return images
