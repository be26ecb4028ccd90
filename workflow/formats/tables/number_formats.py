"""A spreadsheet's format codes, such as `"$"#,##0.00` and `d mmmm yyyy`, applied as an English Excel applies them."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
)
_DIGITS = ("0", "#", "?")
_FRACTION = re.compile(r"([#0]+ +)?[#?0]+/(\?+|#+|[1-9]\d{0,5})")
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_WIDE = Context(prec=700)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith('"'):
        return token.strip('"')
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in "[_*":  # A colour, or padding.
        return ""
    return token.removeprefix("\\")


def shown_number(number: Decimal, code: str) -> str | None:
    """The number as its format shows it. None where the format has conditions, or shows no digit and no word."""
    sections = _sections(code)
    if "[<" in code or "[>" in code or "[=" in code or "@" in sections[0]:
        return None
    tokens, sign = sections[0], "-" * (number < 0)
    if number < 0 and len(sections) > 1:
        tokens, sign = sections[1], ""
    elif number == 0 and len(sections) > 2:
        tokens = sections[2]
    text = " ".join(_filled_in(abs(number), tokens).split())
    if not any(map(str.isalnum, text)):
        return None
    return sign + text if re.search("[1-9]", text) else text


def _filled_in(number: Decimal, tokens: list[str]) -> str:
    if fraction := _FRACTION.fullmatch("".join(tokens).replace("\\", "")):
        return _as_fraction(number, bool(fraction[1]), fraction[2])
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(f"{number:f}" if token.lower() == "general" else _literal(token) for token in tokens)
    start, end = places[0], places[-1] + 1
    if tokens[start - 1 : start] == ["."]:
        start -= 1
    number *= 100 ** tokens.count("%")
    while tokens[end : end + 1] == [","]:
        number, end = number / 1000, end + 1
    exponent = ""
    if end < len(tokens) and tokens[end][:2].lower() in ("e+", "e-"):
        power = number.adjusted() if number else 0
        number, exponent = number.scaleb(-power), f"E{power:+0{len(tokens[end]) - 1}}"
        end += 1
    before, after = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
    return before + _digits(number, tokens[start:end]) + exponent + after


def _digits(number: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    left, right = tokens[:point], [token for token in tokens[point:] if token in _DIGITS]
    rounded = number.quantize(Decimal(1).scaleb(-len(right)), ROUND_HALF_UP, _WIDE)
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(left.count("0"))
    decimals = decimals.rstrip("0").ljust(right.count("0"), "0")
    whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole) if "," in left else _spread(whole, left)
    return f"{whole}.{decimals}" if decimals else whole


def _spread(digits: str, tokens: list[str]) -> str:
    """The digits between a format's own signs, as in 000-0000."""
    text = ""
    for token in reversed(tokens):
        if token in _DIGITS:
            text, digits = digits[-1:] + text, digits[:-1]
        else:
            text = _literal(token) + text
    return digits + text


def _as_fraction(number: Decimal, has_whole: bool, below: str) -> str:
    whole = int(number) if has_whole else 0
    if below.isdigit():
        top, bottom = round((number - whole) * int(below)), int(below)
    else:
        top, bottom = Fraction(number - whole).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    if has_whole and top in (0, bottom):
        return str(whole + top // bottom)
    return f"{whole or ''} {top}/{bottom}"


def shown_moment(moment: datetime.datetime, code: str) -> str:
    """A date or a time as its format shows it."""
    tokens = _sections(code)[0]
    kinds = [token.lower() for token in tokens]
    has_halves = "am/pm" in kinds or "a/p" in kinds
    hour = moment.hour
    if has_halves:
        hour = hour % 12 or 12
    half = "AM" if moment.hour < 12 else "PM"
    month, day = _MONTHS[moment.month - 1], _DAYS[moment.weekday()]
    names = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": day[:3], "dddd": day, "am/pm": half}
    names |= {"a/p": half[0], "yy": f"{moment.year % 100:02}", "yyyy": str(moment.year)}
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    parts = []
    for index, kind in enumerate(kinds):
        if kind in names:
            parts.append(names[kind])
        elif kind[0] in numbers:
            value = moment.minute if _is_minute(kinds, index) else numbers[kind[0]]
            parts.append(f"{value:0{len(kind)}}")
        else:
            parts.append(_literal(tokens[index]))
    return "".join(parts).strip()


def _is_minute(kinds: list[str], index: int) -> bool:
    """`m` is the minute after an hour or before a second, and else the month."""
    before = [kind[0] for kind in kinds[:index] if kind[0] in "ymdhs"]
    after = [kind[0] for kind in kinds[index + 1 :] if kind[0] in "ymdhs"]
    return kinds[index][0] == "m" and (before[-1:] == ["h"] or after[:1] == ["s"])
