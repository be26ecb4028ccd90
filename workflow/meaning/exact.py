"""Disagreements that need no model, and that no model may outvote: values, identifiers, and yes or no."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from workflow.meaning.matching import Pool, Sentence
from workflow.meaning.splitting import plain
from workflow.text import disagreement
from workflow.text.choices import yes_or_no
from workflow.text.folding import fold, words
from workflow.text.own_words import without_thinking
from workflow.text.statement import Word, statement_tokens
from workflow.text.values.comparing import asked_by
from workflow.text.values.kinds import Quantity
from workflow.text.values.vocabulary import OPENING_WORDS

_NAME = re.compile(
    r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z]\w{0,60}_\w+|\b\w{1,60}(?==)"  # --flag, like_this, name=
    r"|\b[A-Z]{1,9}[a-z]{0,30}[A-Z][a-z]\w*|\bX(?:-[A-Z]\w+)+"  # CamelCase, X-Some-Header
    r"|\b[\w.+-]{1,64}@\w[\w.-]*\w|\b0\d{2,4}(?: \d{3,4}){2}\b|(?<=\w\w\.)[A-Za-z]\w{2,}"  # Addresses, .member
)
# Much quicker to look for, and every name has one.
_SIGN_OF_A_NAME = re.compile(r"--|[_=@]|[A-Z][a-z-]*[A-Z]|0\d\d+ \d|\.[A-Za-z]")
_DIGIT = re.compile(r"\d")
_VAGUE = frozenset(("one", "a", "an", "once", "first", "second", "single", "both", "half"))


class Particulars(NamedTuple):
    """What another text does with a sentence's values and names."""

    found: int = 0
    lacks_value: bool = False
    lacks_name: bool = False
    # Set where it has something else in the place of one.
    disagreement: str = ""
    # Set where it has nearly the same sentence, with a change that a small model tends to overlook.
    is_altered: bool = False

    @property
    def lacks_a_particular(self) -> bool:
        return self.lacks_value or self.lacks_name

    @property
    def lacks_something(self) -> bool:
        return self.lacks_a_particular or self.is_altered


def in_whole(reference: str, answer: str) -> str:
    """A yes for a no, or a name that is given another value."""
    wanted, said = yes_or_no(reference)[0], yes_or_no(without_thinking(answer))[0]
    if wanted is not None and said is not None and wanted != said:
        return "It says yes, and the reference says no." if said else "It says no, and the reference says yes."
    found = disagreement.in_assignments(reference, without_thinking(answer))
    return f"It {found.reason}." if found and found.is_certain else ""


def compare(sentence: str, pool: Pool, closest: Sequence[Sentence], allowed: str, question: str) -> Particulars:
    """Looks for the sentence's values and names in the pool, and for a rival value in the `closest` sentences.

    A value that `allowed` has too is no rival: it may be said beside the one that is looked for.
    """
    if any(sentence in plain(other.text) for other in closest):
        return Particulars(found=int(any(map(str.isdigit, sentence))))
    names = _names_in(sentence) - _names_in(question)
    names_found = sum(any(_has_name(other.text, name) for other in pool.sentences) for name in names)
    given = _values_in(question)
    own = _values_in(sentence)
    wanted = [word for word in own if not _is_among(word, given, question)]
    lacking = [word for word in wanted if not _has_value(pool, closest, word, question)]
    found = Particulars(len(wanted) - len(lacking) + names_found, bool(lacking), names_found < len(names))
    if not own:
        return found
    rivals = [rival for other in closest for rival in _values_in(plain(other.text))]
    if not lacking:
        from_question = [word for word in own if word not in wanted]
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
