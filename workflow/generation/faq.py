"""The questions and answers that documents already have, as cases. No model is needed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from workflow.analysis.coverage import name_of
from workflow.generation.checking import Repeats
from workflow.generation.drafts import Draft
from workflow.text.sentences import sentences
from workflow.trace.task import Document

FAQ = "FAQ"
_QUESTION_MARKS = ("?", "？", "؟")
_QUESTION_LABEL = re.compile(r"(?i)^(?:q|f|question|问|frage)\s*\d*\s*[:.：)]\s*")
_ANSWER_LABEL = re.compile(r"(?i)(?:^|(?<=[?？;]))\s*(?:a|answer|答|antwort)\s*\d*\s*[:：]\s*|^A\d*\.\s+")
# Markdown joins the lines of a paragraph, and with them a labelled question and its answer.
_BEFORE_A_LABEL = re.compile(r"\s+(?=(?:Q|A|Question|Answer)\d*:\s)|(?<=[.?!])\s+(?=[QA]\d*\.\s)")
_NUMBER = re.compile(r"^(?:\d+(?:\.\d+)*[.)]?|[-*•])\s+")
# A row of a table, as its passage names the columns.
_ROW = re.compile(r"(?is)(?:^|; )question: (.+?); (?:\w+: [^;]*; )*?answer: (.+?)(?:; \w+: [^;]*)*$")
_LONGEST_QUESTION, _LONGEST_REFERENCE = 200, 500
# One question in a text is as a rule rhetorical.
_FEWEST = 2
# In bytes. A shorter quote, such as “Yes.”, could be found in any passage.
_SHORTEST_QUOTE = 20


class _Pair(NamedTuple):
    question: str
    lines: list[str]
    # The heading that it stands under.
    topic: str = ""


def faq_drafts(passages: Sequence[Document], repeats: Repeats) -> list[Draft]:
    """Those that the suite does not ask yet."""
    drafts = []
    for _, pairs in _faqs(passages):
        asked = Counter(pair.question for pair in pairs)
        for question, lines, topic in pairs:
            named = f"{topic}: {question}" if topic and asked[question] > 1 else question
            if repeats.note(named, [], ""):
                reference, quotes = _opening(" ".join(lines)), _quotes(lines)
                drafts.append(
                    Draft(question=named, reference=reference, source_quotes=quotes, group=FAQ, written_by=FAQ)
                )
    return drafts


def faq_names(passages: Sequence[Document]) -> set[str]:
    """The documents that are FAQs."""
    return {name_of(passage) for of_document, _ in _faqs(passages) for passage in of_document}


def _faqs(passages: Sequence[Document]) -> Iterator[tuple[list[Document], list[_Pair]]]:
    for _, group in groupby(passages, lambda passage: passage.file or name_of(passage)):
        of_document = list(group)
        if len(pairs := _pairs(of_document)) >= _FEWEST:
            yield of_document, pairs


def _quotes(lines: list[str]) -> list[str]:
    """How the answer begins, unless all of it is too short to tell its passage by."""
    quote = ""
    for line in lines:
        quote = f"{quote} {sentences(line)[0] if len(line) > _LONGEST_QUESTION else line}".strip()
        if len(quote.encode(errors="replace")) >= _SHORTEST_QUOTE:
            return [quote]
    return []


def _pairs(passages: list[Document]) -> list[_Pair]:
    """An answer runs on to the next question, or the next heading that is not under its own."""
    pairs: list[_Pair] = []
    pair, heading, is_under_a_question = _Pair("", []), [""], False
    for passage in passages:
        path = passage.title.split(" › ")
        depth = next((depth for depth in range(len(path), 0, -1) if _question(path[depth - 1])), len(path))
        title = path[depth - 1]
        if path[:depth] != heading:
            heading, is_under_a_question = path[:depth], bool(_question(title))
            pair = _Pair(_question(title), [], path[depth - 2] if depth > 1 else "")
            if is_under_a_question:
                pairs.append(pair)
        if row := _ROW.search(passage.text):
            pairs.append(_Pair(row[1].strip(), [row[2].strip()]))
            continue
        for line in _lines(passage.text):
            if not is_under_a_question and (question := _question(line)):
                pair = _Pair(question, [], title)
                pairs.append(pair)
            elif pair.question and line != pair.question:
                pair.lines.append(_ANSWER_LABEL.sub("", line, count=1))
    return [found for found in pairs if found.lines]


def _lines(text: str) -> Iterator[str]:
    """A question that shares a line with its answer is parted from it."""
    for line in filter(None, map(str.strip, _BEFORE_A_LABEL.sub("\n", text).splitlines())):
        first, *rest = sentences(line) or [line]
        if rest and first.endswith(_QUESTION_MARKS) and not line.endswith(_QUESTION_MARKS):
            yield from (first, line[line.index(first) + len(first) :].strip())
        else:
            yield line


def _question(line: str) -> str:
    """The line without its label or number, if it is a question."""
    bare = _NUMBER.sub("", _QUESTION_LABEL.sub("", line))
    is_question = line.endswith(_QUESTION_MARKS) or _QUESTION_LABEL.match(line)
    return bare if is_question and len(bare) <= _LONGEST_QUESTION else ""


def _opening(answer: str) -> str:
    """Whole sentences, since a judge would hold every word of a long answer against the assistant."""
    kept = ""
    for sentence in sentences(answer):
        if kept and len(kept) + len(sentence) > _LONGEST_REFERENCE:
            break
        kept = f"{kept} {sentence}".strip()
    return kept or answer
