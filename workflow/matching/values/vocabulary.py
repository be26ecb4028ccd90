"""The words that are part of values. It has no patterns to compile, so that a plain check can consult it for free."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()

ORDINALS = {word: value for value, word in enumerate(_SMALL_ORDINALS.split())}
ORDINALS |= {word[:-1] + "ieth": value * 10 for value, word in enumerate(_TENS, 2)}
CARDINALS = {word: value for value, word in enumerate(_SMALL.split())}
CARDINALS |= {word: value * 10 for value, word in enumerate(_TENS, 2)}
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
DENOMINATORS = {"half": 2, "halves": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "fifths": 5, "tenths": 10}

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7}
SCALES |= {"billion": 10**9, "trillion": 10**12, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
SHORT_SCALES = {"mn": 10**6, "mln": 10**6, "mio": 10**6, "bn": 10**9, "bln": 10**9, "tn": 10**12, "k": 10**3}
# These are metres, millimetres and bytes unless the number is money.
MONEY_SCALES = {"m": 10**6, "mm": 10**6, "b": 10**9}

_MONTHS = (
    "january jan januar janvier enero janeiro gennaio januari",
    "february feb februar février febrero fevereiro febbraio februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maio maggio mei",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
)
MONTHS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
NAMED_TIMES = {"noon": 12, "midday": 12, "midnight": 0}

# Where a value can begin, digits and currencies aside.
OPENING_WORDS = frozenset(
    [*CARDINALS, *ORDINALS, *MONTHS, *NAMED_TIMES, "half", "quarter", "dozen", "hundred", "thousand"]
)
OPENING_WORDS |= {"million", "billion"}
