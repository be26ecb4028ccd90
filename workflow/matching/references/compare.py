"""Whether an answer states one accepted answer. docs/checks.md has the rules and how far to trust them."""

import re
from itertools import pairwise

from workflow.matching.answer_text import without_marks
from workflow.matching.choices import chosen_letters, option_letter, yes_or_no
from workflow.matching.decision import Decision
from workflow.matching.references import disagreement, surroundings
from workflow.matching.references.disagreement import Disagreement, identifiers, is_same
from workflow.matching.references.length import LONGEST_CHECKABLE, is_long
from workflow.matching.references.opposites import opposed
from workflow.matching.references.surroundings import given_to_another
from workflow.matching.values.comparing import asked_by
from workflow.matching.words import EMPTY_WORDS, Word, read_statement, stems_of
from workflow.presentation.phrases import quoted, shorten
from workflow.text.folding import is_unspaced

_ARTICLES = frozenset(("a", "an", "the"))
_VERBS = frozenset("is are was were be can cannot do does has have must will should may".split())
_SHARE_NEEDED = 0.6
_ASIDE = re.compile(r"\s\([^()\d]*\)")
_FOR_A_JUDGE = "so it takes a judge or a person"


def states(answer: str, reference: str, question: str, language: str) -> Decision:
    """Passed, failed, or undecided where words cannot tell."""
    if letter := option_letter(reference):
        return _chooses(answer, letter)
    answer, wanted = without_marks(answer), without_marks(reference)
    is_yes, rest = yes_or_no(wanted)
    if is_yes is not None and (not rest or "?" in question):
        return _answers_yes_or_no(answer, reference, question, language)
    return _Comparison(answer, reference, wanted, question, language).decision()


def _chooses(answer: str, letter: str) -> Decision:
    chosen = chosen_letters(answer)
    if chosen == [letter] and (doubt := surroundings.in_second_thoughts("", answer)):
        return Decision(None, f"It chooses “{letter}”, but {doubt.reason}, {_FOR_A_JUDGE}.")
    if chosen == [letter]:
        return Decision(True, f"It chooses “{letter}”.", [letter])
    if letter in chosen:
        return Decision(None, f"It names {quoted(chosen, ' and ')} and chooses none clearly, {_FOR_A_JUDGE}.")
    if chosen:
        return Decision(False, f"It chooses {quoted(chosen, ' or ')}, not “{letter}”.", chosen)
    return Decision(None, f"It names no option by its letter, {_FOR_A_JUDGE}.")


def _answers_yes_or_no(answer: str, reference: str, question: str, language: str) -> Decision:
    (is_yes, rest), said = yes_or_no(without_marks(reference)), yes_or_no(answer)[0]
    word, other = ("yes", "no") if is_yes else ("no", "yes")
    if said is not None and said != is_yes:
        return Decision(False, f"It says {other}, and the reference says {word}.", [other])
    if not rest and said is not None:
        return Decision(True, f"It says {word}, as the reference does.", [word])
    if not rest:
        return Decision(None, f"It says neither yes nor no in so many words, {_FOR_A_JUDGE}.")
    comparison = _Comparison(answer, reference, rest, question, language)
    decision = comparison.decision()
    if decision.passed is False and not comparison.contradiction():
        return Decision(None, f"It does not give the reference's “{shorten(rest)}” in those words, {_FOR_A_JUDGE}.")
    return decision


