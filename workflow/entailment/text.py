"""Text as the model is given it. The command's and the page's tokenizers differ on odd characters, so none is left."""

import unicodedata

from workflow.entailment.model import MOST_CHARACTERS, Pair

# Control characters, invisible marks, halves of surrogate pairs, and private use.
_UNREADABLE = ("Cc", "Cf", "Cs", "Co")


def tidy(pair: Pair) -> Pair:
    """The pair in plain characters and single spaces."""
    return Pair(_tidy(pair.premise), _tidy(pair.hypothesis))


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", " ".join(text.split())[:MOST_CHARACTERS])
    readable = "".join(character for character in text if unicodedata.category(character) not in _UNREADABLE)
    return " ".join(readable.split())
