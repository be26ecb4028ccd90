"""The questions and answers that documents already have, as cases. No model is needed."""

import re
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
_QUESTION_LABEL = re.compile(r"(?i)^(?:q|question|问|frage)\s*\d*\s*[:.：)]\s*")
_ANSWER_LABEL = re.compile(r"(?i)(?:^|(?<=[?？;]))\s*(?:a|answer|答|antwort)\s*\d*\s*[:：]\s*|^A\d*\.\s+")
_NUMBER = re.compile(r"^\d+(?:\.\d+)*[.)]?\s+")
# A row of a table, as its passage names the columns.
_ROW = re.compile(r"(?is)(?:^|; )question: (.+?); (?:\w+: [^;]*; )*?answer: (.+?)(?:; \w+: [^;]*)*$")
_LONGEST_QUESTION, _LONGEST_REFERENCE = 200, 500
# One question in a text is as a rule rhetorical.
_FEWEST = 2


class _Pair(NamedTuple):
    question: str
    lines: list[str]


def faq_drafts(passages: Sequence[Document], repeats: Repeats) -> list[Draft]:
    """Those that the suite does not ask yet."""
    drafts = []
    for _, of_document in groupby(passages, lambda passage: passage.file or name_of(passage)):
        pairs = _pairs(list(of_document))
        for question, lines in pairs if len(pairs) >= _FEWEST else ():
            quote = sentences(lines[0])[0] if len(lines[0]) > _LONGEST_QUESTION else lines[0]
            if repeats.note(question, [], ""):
                reference = _opening(" ".join(lines))
                drafts.append(
                    Draft(question=question, reference=reference, source_quotes=[quote], group=FAQ, written_by=FAQ)
                )
    return drafts


def _pairs(passages: list[Document]) -> list[_Pair]:
    """An answer runs on to the next question, or the next heading."""
    pairs: list[_Pair] = []
    pair, heading, is_under_a_question = _Pair("", []), None, False
    for passage in passages:
        if passage.title != heading:
            heading, title = passage.title, passage.title.rpartition(" › ")[2]
            pair, is_under_a_question = _Pair(_question(title), []), bool(_question(title))
            if is_under_a_question:
                pairs.append(pair)
        if row := _ROW.search(passage.text):
            pairs.append(_Pair(row[1].strip(), [row[2].strip()]))
            continue
        for line in _lines(passage.text):
            if not is_under_a_question and (question := _question(line)):
                pair = _Pair(question, [])
                pairs.append(pair)
            elif pair.question and line != pair.question:
                pair.lines.append(_ANSWER_LABEL.sub("", line, count=1))
    return [found for found in pairs if found.lines]


def _lines(text: str) -> Iterator[str]:
    """A question that shares a line with its answer is parted from it."""
    for line in filter(None, map(str.strip, text.splitlines())):
        first, *rest = sentences(line) or [line]
        if rest and first.endswith(_QUESTION_MARKS):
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
