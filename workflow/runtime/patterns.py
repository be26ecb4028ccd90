"""Regular expressions with a time limit, so that one which runs away ends in a message."""

import re
from collections import Counter

from workflow.runtime.timelimit import TimeIsUp, can_interrupt, time_limit

SECONDS = 1.0
_STRIKES = 3


class Undecided(Exception):
    """The pattern could not be tried to the end. The message says why."""


class Patterns:
    """One for each run: a pattern that keeps running away is not tried on the remaining answers."""

    def __init__(self) -> None:
        self._runaways: Counter[str] = Counter()

    def search(self, pattern: str, text: str) -> str | None:
        """The text that matches, if any."""
        hint = "Simplify it: a repeat inside a repeat, such as (a+)+, is the usual cause."
        if self._runaways[pattern] >= _STRIKES:
            raise Undecided(
                f"The regular expression was not tried, having run away on {_STRIKES} earlier answers. {hint}"
            )
        try:
            compiled = re.compile(pattern)
            if can_interrupt():
                with time_limit(SECONDS):
                    match = compiled.search(text)
            else:  # Windows, or a thread: no alarm can ring there, but this library keeps its own clock.
                import regex

                match = regex.search(pattern, text, timeout=SECONDS)
        except (TimeIsUp, TimeoutError):
            self._runaways[pattern] += 1
            raise Undecided(f"The regular expression ran for over {SECONDS:g} s and was stopped. {hint}") from None
        except (re.error, RecursionError, OverflowError) as error:
            raise Undecided(f"The regular expression cannot be read ({error}). Write it in Python's syntax.") from None
        return match[0] if match else None
