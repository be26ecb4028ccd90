"""Answers and verdicts that took time or money. They are stored with their suite, and checked again when it changes."""

from hashlib import sha256
from time import time

from msgspec import Struct, field

from workflow.runs.run import Run
from workflow.suite.suite import canonical_json


class SavedRun(Struct, frozen=True):
    """A run in which a function or a model answered, or which a grader went through."""

    run: Run
    # Hashes: of whatever the answers depend on, by its name for people, and of each task, by its id.
    made_with: dict[str, str] = {}
    asked: dict[str, str] = {}
    # Of two gradings of one answer, the later counts.
    made_at: float = field(default_factory=time)


def short_hash(value: object) -> str:
    """Of anything that JSON can hold."""
    return sha256(canonical_json(value)).hexdigest()[:16]
