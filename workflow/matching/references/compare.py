"""Whether an answer states one accepted answer. docs/checks.md has the principles.

Only an answer that is the reference, and says nothing more, gets a final verdict. Any other is provisional, so what
these few rules get wrong is for a judge to put right, and not for one more rule.
"""

import re
from itertools import pairwise

from msgspec.structs import replace

from workflow.matching.answer_text import final_answer, without_marks
from workflow.matching.choices import chosen_letters, option_letter, yes_or_no
from workflow.matching.decision import Decision
from workflow.matching.negation import is_beside_negation_abroad
from workflow.matching.references import disagreement
from workflow.matching.references.disagreement import Disagreement, is_same
from workflow.matching.references.length import LONGEST_CHECKABLE, is_long
from workflow.matching.references.opposites import opposed
from workflow.matching.references.same_text import is_same_text
from workflow.matching.references.structured import as_json, missing_code, states_json
from workflow.matching.values.comparing import asked_by
from workflow.matching.words import EMPTY_WORDS, Word, read_statement, stems_of
from workflow.presentation.phrases import quoted, shorten
from workflow.text.folding import is_unspaced

_ARTICLES = frozenset(("a", "an", "the"))
_VERBS = frozenset("is are was were be can cannot do does has have must will should may".split())
_SHARE_NEEDED = 0.6
_ASIDE = re.compile(r"\s\([^()\d]*\)")
_BETWEEN_ITEMS = re.compile(r",\s|;|\n|\s(?:and|&)\s")
_FOR_A_JUDGE = "so it takes a judge or a person"


def states(answer: str, reference: str, question: str, language: str) -> Decision:
    """Passed, failed, or undecided where words cannot tell."""
    if (wanted_json := as_json(reference)) is not None:
        return states_json(answer, wanted_json)
    marked, whole = final_answer(answer), final_answer(reference)
    if code := missing_code(reference, marked):
        return Decision(False, f"It does not have “{shorten(code)}” exactly.", provisional=True)
    answer, wanted = without_marks(marked), without_marks(whole)
    is_yes, rest = yes_or_no(wanted)
    if letter := option_letter(wanted):
        decision, is_final = _chooses(answer, letter), option_letter(answer) is not None
    elif is_yes is not None and not rest:
        decision = _answers_yes_or_no(answer, wanted, question, language)
        # "Yes" to "So there is no fee?" may mean either.
        is_negative = any(word.reach != "none" for word in read_statement(question, language))
        is_final = is_same_text(marked, whole) or not (yes_or_no(answer)[1] or is_negative)
    else:
        if is_yes is not None and ("?" in question or yes_or_no(answer)[0] is not None):
            decision = _answers_yes_or_no(answer, wanted, question, language)
        else:
            decision = _Comparison(answer, wanted, question, language).decision()
        is_final = bool(decision.passed) and is_same_text(marked, whole)
    return decision if is_final else replace(decision, provisional=True)


def _chooses(answer: str, letter: str) -> Decision:
    chosen = chosen_letters(answer)
    if chosen == [letter]:
        return Decision(True, f"It chooses “{letter}”.", [letter])
    if letter in chosen:
        return Decision(None, f"It names {quoted(chosen, ' and ')} and chooses none clearly, {_FOR_A_JUDGE}.")
    if chosen:
        return Decision(False, f"It chooses {quoted(chosen, ' or ')}, not “{letter}”.", chosen)
    return Decision(None, f"It names no option by its letter, {_FOR_A_JUDGE}.")


def _answers_yes_or_no(answer: str, reference: str, question: str, language: str) -> Decision:
    (is_yes, rest), (said, said_next) = yes_or_no(reference), yes_or_no(answer)
    word, other = ("yes", "no") if is_yes else ("no", "yes")
    if said is not None and said != is_yes:
        return Decision(False, f"It says {other}, and the reference says {word}.", [other])
    if not rest and said is not None:
        return Decision(True, f"It says {word}, as the reference does.", [word])
    if not rest:
        return Decision(None, f"It says neither yes nor no in so many words, {_FOR_A_JUDGE}.")
    decision = _Comparison(said_next, rest, question, language).decision()
    if decision.passed is False and not decision.marks:
        return Decision(None, f"It does not give the reference's “{shorten(rest)}” in those words, {_FOR_A_JUDGE}.")
    return decision


