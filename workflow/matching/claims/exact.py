"""Disagreements that need no model, and that no model may outvote: values, identifiers, and yes or no."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from workflow.matching.answer_text import without_thinking
from workflow.matching.choices import yes_or_no
from workflow.matching.claims.overlap import Pool, Sentence
from workflow.matching.claims.splitting import plain
from workflow.matching.negation import NEGATIONS
from workflow.matching.references import disagreement
from workflow.matching.references.disagreement import Disagreement
from workflow.matching.references.opposites import opposed
from workflow.matching.values.comparing import asked_by
from workflow.matching.values.kinds import Quantity
from workflow.matching.values.vocabulary import OPENING_WORDS
from workflow.matching.words import Word, read_statement, statement_tokens
from workflow.text.folding import fold, words

_NAME = re.compile(
    r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z]\w{0,60}_\w+|\b\w{1,60}(?==)"  # --flag, like_this, name=
    r"|\b[A-Z]{1,9}[a-z]{0,30}[A-Z][a-z]\w*|\bX(?:-[A-Z]\w+)+"  # CamelCase, X-Some-Header
    r"|\b[\w.+-]{1,64}@\w[\w.-]*\w|\b0\d{2,4}(?: \d{3,4}){2}\b|(?<=\w\w\.)[A-Za-z]\w{2,}"  # Addresses, .member
)
# Much quicker to look for, and every name has one.
_SIGN_OF_A_NAME = re.compile(r"--|[_=@]|[A-Z][a-z-]*[A-Z]|0\d\d+ \d|\.[A-Za-z]")
_DIGIT = re.compile(r"\d")
_VAGUE = frozenset(("one", "a", "an", "once", "first", "second", "single", "both", "half"))


class Specifics(NamedTuple):
    """What another text does with a sentence's values and names."""

    found: int = 0
    lacks_value: bool = False
    lacks_name: bool = False
    # Set where it has something else in the place of one.
    disagreement: str = ""
    # Set where it has nearly the same sentence, with a change that a small model tends to overlook.
    is_altered: bool = False
    # Set where one denies and the other does not, so that shared words show nothing.
    is_reversed: bool = False

    @property
    def lacks_a_specific(self) -> bool:
        return self.lacks_value or self.lacks_name

    @property
    def lacks_something(self) -> bool:
        return self.lacks_a_specific or self.is_altered


def in_whole(reference: str, answer: str) -> str:
    """A yes for a no, or a name that is given another value."""
    wanted, said = yes_or_no(reference)[0], yes_or_no(without_thinking(answer))[0]
    if wanted is not None and said is not None and wanted != said:
        return "It says yes, and the reference says no." if said else "It says no, and the reference says yes."
    found = disagreement.in_assignments(reference, without_thinking(answer))
    return f"It {found.reason}." if found and found.is_certain else ""


def differs_in_negation(sentence: str, closest: Sequence[Sentence]) -> bool:
    """Whether it denies something and its evidence nothing, or its closest sentence denies one of its words."""
    if _denied_in(sentence):
        return not any(_denied_in(other.text) for other in closest)
    denied = _denied_in(closest[0].text)
    return bool(denied) and any(word.stem in denied for word in read_statement(plain(sentence), "english"))


@lru_cache(maxsize=8192)
def _denied_in(text: str) -> frozenset[str]:
    if "n't" not in text and "n’t" not in text and NEGATIONS.isdisjoint(words(text)):
        return frozenset()
    return frozenset(word.stem for word in read_statement(plain(text), "english") if word.reach == "tight")


def compare(sentence: str, pool: Pool, closest: Sequence[Sentence], allowed: str, question: str) -> Specifics:
    """Looks for the sentence's values and names in the pool, and for a rival value in the `closest` sentences.

    A value that `allowed` has too is no rival: it may be said beside the one that is looked for.
    """
    if any(sentence in plain(other.text) for other in closest):
        return Specifics(found=int(any(map(str.isdigit, sentence))))
    names = _names_in(sentence) - _names_in(question)
    names_found = sum(any(_has_name(other.text, name) for other in pool.sentences) for name in names)
    given = _values_in(question)
    values = _values_in(sentence)
    wanted = [word for word in values if not _is_among(word, given, question)]
    lacking = [word for word in wanted if not _has_value(pool, closest, word, question)]
    found = Specifics(len(wanted) - len(lacking) + names_found, bool(lacking), names_found < len(names))
    if not values:
        return found
    rivals = [rival for other in closest for rival in _values_in(plain(other.text))]
    if not lacking:
        from_question = [word for word in values if word not in wanted]
        echoed = [word for word in from_question if not _has_value(pool, closest, word, question)]
        is_disputed = any(_is_same_kind(word, rival) for word, rival in product(echoed, rivals))
        return found._replace(is_altered=is_disputed and plain(allowed) == sentence)
    harmless = [*given, *_values_in(plain(allowed))]
    for word, rival in product(lacking, rivals):
        if _is_same_kind(word, rival) and not _is_among(rival, harmless, question):
            return found._replace(disagreement=f"“{word.token.text}” is not “{rival.token.text}”.")
    return found