class _Comparison:
    """One answer beside one reference. `wanted` is the part of the reference that is to be stated."""

    def __init__(self, answer: str, reference: str, wanted: str, question: str, language: str) -> None:
        self._answer, self._reference, self._wanted_text, self._language = answer, reference, wanted, language
        self._asked, self._question = asked_by(question), read_statement(question, language)
        self._wanted = self._content(_ASIDE.sub("", wanted))
        self._said = self._content(answer)
        self._given = stems_of(self._question, language)
        self._present = stems_of(self._said, language) | _split_or_joined(self._wanted, self._said)
        content_words = [word for word in self._wanted if word.is_content or word is self._wanted[-1]]
        # The question's own words show nothing, since any answer may repeat them.
        self._content_words = [word for word in content_words if not self._is_in_question(word)] or content_words
        self._shared = [word for word in self._content_words if self._is_said(word)]

    def decision(self) -> Decision:
        shown = shorten(self._reference)
        is_whole = self._is_contained(self._wanted) or self._is_contained(self._content(self._wanted_text))
        if is_long(self._reference) and not is_whole:
            return Decision(None, f"The reference has over {LONGEST_CHECKABLE} words, {_FOR_A_JUDGE} to compare them.")
        is_there = is_whole or self._has_enough()
        if found := self.contradiction() or (is_there and self._in_surroundings()):
            if found.is_certain:
                return Decision(False, f"It does not state “{shown}”: it {found.reason}.", found.marks)
            return Decision(None, f"It may not state “{shown}”: it {found.reason}, {_FOR_A_JUDGE}.")
        if is_whole:
            is_verbatim = self._reference.lower() in self._answer.lower()
            marks = [] if is_verbatim else self._marks(self._wanted)
            return Decision(True, f"It states “{shown}”.", [self._reference, *marks])
        if is_there:
            return Decision(True, f"It has the telling words of “{shown}”.", self._marks(self._shared))
        if self._may_be_reworded():
            return Decision(None, f"It may say “{shown}” in other words, {_FOR_A_JUDGE}.")
        return Decision(False, f"It does not state “{shown}”.")

    def contradiction(self) -> Disagreement | None:
        """What the answer says against the reference, if words can show it."""
        if found := disagreement.in_assignments(self._wanted_text, self._answer):
            return found
        wanted, said = ({word.token.folded for word in words} for words in (self._wanted, self._said))
        has_more_in_common = any(word.is_content and self._is_said(word) for word in self._wanted)
        if has_more_in_common and (pair := opposed(wanted, said - {word.token.folded for word in self._question})):
            is_negated = any(word.is_negated for word in [*self._wanted, *self._said])
            return Disagreement(f"says “{pair[1]}” for “{pair[0]}”", [pair[1]], is_certain=not is_negated)
        if found := self._other_identifier() or disagreement.in_pairing(self._wanted, self._said, self._asked):
            return found
        if any(word.is_negated for word in self._question) and not any(word.is_negated for word in self._wanted):
            return None  # "What cannot be returned?" is answered with the negation.
        if len(self._shared) < _SHARE_NEEDED * len(self._content_words):
            return None
        return disagreement.in_negation(self._wanted, self._said, self._compared_for_negation(), self._asked)

    def _in_surroundings(self) -> Disagreement | None:
        question = " ".join(word.token.text for word in self._question)
        return (
            surroundings.around_values(self._wanted_text, self._answer, question, self._asked)
            or given_to_another(self._wanted, self._answer, self._question, self._asked, self._language)
            or surroundings.in_order(self._wanted, self._said, self._asked)
            or surroundings.in_longer_name(self._wanted, self._said)
            or surroundings.in_second_thoughts(self._wanted_text, self._answer)
        )

    def _compared_for_negation(self) -> list[Word]:
        # In a sentence that repeats the question, as "The shop is open" does, the question's words carry the answer.
        is_sentence = any(word.token.folded in _VERBS or word.is_negated for word in self._wanted)
        return [word for word in self._wanted if word.is_content] if is_sentence else self._shared

    def _other_identifier(self) -> Disagreement | None:
        wanted, said = identifiers(self._wanted_text), identifiers(self._answer)
        for name in sorted(said - wanted):
            if name[0].isdigit() and name.partition("-")[0] in self._wanted_text:
                return Disagreement(f"names “{name}”", [name], is_certain=False)
        for name in sorted(wanted - said):
            if name[-1] in "+-" and name[:-1] in {other[:-1] for other in said}:
                return Disagreement(f"has the other sign than “{name.upper()}”", [])
            if name[-1] in "+-" or not name.isalnum():
                is_spelled_out = (
                    name[-1] not in "+-"
                    and "@" not in name
                    and set(re.findall("[a-z0-9]+", name)) <= self._words_said()
                )
                if not is_spelled_out:
                    return Disagreement(f"does not name “{name}”", [], is_certain=bool(said - wanted))
        return None

    def _words_said(self) -> set[str]:
        return {word.token.folded for word in self._said}

    def _content(self, text: str) -> list[Word]:
        # A closing "A" is a name (vitamin A), not an article.
        keeps_a = self._wanted_text.rstrip(" .").endswith(" A")
        words = read_statement(text, self._language)
        return [word for word in words if word.token.folded not in _ARTICLES or (keeps_a and word.token.text == "A")]

    def _is_in_question(self, word: Word) -> bool:
        if word.token.value:
            return any(is_same(word, other, self._asked) for other in self._question)
        return word.stem in self._given

    def _is_said(self, word: Word) -> bool | None:
        if not word.token.value:
            return word.stem in self._present
        verdicts = {is_same(word, other, self._asked) for other in self._said}
        if True in verdicts:
            return True
        return None if None in verdicts else False

    def _is_contained(self, wanted: list[Word]) -> bool:
        if not wanted:
            return self._wanted_text in self._answer
        said, asked = self._said, self._asked
        for start in range(len(said) - len(wanted) + 1):
            if all(is_same(word, said[start + step], asked) for step, word in enumerate(wanted)):
                return True
        return False

    def _marks(self, words: list[Word]) -> list[str]:
        marks = []
        for other in self._said:
            if other.is_content and any(is_same(word, other, self._asked) for word in words):
                marks.append(other.token.text if other.token.value else other.token.folded)
        return [mark for mark in dict.fromkeys(marks) if len(mark) > 1 or mark.isdigit()]

    def _has_enough(self) -> bool:
        """Whether the content words that the answer has are enough to say the same."""
        missing = [word for word in self._content_words if word not in self._shared]
        # Single characters of a script without spaces are not words, and a share of them shows nothing.
        if not self._shared or any(is_unspaced(word.stem[0]) for word in self._wanted):
            return False
        if any(_is_essential(word) for word in missing) or self._lacks_an_item():
            return False
        if len(self._shared) >= _SHARE_NEEDED * len(self._content_words):
            return not any(map(self._is_replaced, missing))
        return self._gives_the_name()

    def _lacks_an_item(self) -> bool:
        """A list is stated only if each item is."""
        if "," in self._wanted_text and " and " in self._wanted_text:
            items = [self._content(item) for item in re.split(",| and ", self._wanted_text)]
            if any(item and not any(self._is_said(word) for word in item if word.is_content) for item in items):
                return True
        for line in self._wanted_text.split("\n"):
            content = [word for word in self._content(line) if word.is_content]
            if content and 2 * sum(bool(self._is_said(word)) for word in content) <= len(content) - (len(content) > 2):
                return "\n" in self._wanted_text.strip()
        return False

    def _is_replaced(self, missing: Word) -> bool:
        """Whether another word stands between the same two neighbours, as "red" does in "the large red room"."""
        wanted, said = (["", *(word.stem for word in words), ""] for words in (self._wanted, self._said))
        position = self._wanted.index(missing) + 1
        # A last word with a long phrase before it only names the kind: "a virtual reality world" or "simulator".
        if position == len(self._wanted) > 2 and missing.token.text.islower():
            return False
        for other, word in enumerate(self._said, 1):
            has_same_neighbours = (said[other - 1], said[other + 1]) == (wanted[position - 1], wanted[position + 1])
            if has_same_neighbours and word.is_content and word.stem[:3] != missing.stem[:3]:
                return True
        return False

    def _gives_the_name(self) -> bool:
        content_words = {word.stem for word in self._content_words}
        named = {word.stem for word in _capitalised(self._wanted, self._reference)} & content_words
        # A terse answer adds nothing of its own, so the name alone will do: "ARPANET" for "the ARPANET project".
        added = {word.stem for word in self._said if word.is_content} - self._given
        if named and named <= self._present and added <= {word.stem for word in self._wanted}:
            return True
        asks_who = "who" in [word.token.folded for word in self._question[:3]]
        is_person = asks_who and named == content_words and len(named) <= 3 and "and" not in self._reference.split()
        return is_person and self._has_surname_alone()

    def _has_surname_alone(self) -> bool:
        """A person is also named by surname, unless the answer puts another first name before it."""
        initials = "".join(word.token.folded[0] for word in self._wanted[:-1])
        for position, word in enumerate(self._said):
            if word.stem != self._wanted[-1].stem:
                continue
            before = self._said[position - 1] if position else None
            if not before or not before.is_content or before.stem in self._given or before.token.folded in initials:
                return True
        return False

    def _may_be_reworded(self) -> bool:
        values = [self._is_said(word) for word in self._content_words if word.token.value]
        if False in values:
            return False
        if None in values or len(self._shared) >= _SHARE_NEEDED * len(self._content_words) > 0:
            return not any(
                is_unspaced(word.stem[0]) or len(word.stem) == 1 for word in self._wanted if not word.token.value
            )
        is_sentence = len(self._wanted) >= 5 or any(word.token.folded in _VERBS for word in self._wanted)
        return is_sentence and any(word.is_content and self._is_said(word) for word in self._wanted)


def _is_essential(word: Word) -> bool:
    """A value, a code such as B12, or the letter in "type B"."""
    text = word.token.text
    return bool(word.token.value) or any(map(str.isdigit, text)) or (len(text) == 1)


def _capitalised(wanted: list[Word], reference: str) -> list[Word]:
    # A phrase that merely starts with a capital names nothing.
    first, *others = reference.split() or [""]
    skips_first = bool(others) and first.istitle() and all(part.islower() for part in others)
    return [word for word in wanted[skips_first:] if word.token.text[0].isupper()]


def _split_or_joined(wanted: list[Word], said: list[Word]) -> set[str]:
    """The reference's words that the answer writes with a space more or less: "steamship" and "steam ship"."""
    written = [word.token.folded for word in said]
    joined = {first + second for first, second in pairwise(written) if first.isalpha() and second.isalpha()}
    found = {word.stem for word in wanted if word.token.folded in joined}
    for first, second in pairwise(wanted):
        if first.token.folded + second.token.folded in written and first.token.folded not in EMPTY_WORDS:
            found |= {first.stem, second.stem}
    return found
