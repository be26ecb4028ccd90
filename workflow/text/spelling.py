"""Recognises a slip of the keyboard, so that a mistyped name is refused rather than ignored."""

from collections.abc import Iterable


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that is one slip away (two, if it is long), if there is one."""
    for slips, shortest in ((1, 4), (2, 9)):
        for candidate in known:
            if len(candidate) >= shortest and _within(name, candidate, slips):
                return candidate
    return None


def _within(first: str, second: str, slips: int) -> bool:
    """Whether so many insertions, deletions, replacements or swaps turn one into the other."""
    if abs(len(first) - len(second)) > slips:
        return False
    while first and second and first[0] == second[0]:
        first, second = first[1:], second[1:]
    if not (first and second):
        return True
    rests = [(first[1:], second), (first, second[1:]), (first[1:], second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return slips > 0 and any(_within(*rest, slips - 1) for rest in rests)
