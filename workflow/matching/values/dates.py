"""Dates, and times of day."""

import re

from workflow.matching.values.kinds import Clock, Day, Found, Lexeme, is_glued_at, word_at
from workflow.matching.values.vocabulary import CARDINALS, MONTHS, NAMED_TIMES, ORDINAL_ENDINGS, ORDINALS

_NUMERIC_DATE = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)\6(\d{4})")
_TIME = re.compile(r"(\d\d?)(?:([:.])([0-5]\d)(?::([0-5]\d))?)?")
_HALVES_OF_THE_DAY = {
    ("am",): 0,
    ("pm",): 12,
    ("a", ".", "m"): 0,
    ("p", ".", "m"): 12,
    ("in", "the", "morning"): 0,
    ("in", "the", "afternoon"): 12,
    ("in", "the", "evening"): 12,
    ("noon",): 12,
    ("midnight",): 0,
}
_LINKING_WORDS = (",", "of", "de", "-", ".")


def day_at(lexemes: list[Lexeme], start: int) -> Found:
    """The date that begins here, if one does."""
    following = word_at(lexemes, start + 1)
    is_a_count = lexemes[start].folded.isdigit() and following.isascii() and following.isalpha()
    if is_a_count and following not in MONTHS and following not in (*ORDINAL_ENDINGS, "er", *_LINKING_WORDS):
        return None
    return _in_digits(lexemes, start) or _with_ideographs(lexemes, start) or _with_month_name(lexemes, start)


def _in_digits(lexemes: list[Lexeme], start: int) -> Found:
    end = start + (5 if word_at(lexemes, start + 1) in ("-", "/") else 1)
    match = _NUMERIC_DATE.fullmatch("".join(lexeme.folded for lexeme in lexemes[start:end]))
    if not match:
        return None
    if match[1]:
        found = Day(int(match[1]), int(match[3]), int(match[4]))
    else:
        day, month = int(match[5]), int(match[7])
        if month > 12:
            day, month = month, day
        found = Day(int(match[8]), month, day, is_ambiguous=match[6] != "." and day <= 12 and day != month)
    return (found, end) if 1 <= found.month <= 12 and 1 <= (found.day or 0) <= 31 else None


def _with_ideographs(lexemes: list[Lexeme], start: int) -> Found:
    parts, position = {}, start
    for mark in "年月日":
        if word_at(lexemes, position).isdigit() and word_at(lexemes, position + 1) == mark:
            parts[mark] = int(lexemes[position].folded[:4])
            position += 2
    if len(parts) < 2 or "月" not in parts:
        return None
    return Day(parts.get("年"), parts["月"], parts.get("日")), position


def _with_month_name(lexemes: list[Lexeme], start: int) -> Found:
    day, position = _day_of_month(lexemes, start)
    if day:
        position += word_at(lexemes, position) in _LINKING_WORDS[1:]
    name = word_at(lexemes, position)
    # "You may" and "they march" are no months.
    if name not in MONTHS or (name in ("may", "march") and not _stands_as_month(lexemes, position)):
        return None
    end = position + 1
    position = end + (word_at(lexemes, end) == "." and len(name) <= 4)
    if not day:
        day, after = _day_of_month(lexemes, position + (word_at(lexemes, position) == "the"))
        position = end = after if day else end
    position += word_at(lexemes, position) in _LINKING_WORDS[:4]
    year = word_at(lexemes, position)
    if len(year) == 4 and year.isdigit():
        return Day(int(year), MONTHS[name], day), position + 1
    return (Day(None, MONTHS[name], day), end) if day else None


def _stands_as_month(lexemes: list[Lexeme], position: int) -> bool:
    following = word_at(lexemes, position + 1)
    return lexemes[position].text[0].isupper() or not following.isalpha()


def _day_of_month(lexemes: list[Lexeme], position: int) -> tuple[int | None, int]:
    word = word_at(lexemes, position)
    if word.isdigit() and len(word) <= 2 and 1 <= int(word) <= 31:
        has_ending = word_at(lexemes, position + 1) in (*ORDINAL_ENDINGS, "er") and is_glued_at(lexemes, position + 1)
        return int(word), position + 1 + has_ending
    if word in ("twenty", "thirty") and word_at(lexemes, position + 1) == "-":
        last = ORDINALS.get(word_at(lexemes, position + 2))
        return (CARDINALS[word] + last, position + 3) if last else (None, position)
    if 1 <= ORDINALS.get(word, 0) <= 30:
        return ORDINALS[word], position + 1
    return None, position


def clock_at(lexemes: list[Lexeme], start: int) -> Found:
    """The time of day that begins here, if one does."""
    word = lexemes[start].folded
    if word in NAMED_TIMES:
        return Clock(NAMED_TIMES[word] * 3600, 12), start + 1
    match = _TIME.fullmatch(str(CARDINALS.get(word, word)))
    if not match or int(match[1]) > 24:
        return None
    hour, rest = int(match[1]), int(match[3] or 0) * 60 + int(match[4] or 0)
    position = start + 1
    is_o_clock = [lexeme.folded for lexeme in lexemes[position : position + 3]] == ["o", "'", "clock"]
    position += 3 * is_o_clock
    for words, offset in _HALVES_OF_THE_DAY.items():
        if word_at(lexemes, position) != words[0]:
            continue
        if 1 <= hour <= 12 and tuple(word_at(lexemes, position + step) for step in range(len(words))) == words:
            return Clock((hour % 12 + offset) * 3600 + rest, hour), position + len(words)
    if word_at(lexemes, position) == "uhr":
        return Clock(hour % 24 * 3600 + rest, hour), position + 1
    if match[2] == ":" or is_o_clock:
        return Clock(hour % 24 * 3600 + rest, hour, may_be_pm=1 <= hour < 12 and word[0] != "0"), position
    return None
