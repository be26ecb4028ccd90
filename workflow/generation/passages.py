"""Chooses the passages to ask about: spread over the documents, and with something to say."""

import heapq
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from workflow.analysis.coverage import name_of
from workflow.text.folding import is_unspaced
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.search_words import search_words
from workflow.trace.task import Corpus, Document

_FEWEST_WORDS, _ENOUGH_FOR_TWO = 8, 60
_NEIGHBOURS = 20
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_PAGE_REFERENCE = re.compile(r"(?:\.\s?){4,}\s*\d+|…+\s*\d+")
_ENTRY = re.compile(r"^[^.!?:;。]{1,90}?[ \t,]+\d{1,4}$")
_SENTENCE_END = re.compile(r"[.!?:;。！？।؟]")
_FRONT_OR_BACK = re.compile(
    r"(?i)(?:^|› )(?:[\d.]+ )?(?:(?:table of )?contents|toc|index|bibliography|acknowledge?ments|copyright(?: notice)?|"
    r"see also|inhaltsverzeichnis|sommaire|table des matières|índice|目录|目次)$"
)
_LEGAL = re.compile(
    r"(?i)all rights reserved|©\s*\d{4}|copyright\s*(?:\(c\)|©)?\s*\d{4}|permission is (?:hereby )?granted|"
    r"provided [\"“]as is|we use cookies|intentionally left blank|lorem ipsum"
)


def _size(text: str) -> int:
    """In words. In a script without spaces, two characters count as one."""
    return len(text.split()) + (0 if text.isascii() else sum(map(is_unspaced, text)) // 2)


def is_worth_asking(passage: Document) -> bool:
    """False for a contents page, an index, a menu, legal small print and a scrap."""
    text = passage.text
    if _size(text) < _FEWEST_WORDS or _FRONT_OR_BACK.search(passage.title) or _LEGAL.search(text):
        return False
    lines = text.splitlines()
    entries = sum(bool(_ENTRY.match(line)) for line in lines)
    if len(_PAGE_REFERENCE.findall(text)) >= 2 or (entries >= 3 and 2 * entries > len(lines)):
        return False
    is_menu = len(lines) >= 4 and not _SENTENCE_END.search(text) and _size(text) < 5 * len(lines)
    return not is_menu and 3 * sum(map(str.isalpha, text)) > len(text)


class Chooser:
    """Looks only at the passages that it draws, so a large collection costs little more than a small one."""

    def __init__(self, corpus: Corpus, asked: Mapping[int, int], seed: int) -> None:
        """`asked` says how many cases there are already on a passage, by its position."""
        self._passages, self._asked, self._random = corpus.documents, asked, random.Random(seed)
        self._stop_words = FUNCTION_WORDS.get(corpus.language, frozenset())
        self._copies = Counter(passage.text for passage in self._passages)
        self._by_document: dict[str, list[int]] = defaultdict(list)
        for position, passage in enumerate(self._passages):
            self._by_document[name_of(passage)].append(position)

    def is_usable(self, position: int) -> bool:
        """What stands in three places or more is a header, a footer or a disclaimer."""
        passage = self._passages[position]
        return self._copies[passage.text] < 3 and is_worth_asking(passage)

    def draws(self, tried: Mapping[str, int]) -> Iterator[int]:
        """Passages with no case, from the least covered document first; then the others; then the long ones again.

        `tried` says how often a model has written on a passage, by its id.
        """
        drawn: dict[str, int] = {}
        for position in self._spread():
            passage = self._passages[position]
            is_new = drawn.setdefault(passage.text, position) == position
            if is_new and not (self._asked.get(position) or tried.get(passage.id)):
                yield position
        for position in drawn.values():
            if self._asked.get(position) and not tried.get(self._passages[position].id):
                yield position
        for position in drawn.values():
            passage = self._passages[position]
            if tried.get(passage.id, 0) < 2 and _size(passage.text) >= _ENOUGH_FOR_TWO:
                yield position

    def _spread(self) -> Iterator[int]:
        """Every document has a case before any has two. After that, a longer one gets more."""
        queue, orders = [], dict[str, Iterator[int]]()
        for name, positions in self._by_document.items():
            cases = sum(self._asked.get(position, 0) for position in positions) if self._asked else 0
            queue.append((cases / math.sqrt(len(positions)), self._random.random(), name))
        heapq.heapify(queue)
        while queue:
            load, lot, name = heapq.heappop(queue)
            positions = self._by_document[name]
            if (position := next(orders.setdefault(name, self._evenly(positions)), None)) is not None:
                yield position
                heapq.heappush(queue, (load + (position not in self._asked) / math.sqrt(len(positions)), lot, name))

    def _evenly(self, positions: list[int]) -> Iterator[int]:
        """Steps of the golden ratio always land in the widest gap, so any first few span the document."""
        start, seen = self._random.random(), set()
        steps = (int((start + step * _GOLDEN_RATIO) % 1 * len(positions)) for step in range(3 * len(positions)))
        for order in (steps, range(len(positions))):
            for index in order:
                if index not in seen:
                    seen.add(index)
                    if self.is_usable(positions[index]):
                        yield positions[index]

    def partner(self, position: int) -> int | None:
        """The passage nearby, in its own document if that has one, that shares most of its rarer words."""
        nearby = range(max(0, position - _NEIGHBOURS), min(len(self._passages), position + _NEIGHBOURS + 1))
        own = self._passages[position]
        others = [other for other in nearby if self._passages[other].text != own.text and self.is_usable(other)]
        others = [other for other in others if name_of(self._passages[other]) == name_of(own)] or others
        vocabulary = {other: self._words(other) for other in [position, *others]}
        spread = Counter(word for found in vocabulary.values() for word in found)

        def closeness(other: int) -> float:
            shared = vocabulary[position] & vocabulary[other]
            return math.fsum(1 / spread[word] for word in shared) / math.sqrt(len(vocabulary[other]) + 1)

        return max(others, key=closeness, default=None)

    def _words(self, position: int) -> set[str]:
        return set(search_words(self._passages[position].text)) - self._stop_words
