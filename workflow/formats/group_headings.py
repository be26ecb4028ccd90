"""Headings in two rows, such as "Expected" and "Actual", each over "Answer" and "Source"."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from workflow.formats.headings import sounds_expected


def has_groups(upper: Sequence[str], lower: Sequence[str], recognises: Callable[[str], bool]) -> bool:
    """Whether the row below a header is its second half: it repeats a known name, under headings that span columns."""
    pairs = _pairs(upper, lower)
    groups, names = [group for group, name in pairs if name], [name for _, name in pairs if name]
    if all(groups) and len(set(groups)) == len(groups):
        return False
    return any(names.count(name) > 1 and len(name) < 200 and recognises(name) for name in names)


def joined(upper: Sequence[str], lower: Sequence[str], recognises: Callable[[str], bool]) -> list[str]:
    """The lower row's names, each with its group's before it where it would be ambiguous or mislead alone."""
    pairs = _pairs(upper, lower)
    names = [name for _, name in pairs if name]
    if not any(group for group, _ in pairs[1:]):
        return list(lower)  # A title.
    has_repeats = len(set(names)) < len(names)
    found, group = [], ""
    for above, name in pairs:
        group = above or group
        both = f"{group} {name}"
        if not name or not group or name == group:
            found.append(name or (above if has_repeats else ""))
        elif names.count(name) > 1 or ((has_repeats or sounds_expected(above)) and recognises(both)):
            found.append(both)
        else:
            found.append(name)
    return found


def _pairs(upper: Sequence[str], lower: Sequence[str]) -> list[tuple[str, str]]:
    return [(group.strip(), name.strip()) for group, name in zip_longest(upper, lower, fillvalue="")]