class _Comparison:
    """One answer beside the words that it is to state."""

    def __init__(self, answer: str, text: str, question: str, language: str) -> None:
        self._answer, self._text, self._language = answer, text, language
        self._asked, self._question = asked_by(question), read_statement(question, language)
        self._wanted, self._said = self._read(_ASIDE.sub("", text)), self._read(answer)
        self._given = stems_of(self._question, language)
        self._present = stems_of(self._said, language)
        self._is_whole = self._is_contained(self._wanted) or ("(" in text and self._is_contained(self._read(text)))
        if not self._is_whole:
            self._present |= _split_or_joined(self._wanted, self._said)
        content = [word for word in self._wanted if word.is_content or word is self._wanted[-1]]
        # The question's own words show nothing, since any answer may repeat them.
        self._content_words = [word for word in content if not self._is_in_question(word)] or content
        self._shared = [word for word in self._content_words if self._is_whole or self._is_said(word)]

    def decision(self) -> Decision:
        shown = shorten(self._text)
        if is_long(self._text) and not self._is_whole:
            return Decision(None, f"The reference has over {LONGEST_CHECKABLE} words, {_FOR_A_JUDGE} to compare them.")
        is_there = self._is_whole or self._has_enough()
        if found := self._contradiction() or (is_there and self._doubt()):
            if found.is_certain:
                return Decision(False, f"It does not state “{shown}”: it {found.reason}.", found.marks)
            return Decision(None, f"It may not state “{shown}”: it {found.reason}, {_FOR_A_JUDGE}.")
        if self._is_whole:
            marks = [] if self._text.lower() in self._answer.lower() else self._marks(self._wanted)
            return Decision(True, f"It states “{shown}”.", [self._text, *marks])
        if is_there:
            return Decision(True, f"It has most of the words of “{shown}”.", self._marks(self._shared))
        if self._may_be_reworded():
            return Decision(None, f"It may say “{shown}” in other words, {_FOR_A_JUDGE}.")
        return Decision(False, f"It does not state “{shown}”.")

    def _contradiction(self) -> Disagreement | None:
        """What the answer says against the reference, if words can show it."""
        if found := disagreement.in_assignments(self._text, self._answer):
            return found
        if not self._is_whole and any(word.is_content and self._is_said(word) for word in self._wanted):
            wanted, said, asked = (
                {word.token.folded for word in words} for words in (self._wanted, self._said, self._question)
            )
            if pair := opposed(wanted, said - asked):
                is_negated = any(word.is_negated for word in [*self._wanted, *self._said])
                return Disagreement(f"says “{pair[1]}” for “{pair[0]}”", [pair[1]], is_certain=not is_negated)
        if any(word.is_negated for word in self._question) and not any(word.is_negated for word in self._wanted):
            return None  # "What cannot be returned?" is answered with the negation.
        if len(self._shared) < _SHARE_NEEDED * len(self._content_words):
            return None
        # In a sentence that repeats the question, as "The shop is open" does, the question's words carry the answer.
        is_sentence = any(word.token.folded in _VERBS or word.is_negated for word in self._wanted)
        compared = [word for word in self._wanted if word.is_content] if is_sentence else self._shared
        return disagreement.in_negation(self._wanted, self._said, compared, self._asked)

    def _doubt(self) -> Disagreement | None:
        """Why the right words may not be enough."""
        if self._language != "english" and is_beside_negation_abroad(self._text, self._answer):
            return Disagreement("has a negation or a numeral beside those words", [], is_certain=False)
        if found := disagreement.in_symbols(self._text, self._answer):
            return found
        wanted, said = read_statement(self._text, self._language), read_statement(self._answer, self._language)
        if found := disagreement.in_rate(wanted, said, self._question) or disagreement.in_range(
            wanted, said, self._asked
        ):
            return found
        if self._is_whole:
            return None
        if any(word.is_negated for word in wanted) and not any(word.reach != "none" for word in said):
            return Disagreement("lacks the negation", [], is_certain=False)
        for position, word in enumerate(self._wanted):
            if (word.is_content or word is self._wanted[-1]) and (other := self._word_in_place_of(position)):
                return Disagreement(f"has “{other}” where “{word.token.text}” belongs", [], is_certain=False)
        return disagreement.in_pairing(self._wanted, self._said, self._asked) or self._other_order()

    def _other_order(self) -> Disagreement | None:
        """Outside a list, order is meaning: "from Paris to London" is not "from London to Paris"."""
        rest = iter(self._said)
        plain = [
            word for word in self._wanted if word.is_content and any(word.stem == other.stem for other in self._said)
        ]
        if _BETWEEN_ITEMS.search(self._text) or all(any(word.stem == other.stem for other in rest) for word in plain):
            return None
        return Disagreement("has those words in another order", [], is_certain=False)

    def _word_in_place_of(self, position: int) -> str | None:
        """Another word between the same neighbours, as "red" is in "the large red room"."""
        wanted, said = self._wanted, self._said
        # A neighbour reaches to the nearest content word.
        start = next((at for at in reversed(range(position)) if wanted[at].is_content), position)
        end = next((at for at in range(position + 1, len(wanted)) if wanted[at].is_content), position)
        stems, offset, standing = [word.stem for word in wanted[start : end + 1]], position - start, []
        for at in range(len(said) - len(stems) + 1 if len(stems) > 1 else 0):
            if all(said[at + step].stem == stem for step, stem in enumerate(stems) if step != offset):
                standing.append(said[at + offset])
        known = {word.stem for word in wanted}
        if any(word.stem == stems[offset] or is_same(wanted[position], word, self._asked) for word in standing):
            return None
        known.add(wanted[position].stem[0])  # Its initial.
        others = [word for word in standing if word.stem not in known and word.stem not in self._given]
        return next((word.token.text for word in others if word.is_content), None)

    def _has_enough(self) -> bool:
        """Whether the content words that the answer has are enough to say the same."""
        missing = [word for word in self._content_words if word not in self._shared]
        # Where we cannot tell a word from its ending, or from its neighbour, a share of the words shows nothing.
        if not self._shared or (missing and self._language != "english") or is_unspaced(self._wanted[0].stem[0]):
            return False
        if any(map(_is_essential, missing)) or (missing and self._is_wanted_whole()):
            return False
        return len(self._shared) >= _SHARE_NEEDED * len(self._content_words) or self._gives_the_name()

    def _is_wanted_whole(self) -> bool:
        """A list of which an item is missing, or words that the answer gives as code."""
        items = [self._read(item) for item in _BETWEEN_ITEMS.split(self._text)]
        for item in items if len(items) > 1 else ():
            content = [word for word in item if word.is_content]
            if content and sum(bool(self._is_said(word)) for word in content) < _SHARE_NEEDED * len(content):
                return True
        in_code = {word.stem for code in self._answer.split("`")[1::2] for word in self._read(code)}
        return all(word.stem in in_code for word in self._shared)

    def _gives_the_name(self) -> bool:
        content_words = {word.stem for word in self._content_words}
        named = {word.stem for word in _capitalised(self._wanted, self._text)} & content_words
        # A terse answer adds nothing of its own, so the name alone will do: "ARPANET" for "the ARPANET project".
        added = {word.stem for word in self._said if word.is_content} - self._given
        if named and named <= self._present and added <= {word.stem for word in self._wanted}:
            return True
        asks_who = "who" in [word.token.folded for word in self._question[:3]]
        is_person = asks_who and named == content_words and len(named) <= 3 and "and" not in self._text.split()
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
        if self._language != "english":  # Missing words prove nothing there. Another figure does.
            return False not in values or not any(word.token.value for word in self._said)
        if False in values:
            return False
        if None in values or len(self._shared) >= _SHARE_NEEDED * len(self._content_words) > 0:
            return not any(
                len(word.stem) == 1 and word is self._wanted[-1] for word in self._wanted if not word.token.value
            )
        is_sentence = len(self._wanted) >= 5 or any(word.token.folded in _VERBS for word in self._wanted)
        return is_sentence and any(word.is_content and self._is_said(word) for word in self._wanted)

    def _read(self, text: str) -> list[Word]:
        # A closing "A" is a name (vitamin A), not an article.
        keeps_a = self._text.rstrip(" .").endswith(" A")
        words = read_statement(text, self._language)
        return [word for word in words if word.token.folded not in _ARTICLES or (keeps_a and word.token.text == "A")]

    def _is_in_question(self, word: Word) -> bool:
        if word.token.value:
            return any(is_same(word, other, self._asked) for other in self._question if other.token.value)
        return word.stem in self._given

    def _is_said(self, word: Word) -> bool | None:
        if not word.token.value:
            return word.stem in self._present
        verdicts = {is_same(word, other, self._asked) for other in self._said if other.token.value}
        if True in verdicts:
            return True
        return None if None in verdicts else False

    def _is_contained(self, wanted: list[Word]) -> bool:
        if not wanted:
            return self._text in self._answer
        said, asked, first = self._said, self._asked, wanted[0]
        for start in range(len(said) - len(wanted) + 1):
            may_start = said[start].stem == first.stem or (said[start].token.value and first.token.value)
            if may_start and all(is_same(word, said[start + step], asked) for step, word in enumerate(wanted)):
                return True
        return False

    def _marks(self, words: list[Word]) -> list[str]:
        marks = []
        for other in self._said:
            if other.is_content and any(is_same(word, other, self._asked) for word in words):
                marks.append(other.token.text if other.token.value else other.token.folded)
        return [mark for mark in dict.fromkeys(marks) if len(mark) > 1 or mark.isdigit()]


def _is_essential(word: Word) -> bool:
    """A value, a code such as B12, or the letter in "type B"."""
    text = word.token.text
    return bool(word.token.value) or any(map(str.isdigit, text)) or len(text) == 1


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
