"""Emoji as a reader counts them: a family, a flag or a keycap is one, and © or → in running text is none."""

import re
from functools import cache

_PICTURES = (
    "\U0001f004\U0001f0cf\U0001f18e\U0001f191-\U0001f19a\U0001f201\U0001f21a\U0001f22f\U0001f232-\U0001f23a"
    "\U0001f250\U0001f251\U0001f300-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7f0\U0001f90c-\U0001f9ff"
    "\U0001fa70-\U0001faff\u231a\u231b\u23e9-\u23f3\u25fd\u25fe\u2600-\u2604\u2614\u2615\u261d\u2639\u263a"
    "\u2648-\u2653\u267f\u2693\u26a0\u26a1\u26aa\u26ab\u26bd\u26be\u26c4\u26c5\u26ce\u26d4\u26ea\u26f2-\u26fd\u2705"
    "\u2708-\u270d\u2728\u2744\u274c\u274e\u2753-\u2757\u2764\u2795-\u2797\u27b0\u27bf\u2b1b\u2b1c\u2b50\u2b55"
)


@cache
def _emoji() -> re.Pattern[str]:
    decoration = "[\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
    first = f"(?:[{_PICTURES}](?!\ufe0e)|\\S(?=[\ufe0f\u20e3]))"
    return re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|{first}{decoration}(?:\u200d\\S{decoration})*")


def find_emoji(text: str) -> list[str]:
    """Every emoji in the text, in order."""
    if text.isascii():
        return []
    return _emoji().findall(text)
