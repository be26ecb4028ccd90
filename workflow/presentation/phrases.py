"""Small pieces of English that messages, the page and the reports share."""

from collections.abc import Iterable, Sequence
from decimal import Decimal


def count(number: int, singular: str, plural: str = "") -> str:
    """A number with its noun: “1 case”, “1,200 cases”."""
    if number == 1:
        return f"{number:,} {singular}"
    return f"{number:,} {plural or singular + 's'}"


def shorten(text: str, length: int = 80) -> str:
    """The text on one line, cut with an ellipsis where it is longer than `length`."""
    if len(text) <= length and text.isprintable():
        return text
    line = " ".join(text[: length * 4].split())
    if len(line) <= length and len(text) <= length * 4:
        return line
    return line[: length - 1].rstrip() + "…"


def quoted(texts: Iterable[str], joint: str = ", ") -> str:
    """Each text shortened and in curly quotes."""
    inside = f"”{joint}“".join(map(shorten, texts))
    return f"“{inside}”" if inside else ""


def some(names: Sequence[str], most: int = 10) -> str:
    """The first few names, and how many more there are."""
    listed = ", ".join(names[:most])
    if len(names) > most:
        return f"{listed} and {len(names) - most:,} more"
    return listed


def amount(value: float | Decimal | None, unit: str = "") -> str:
    """A figure for people. What was not recorded reads as unknown, never as zero."""
    if value is None:
        return "unknown"
    digits = f"{value:,.4f}".rstrip("0").removesuffix(".")
    if digits == "0" and value:
        digits = "under 0.0001"
    return f"{digits} {unit}".rstrip()


def percent(share: float) -> str:
    """Rounded, except that only everything reads 100% and only nothing reads 0%."""
    if 0.995 <= share < 1:
        return f"{int(share * 1000) / 10}%"
    if 0 < share <= 0.005:
        return "under 1%"
    return f"{share:.0%}"


def call_plan(fewest: int, most: int, endpoint: str) -> str:
    """Tells the user how many calls an endpoint is about to get."""
    calls = count(most, "call") if fewest == most else f"{fewest:,} to {most:,} calls"
    return f"{calls} to {endpoint}, plus any retries, less any replies that are kept."
