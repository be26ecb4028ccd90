"""Words that exclude each other, so that an answer with one does not state a reference with another."""

# Alternatives are separated by commas, and the words of one alternative mean the same.
_GROUPS = """
before earlier prior, after later
more greater over above exceeding, less fewer under below
least minimum min, most maximum max
higher highest, lower lowest
larger largest bigger biggest, smaller smallest
longer longest, shorter shortest
faster fastest, slower slowest
increase increases increased rise rises rose, decrease decreases decreased fall falls fell
open opens opened, closed closes shut
true, false
enable enables enabled, disable disables disabled
include includes included including, exclude excludes excluded excluding
allow allows allowed permitted, forbidden prohibited banned blocked
accept accepts accepted approved, reject rejects rejected refused denied declined
required mandatory compulsory, optional
free, paid chargeable
always, sometimes
automatic automatically, manual manually
public publicly, private privately
online, offline
inside indoors, outside outdoors
positive, negative
upload uploads, download downloads
import imports, export exports
buy buys, sell sells
win wins won, lose loses lost
ascending, descending
synchronous sync, asynchronous async
left, right
top upper, bottom
north northern, south southern, east eastern, west western
male men, female women
morning, afternoon, evening
hourly, daily, weekly, monthly, quarterly, yearly annually annual
once, twice
weekday weekdays, weekend weekends
monday mondays, tuesday tuesdays, wednesday wednesdays, thursday thursdays, friday fridays, saturday saturdays, \
sunday sundays
january, february, april, june, july, august, september, october, november, december
spring, summer, autumn, winter
"""


def _index() -> dict[str, tuple[frozenset[str], frozenset[str]]]:
    index: dict[str, tuple[frozenset[str], frozenset[str]]] = {}
    for line in _GROUPS.strip().split("\n"):
        everything = frozenset(line.replace(",", " ").split())
        for alternative in line.split(","):
            same = frozenset(alternative.split())
            index |= dict.fromkeys(same, (same, everything - same))
    return index


_INDEX = _index()


def opposed(wanted: set[str], said: set[str]) -> tuple[str, str] | None:
    """A wanted word that was not said, and the opposite that was said in its place."""
    for word in sorted(wanted & _INDEX.keys()):
        same, others = _INDEX[word]
        instead = (said & others) - wanted
        if instead and same.isdisjoint(said):
            return word, min(instead)
    return None