@lru_cache(maxsize=8192)
def _values_in(text: str) -> list[Word]:
    """The values that could be got wrong. "One" is as often a pronoun."""
    return [word for word in _all_values_in(text) if word.token.folded not in _VAGUE]


@lru_cache(maxsize=16384)
def _all_values_in(text: str) -> list[Word]:
    # Reading values is slow, and most sentences have none.
    if not _DIGIT.search(fold(text)) and OPENING_WORDS.isdisjoint(words(text)):
        return []
    return [Word(token, token.folded, "none") for token in statement_tokens(text) if token.value]


def _has_value(pool: Pool, first: Sequence[Sentence], word: Word, question: str) -> bool:
    """A value that may or may not be the same counts as there, since only a sure difference decides anything."""
    for sentence in chain(first, pool.sentences):
        for other in _all_values_in(plain(sentence.text)):
            if disagreement.is_same(word, other, asked_by(question)) is not False:
                return True
    return False


@lru_cache(maxsize=4096)
def _names_in(text: str) -> frozenset[str]:
    return frozenset(map(str.lower, _NAME.findall(text) if _SIGN_OF_A_NAME.search(text) else ()))


def _has_name(text: str, name: str) -> bool:
    return name in text.lower() and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text.lower()))


def _is_among(word: Word, others: Sequence[Word], question: str) -> bool:
    return any(disagreement.is_same(other, word, asked_by(question)) for other in others)


def _is_same_kind(one: Word, other: Word) -> bool:
    first, second = one.token.value, other.token.value
    if not (isinstance(first, Quantity) and isinstance(second, Quantity)):
        return type(first) is type(second)
    if not (first.units and second.units):
        return not (first.units or second.units) and first.is_ordinal == second.is_ordinal
    # The same figure in another unit, or another figure for the same kind of thing.
    dimensions = {unit.dimension for unit in first.units} & {unit.dimension for unit in second.units}
    return bool(dimensions) or first.number == second.number


_NEAR_COPY = 0.75
_LONGEST = 600
_HINGES = frozenset("both either only if unless used".split())


def alteration(sentence: str, other: str, question: str) -> Disagreement | None:
    """How `other` departs from the sentence, where it is about the same thing. For English."""
    if max(len(sentence), len(other)) > _LONGEST:
        return None
    ours, theirs = words(sentence), words(other)
    if any(map(str.isdigit, sentence)) and (found := _in_values(sentence, other, question)):
        return found._replace(is_certain=found.is_certain and _is_plain(sentence, other))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    if matcher.quick_ratio() < _NEAR_COPY or matcher.ratio() < _NEAR_COPY:
        return None
    for change, start, end, other_start, other_end in matcher.get_opcodes():
        before, after = set(ours[start:end]), set(theirs[other_start:other_end])
        if change == "equal":
            continue
        if pair := opposed(before, after):
            return Disagreement(f"says “{pair[1]}” for “{pair[0]}”", [], _is_plain(sentence, other))
        if {"and", "or"} <= before ^ after or (before ^ after) & _HINGES:
            return Disagreement("changes a word on which the sentence hinges", [], is_certain=False)
    return None


def _in_values(sentence: str, other: str, question: str) -> Disagreement | None:
    wanted, said, asked = (read_statement(text, "english") for text in (sentence, other, question))
    return disagreement.in_rate(wanted, said, asked) or disagreement.in_range(wanted, said, asked_by(question))


def _is_plain(*texts: str) -> bool:
    """With a negation, "not before" may well mean "after"."""
    return not any(word.is_negated for text in texts for word in read_statement(text, "english"))
