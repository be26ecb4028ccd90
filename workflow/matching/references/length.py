"""The line between an answer that words can check and a paragraph that they cannot."""

from workflow.text.folding import is_unspaced, words

LONGEST_CHECKABLE = 12


def is_long(reference: str) -> bool:
    """Whether it has over 12 words. In a script without spaces, two characters count as a word."""
    if len(reference) <= 2 * LONGEST_CHECKABLE and reference.isascii():
        return False
    unspaced = 0 if reference.isascii() else sum(map(is_unspaced, reference))
    return max(len(words(reference)), unspaced / 2) > LONGEST_CHECKABLE
