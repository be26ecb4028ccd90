"""Reads a model's reply, and proves each case in it against the documents."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from msgspec import Struct

from workflow.formats.columns.cells import json_or_text
from workflow.generation import kinds
from workflow.generation.drafts import Draft, NearPassage
from workflow.generation.packs import Item, fingerprint, parts_of
from workflow.retrieval.index import IndexCache
from workflow.runner.evidence import nearest
from workflow.suite.fields import BY_A_MODEL
from workflow.suite.suite import Case
from workflow.text.folding import words
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.quotes import find_verbatim, is_table_row, letters_of
from workflow.text.search_words import search_words
from workflow.text.sentences import sentences
from workflow.trace.task import Document, Message

INCOMPLETE, MISQUOTED, GIVES_AWAY = "incomplete", "quote not in the documents", "gives away its answer"
SPEAKS_OF_PASSAGE, REPEATS, OTHER_LANGUAGE = "speaks of the passage", "repeats another", "in another language"
UNPROVED = "a figure that its passages lack"
# The passage is not to blame for these, so the item may be answered again.
MENDABLE = (INCOMPLETE, MISQUOTED, UNPROVED, OTHER_LANGUAGE)
_FIGURE = re.compile(r"\d+")
_THOUSANDS = re.compile(r"(?<=\d)[,.\s](?=\d{3})")
# What some chats put after a claim.
_CITATION = re.compile(r"\s*(?:\[cite[^\]]*\]|【[^】]*†[^】]*】)")
_NEAREST = 3
# A shorter quote could be found in any passage, so its whole sentence is stored.
_SHORTEST_QUOTE = 20
_ALIKE = 0.8
# "The document" and "the text" are everyday subjects too, so they count only where they are named as the source.
_SOURCE = "(?:text|document|context|article|paragraph|section|extract|snippet|information)s?"
_THE_PASSAGE = re.compile(
    r"(?i)\b(?:the|this|these|that|both|first|second) (?:passage|excerpt)s?\b(?! (?:of|through|between|from|to)\b)"
    rf"|\b(?:according to|based on|(?:mentioned|stated|described|discussed|listed) in) (?:the|this|these) {_SOURCE}\b"
    rf"|\b(?:the|this) {_SOURCE} (?:above|below|provided|given|says?|mentions?|states?|describes?)\b"
    rf"|\b(?:above|given|provided) {_SOURCE}\b|^in (?:the|this) {_SOURCE},"
    r"|\b(?:laut|gemäß) (?:dem |diesem )?(?:text|abschnitt|absatz)\b"
    r"|\b(?:selon|d['’]après) (?:le|ce) (?:texte|passage)\b"
    r"|\b(?:según|segundo|secondo) (?:el|este|o|il) (?:texto|testo|pasaje|brano)\b"
    r"|(?:根据|据)(?:上述|这段|该|本|此)?(?:文章|文本|段落|短文)|上文|文中(?:提|所)|这段(?:话|文字)"
)


class Dropped(Struct, frozen=True):
    """A case that a model wrote, and why it was not kept."""

    item: str
    question: str
    reason: str


class Repeats:
    """Knows the questions so far."""

    def __init__(self, cases: Iterable[Case], language: str) -> None:
        self._stop_words = FUNCTION_WORDS.get(language, frozenset())
        self._asked: set[str] = set()
        self._by_answer: dict[str, list[set[str]]] = {}
        for task, expected in cases:
            self.note(task.question, task.history, "".join(expected.source_quotes))

    def note(self, question: str, history: list[Message], quotes: str) -> bool:
        """False if it asks the same as an earlier one: in the same words, or in nearly those about one quote."""
        asked = " ".join([*(turn.content for turn in history if turn.role == "user"), question])
        own = set(search_words(asked)) - self._stop_words
        others = self._by_answer.setdefault(letters_of(quotes), []) if quotes else []
        if letters_of(asked) in self._asked or any(len(own & other) >= _ALIKE * len(own | other) for other in others):
            return False
        self._asked.add(letters_of(asked))
        others.append(own)
        return True


class Checker:
    """For one suite's documents and cases."""

    def __init__(self, cases: Iterable[Case], indexes: IndexCache) -> None:
        self._indexes, self._repeats = indexes, Repeats(cases, indexes.corpus.language)
        self._stop_words = FUNCTION_WORDS.get(indexes.corpus.language, frozenset())

    @cached_property
    def _by_fingerprint(self) -> dict[str, Document]:
        return {fingerprint(passage): passage for passage in reversed(self._indexes.documents)}

    def item_named(self, item_id: str) -> Item | None:
        """None if its passages are not among these documents."""
        parts = parts_of(item_id)
        if parts is None or not all(name in self._by_fingerprint for name in parts[1]):
            return None
        return Item(parts[0], tuple(self._by_fingerprint[name] for name in parts[1]))

    def checked(self, item: Item, written: dict[str, Any]) -> Draft | Dropped:
        """The case, or why it is dropped."""
        question, history = _text(written.get("question")), _history(written.get("history"))
        is_answerable = item.kind != kinds.UNANSWERABLE
        reference = _text(written.get("reference", written.get("answer"))) if is_answerable else ""
        quotes = [
            self._in_documents(quote, item)
            for quote in _texts(written.get("quotes", written.get("quote")))
            if is_answerable
        ]
        found = list(dict.fromkeys(filter(None, quotes)))
        reason = ""
        if (
            not question
            or (is_answerable and not (reference and quotes))
            or (item.kind == kinds.FOLLOW_UP and not history)
        ):
            reason = INCOMPLETE
        elif None in quotes:
            reason = MISQUOTED
        elif _has_unproved_figure(item, f"{question} {' '.join(found)}", reference):
            reason = UNPROVED
        elif any(_THE_PASSAGE.search(text) for text in [question, reference, *(turn.content for turn in history)]):
            reason = SPEAKS_OF_PASSAGE
        elif self._gives_away(question, history, reference):
            reason = GIVES_AWAY
        elif _is_mostly_latin(question) and not _is_mostly_latin(item.passages[0].text) and question.isascii():
            reason = OTHER_LANGUAGE
        elif not self._repeats.note(question, history, "".join(found)):
            reason = REPEATS
        if reason:
            return Dropped(item.id, question, reason)
        return Draft(
            question=question,
            reference=reference,
            source_quotes=found,
            group=_kind_as_written(item, found),
            written_by=BY_A_MODEL,
            history=history,
            nearest=[] if is_answerable else self._nearest(question, item),
        )

    def _in_documents(self, quote: str, item: Item) -> str | None:
        """The quote as the document has it."""
        for passage in item.passages:
            if span := find_verbatim(quote, passage.text):
                exact = passage.text[slice(*span)]
                row = next((line for line in passage.text.splitlines() if exact in line and is_table_row(line)), "")
                if row:  # Only a whole row can be found among a table's raw cells.
                    exact = row
                elif len(exact.encode(errors="replace")) < _SHORTEST_QUOTE:
                    exact = next((whole for whole in sentences(passage.text) if exact in whole), exact)
                return " ".join(exact.split())
        if len(quote) < _SHORTEST_QUOTE:
            return None
        text = "\n".join(self._indexes.documents[position].text for position in self._indexes.positions_of(quote))
        return " ".join(text[slice(*span)].split()) if (span := find_verbatim(quote, text)) else None

    def _gives_away(self, question: str, history: list[Message], reference: str) -> bool:
        """Whether the question has every word of its answer, or one earlier turn has the answer whole."""
        answer = set(search_words(reference)) - self._stop_words - {"yes", "no"}
        is_yes_or_no = words(reference)[:1] in (["yes"], ["no"])
        if not answer or is_yes_or_no:
            return False
        phrase = f" {' '.join(search_words(reference))} "
        earlier = (f" {' '.join(search_words(turn.content))} " for turn in history)
        return answer <= set(search_words(question)) or any(phrase in turn for turn in earlier)

    def _nearest(self, question: str, item: Item) -> list[NearPassage]:
        passages = [self._indexes.documents[position] for position in nearest(question, self._indexes, _NEAREST)]
        return [NearPassage(passage.id, passage.text) for passage in passages or item.passages]


