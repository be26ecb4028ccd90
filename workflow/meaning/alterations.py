"""Small changes to a sentence that keep most of its words and alter what it says."""

from difflib import SequenceMatcher

from workflow.text.disagreement import Disagreement
from workflow.text.folding import words
from workflow.text.opposites import opposed
from workflow.text.statement import read_statement
from workflow.text.surroundings import around_values
from workflow.text.values.comparing import asked_by

_NEAR_COPY = 0.75
_LONGEST = 600
_HINGES = frozenset("both either only if unless used".split())


def alteration(sentence: str, other: str, question: str) -> Disagreement | None:
    """How `other` departs from the sentence, where it is about the same thing. For English."""
    if max(len(sentence), len(other)) > _LONGEST:
        return None
    own, theirs = words(sentence), words(other)
    if any(map(str.isdigit, sentence)) and (found := around_values(sentence, other, question, asked_by(question))):
        return found._replace(is_certain=found.is_certain and _is_plain(sentence, other))
    matcher = SequenceMatcher(None, own, theirs, autojunk=False)
    if matcher.quick_ratio() < _NEAR_COPY or matcher.ratio() < _NEAR_COPY:
        return None
    for change, start, end, other_start, other_end in matcher.get_opcodes():
        before, after = set(own[start:end]), set(theirs[other_start:other_end])
        if change == "equal":
            continue
        if pair := opposed(before, after):
            return Disagreement(f"says “{pair[1]}” for “{pair[0]}”", [], _is_plain(sentence, other))
        if {"and", "or"} <= before ^ after or (before ^ after) & _HINGES:
            return Disagreement("changes a word on which the sentence hinges", [], is_certain=False)
    return None


def _is_plain(*texts: str) -> bool:
    """With a negation, "not before" may well mean "after"."""
    return not any(word.is_negated for text in texts for word in read_statement(text, "english"))
