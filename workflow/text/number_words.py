"""English number words as digits: "twenty-one" is 21, and so is "21st"."""

from decimal import Decimal

from workflow.text.folding import plain_decimal, tidy_decimal

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = {word: value for value, word in enumerate(_SMALL_ORDINALS.split())}
_ORDINALS |= {word[:-1] + "ieth": value * 10 for value, word in enumerate(_TENS, 2)}
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | _ORDINALS
_VALUES |= {word: value * 10 for value, word in enumerate(_TENS, 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


def with_digits(tokens: list[str]) -> list[str]:
    found, position = [], 0
    while position < len(tokens):
        token = tokens[position]
        if token in _VALUES or token in _SCALES or token[-1].isdigit():
            value, end = _read(tokens, position)
            if end > position:
                token, position = f"{tidy_decimal(value):f}", end - 1
        found.append(token)
        position += 1
    return found


def _read(tokens: list[str], start: int) -> tuple[Decimal, int]:
    """The number that begins at `start`, and the position after it."""
    total = group = Decimal(0)
    room, end, position = 100, start, start  # `room` is the size under which a word can still be added.
    while position < len(tokens):
        token = tokens[position]
        digits = plain_decimal(token) if position == start and len(token) < 20 else None
        is_unit_of_time = token == "second" and position > start and tokens[position - 1] != "-" and group % 10
        if digits is not None:
            group, room = digits, 0
        elif token in _VALUES and _VALUES[token] < room and not is_unit_of_time:
            group += _VALUES[token]
            room = 10 if _VALUES[token] >= 20 else 0
        elif token in _SCALES and (group or position == start):
            group, room = (group or 1) * Decimal(_SCALES[token]), 100
            if _SCALES[token] > 100:
                total, group = total + group, Decimal(0)
        elif position == end > start and (token == "-" or (token == "and" and room == 100)):
            position += 1
            continue
        else:
            return total + group, end + (position == end > start and token in _ORDINAL_ENDINGS)
        position = end = position + 1
        if token in _ORDINALS:
            break
    return total + group, end
