"""Whether an answer states one of the accepted answers. docs/checks.md has the rules and how far to trust them."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from workflow.text.folding import CharacterMap, is_unspaced, is_word_character, words
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.number_words import with_digits
from workflow.text.reference_length import is_long
from workflow.text.stemming import stemmer
from workflow.text.terms import is_number, tokens

_ARTICLES = frozenset(("a", "an", "the"))
_NEGATIONS = frozenset(("no", "not", "never", "cannot", "without"))
_HEDGES = frozenset("approximately around roughly nearly almost typically usually generally mainly mostly".split())
_EMPTY_WORDS = (FUNCTION_WORDS["english"] - _NEGATIONS) | _HEDGES
_SHARE_NEEDED = 0.6
_SYMBOL_WORDS = {"%": "percent", "&": "and"}
_ASIDE = re.compile(r"\s\([^()\d]*\)")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,}")
_MISREAD_UTF8 = re.compile("[Â-Å][\x80-\xbf\u0152-\u2122]|â€.")


def _without_accent(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


_UNACCENTED = CharacterMap(_without_accent)


class Match(NamedTuple):
    accepted: str
    is_whole: bool
    marks: list[str]


class _Words(NamedTuple):
    written: list[str]
    stems: list[str]

    @property
    def phrase(self) -> str:
        return f" {' '.join(self.stems)} "

    @property
    def telling(self) -> set[str]:
        return {stem for word, stem in zip(*self, strict=True) if word not in _EMPTY_WORDS}

    @property
    def negates(self) -> bool:
        return any(word in _NEGATIONS or word.endswith("n't") for word in self.written)

    def marks(self, stems: set[str]) -> list[str]:
        pairs = zip(*self, strict=True)
        return list(
            {word: None for word, stem in pairs if stem in stems and word not in _EMPTY_WORDS and len(word) > 1}
        )


def _repaired(match: re.Match[str]) -> str:
    """Undoes UTF-8 that a spreadsheet once read as Windows-1252, as in "DÃ¡in"."""
    try:
        return match[0].encode("cp1252").decode()
    except UnicodeError:
        return match[0]


@lru_cache(maxsize=4096)
def _words(text: str, language: str) -> _Words:
    text = _DOTTED.sub(lambda letters: letters[0].replace(".", "") + " ", _MISREAD_UTF8.sub(_repaired, text))
    found = with_digits(tokens(text))
    written = [
        _SYMBOL_WORDS.get(token, token)
        for previous, token in pairwise(["", *found])
        if (is_word_character(token[0]) or len(token) > 1 or token in _SYMBOL_WORDS) and (previous, token) != ("'", "s")
    ]
    stem = stemmer(language)
    return _Words(written, [stem(word).translate(_UNACCENTED) for word in written])


def _without_articles(said: _Words, wanted: _Words) -> tuple[_Words, _Words]:
    # A closing "A" is a name (vitamin A), not an article.
    articles = _ARTICLES - set(wanted.written[-1:])

    def kept(own: _Words) -> _Words:
        pairs = [pair for pair in zip(*own, strict=True) if pair[0] not in articles]
        return _Words([word for word, _ in pairs], [stem for _, stem in pairs])

    return kept(said), kept(wanted)


def find_reference(answer: str, accepted: list[str], question: str, language: str) -> Match | None:
    pairs = [
        (reference, *_without_articles(_words(answer, language), _words(_ASIDE.sub("", reference), language)))
        for reference in accepted
    ]
    for reference, said, wanted in pairs:
        if wanted.phrase in said.phrase if wanted.stems else reference in answer:
            return Match(reference, True, [reference, *said.marks(set(wanted.stems))])
    asked = _words(question, language)
    for reference, said, wanted in pairs:
        # Single characters of a script without spaces are not words, and a share of them shows nothing.
        if is_long(reference) or any(is_unspaced(word[0]) for word in wanted.written):
            continue
        if shared := _enough_of(reference, wanted, said, asked):
            return Match(reference, False, said.marks(shared))
    return None


def _enough_of(reference: str, wanted: _Words, said: _Words, asked: _Words) -> set[str]:
    """The reference's telling words that the answer has, if they are enough to say the same."""
    telling = wanted.telling - set(asked.stems) or wanted.telling
    present = set(said.stems) | _split_or_joined(wanted, said)
    if not set(filter(is_number, telling)) <= present or (wanted.negates and not said.negates):
        return set()
    if wanted.written[-1:] == ["a"] or (
        wanted.written and len(wanted.written[-1]) == 1 and wanted.stems[-1] not in present
    ):
        return set()  # In "vitamin A" or "type B", the letter is the answer.
    shared = telling & present
    if len(shared) >= _SHARE_NEEDED * len(telling):
        return shared
    # A terse answer adds nothing of its own, so the name alone will do: "ARPANET" for "the ARPANET project".
    own = said.telling - set(asked.stems)
    is_terse = own <= wanted.telling
    named = {stem for word, stem in zip(*wanted, strict=True) if word in _capitalised(reference)} & telling
    if is_terse and named and named <= present:
        return shared
    # A person is also named by surname alone, unless the answer puts another first name before it.
    is_person = "who" in asked.written[:3] and named == telling and len(named) <= 3 and "and" not in wanted.written
    return shared if is_person and wanted.stems[-1] in shared and _stands_alone(wanted, said, asked) else set()


def _capitalised(reference: str) -> set[str]:
    # A phrase that merely starts with a capital names nothing.
    parts = reference.split()
    skips_first = len(parts) > 1 and parts[0].istitle() and all(part.islower() for part in parts[1:])
    return {word for part in parts[skips_first:] if part[0].isupper() for word in words(part)}


def _stands_alone(wanted: _Words, said: _Words, asked: _Words) -> bool:
    before = [word for word, stem in zip(["", *said.written], said.stems, strict=False) if stem == wanted.stems[-1]]
    initials = "".join(word[0] for word in wanted.written[:-1])
    return any(not word or word in _EMPTY_WORDS or word in asked.written or word in initials for word in before)


def _split_or_joined(wanted: _Words, said: _Words) -> set[str]:
    """The reference's words that the answer writes with a space more or less: "steamship" and "steam ship"."""
    joined = {first + second for first, second in pairwise(said.written) if first.isalpha() and second.isalpha()}
    found = {stem for word, stem in zip(*wanted, strict=True) if word in joined}
    for (first, first_stem), (second, second_stem) in pairwise(zip(*wanted, strict=True)):
        if first.isalpha() and second.isalpha() and first + second in said.written:
            found |= {first_stem, second_stem}
    return found
