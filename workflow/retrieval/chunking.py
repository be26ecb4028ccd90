"""Cuts documents into chunks of a chosen size, as a user's own bot would."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from msgspec.structs import replace

from workflow.trace.task import Document

# Where a chunk may end, the best first.
_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?][\"”’)]*\s|[。！？]"), re.compile(r"\s"))
_WORD_START = re.compile(r"(?<=\s)\S")


def chunks_of(documents: list[Document], size: int, overlap: int) -> list[Document]:
    """A file's passages are joined and cut again. A document with facts or an instruction stays whole."""
    chunks: list[Document] = []
    numbered: dict[str, int] = {}
    for _, group in groupby(documents, _whole_of):
        passages = list(group)
        first = passages[0]
        if first.facts or first.instructs or (len(passages) == 1 and len(first.text) <= size):
            chunks += passages
            continue
        name = first.file if len(passages) > 1 else first.id
        for chunk in _cut(passages, size, overlap):
            numbered[name] = numbered.get(name, 0) + 1
            chunks.append(replace(chunk, id=f"{name}#chunk-{numbered[name]}"))
    return chunks


def _whole_of(document: Document) -> object:
    """The same for the neighbouring passages that may be joined."""
    is_passage = document.file and document.id.startswith(f"{document.file}#")
    if is_passage and not (document.facts or document.instructs):
        return document.file, document.source, document.expires
    return document.id


def _cut(passages: list[Document], size: int, overlap: int) -> Iterator[Document]:
    texts, title = [], passages[0].title
    for passage in passages:
        heading = passage.title.rpartition(" › ")[2] if passage.title != title else ""
        texts.append(f"{heading}\n{passage.text}\n".lstrip("\n"))
        title = passage.title
    text, starts = "".join(texts), [0, *accumulate(map(len, texts))]
    for start, end in spans(text.rstrip(), size, overlap):
        touched = range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        covers = []
        for number in touched:
            shared = min(end, starts[number + 1]) - max(start, starts[number])
            if 2 * shared >= min(end - start, len(texts[number])):
                covers.append(passages[number].id)
        if piece := text[start:end].strip():
            yield replace(passages[touched[0]], text=piece, covers=covers)


def spans(text: str, size: int, overlap: int) -> Iterator[tuple[int, int]]:
    """Each has at most `size` characters, and repeats at most `overlap` of the one before."""
    start = 0
    while len(text) - start > size:
        end = _last_break(text, start + max(size // 2, overlap + size // 4), start + size)
        yield start, end
        word = _WORD_START.search(text, end - overlap, end)
        start = word.start() if word else end - overlap
    yield start, len(text)


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if found := list(pattern.finditer(text, earliest, latest)):
            return found[-1].end()
    return latest
