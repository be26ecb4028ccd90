"""Whether an answer is the reference and no more. No judge sees such an answer, so this errs towards no."""

import re

from workflow.text.folding import is_word_character
from workflow.text.tokens import tokens

# The only marks that say nothing themselves. Between digits they are part of a token.
_PUNCTUATION = frozenset(".,:;-—。，、")
_CODE = re.compile(r"\b(?:[A-Za-z]+\d|\d+[A-Za-z])[A-Za-z\d]*")


def is_same_text(answer: str, reference: str) -> bool:
    """Punctuation and an opening "the" aside, and capitals too, unless they are in a code such as B12."""
    if len(answer) > 2 * len(reference) + 20:
        return False
    said, wanted = _bare(answer), _bare(reference)
    if said != wanted or not any(is_word_character(token[-1]) for token in wanted):
        return False
    return _CODE.findall(answer) == _CODE.findall(reference)


def _bare(text: str) -> list[str]:
    found = [token for token in tokens(text) if token not in _PUNCTUATION]
    return found[1:] if found[:1] == ["the"] else found
