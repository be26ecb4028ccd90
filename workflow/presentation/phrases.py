"""Small pieces of English that messages, the page and the reports share."""

from collections.abc import Iterable, Sequence
from decimal import Decimal


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def shorten(text: str, length: int = 80) -> str:
    if len(text) <= length and text.isprintable():
        return text
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else line[: length - 1].rstrip() + "…"


def quoted(texts: Iterable[str], joint: str = ", ") -> str:
    inside = f"”{joint}“".join(map(shorten, texts))
    return f"“{inside}”" if inside else ""


def some(names: Sequence[str], most: int = 10) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def amount(value: float | Decimal | None, unit: str = "") -> str:
    """A figure for people. What was not recorded reads as unknown, never as zero."""
    if value is None:
        return "unknown"
    digits = f"{value:,.4f}".rstrip("0").removesuffix(".")
    return f"{'under 0.0001' if digits == '0' and value else digits} {unit}".rstrip()


def percent(share: float) -> str:
    """Rounded, except that only everything reads 100% and only nothing reads 0%."""
    if 0.995 <= share < 1:
        return f"{int(share * 1000) / 10}%"
    return "under 1%" if 0 < share <= 0.005 else f"{share:.0%}"


def call_plan(fewest: int, most: int, endpoint: str) -> str:
    calls = count(most, "call") if fewest == most else f"{fewest:,} to {most:,} calls"
    return f"{calls} to {endpoint}, plus any retries, less any replies that are kept."
