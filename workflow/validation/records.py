"""The rule for every record that is stored or hashed: a field at its default is left out of JSON.

So a new field changes no stored run and no digest. The fields that format 1 always wrote are marked `always_written`.
"""

from copy import copy
from typing import TypeVar

from msgspec import field

Value = TypeVar("Value")


def always_written(default: Value) -> Value:
    """A default that still goes into JSON, since msgspec never leaves out what a factory of ours made."""
    return field(default_factory=lambda: copy(default))