def _kind_as_written(item: Item, quotes: list[str]) -> str:
    """A question that one passage answers is a plain one, whatever was asked for."""
    if item.kind != kinds.TWO_PASSAGES:
        return item.kind
    is_in_one = any(all(find_verbatim(quote, passage.text) for quote in quotes) for passage in item.passages)
    return kinds.PLAIN if is_in_one else item.kind


def _has_unproved_figure(item: Item, asked_and_quoted: str, reference: str) -> bool:
    """Whether none of the answer's figures is in its material, which has others. Two passages may make a sum."""
    material = " ".join([asked_and_quoted, *(f"{passage.title} {passage.text}" for passage in item.passages)])
    given, known = (set(_FIGURE.findall(f"{text} {_THOUSANDS.sub('', text)}")) for text in (reference, material))
    is_spelled_out = not _FIGURE.search(asked_and_quoted)
    return item.kind != kinds.TWO_PASSAGES and bool(given) and not is_spelled_out and given.isdisjoint(known)


def _is_mostly_latin(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return 2 * sum(character < "\u0250" for character in letters) >= len(letters)


def _text(value: object) -> str:
    """Half of a surrogate pair, which JSON can write, could not be saved."""
    if isinstance(value, list):
        value = "; ".join(map(json_or_text, value))
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    text = " ".join(_CITATION.sub("", str(value)).encode(errors="replace").decode().split())
    return text if words(text) else ""


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return list(filter(None, (_text(item.get("text") if isinstance(item, dict) else item) for item in items)))


def _history(value: object) -> list[Message]:
    """Turns with their roles, or texts that take turns. Empty unless a user begins."""
    turns = []
    for number, turn in enumerate(value if isinstance(value, list) else []):
        role = turn.get("role") if isinstance(turn, dict) else ("user", "assistant")[number % 2]
        content = _text(turn.get("content") if isinstance(turn, dict) else turn)
        if role not in ("user", "assistant") or not content:
            return []
        turns.append(Message(str(role), content))
    return turns if turns and turns[0].role == "user" else []
