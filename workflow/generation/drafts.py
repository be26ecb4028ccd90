"""A case that is not in a suite yet, and what can be said of a set of them."""

from collections.abc import Sequence
from math import fsum

from msgspec import Struct
from msgspec.structs import replace

from workflow.generation.kinds import UNANSWERABLE
from workflow.presentation.phrases import percent, shorten
from workflow.retrieval.index import IndexCache
from workflow.suite.fields import GROUP, WRITTEN_BY
from workflow.suite.suite import Case
from workflow.suite.writing import WrittenRow
from workflow.text.languages import FUNCTION_WORDS
from workflow.text.search_words import search_words
from workflow.trace.task import Message, as_messages

HOLDS_OUT_FROM, _ONE_IN = 50, 5
# People's questions on xquad-en share 61% of their words with their passage, and a model's plain ones 81%.
_FLATTERING = 0.7


class NearPassage(Struct, frozen=True):
    """A passage that comes close to a question which should have no answer."""

    id: str
    text: str


class Draft(Struct, frozen=True, kw_only=True):
    """It gets its `id` and its `split` as it joins a suite."""

    id: str = ""
    question: str
    reference: str
    source_quotes: list[str]
    group: str
    written_by: str
    history: list[Message] = []
    split: str = "dev"
    nearest: list[NearPassage] = []

    @property
    def row(self) -> WrittenRow:
        """Under the suite's own names, with nothing empty."""
        near = " ".join(f"[{passage.id}] {shorten(passage.text, 300)}" for passage in self.nearest)
        row: WrittenRow = {
            "id": self.id,
            "question": self.question,
            "reference": [self.reference] if self.reference else [],
            "unanswerable": self.group == UNANSWERABLE,
            "source_quotes": self.source_quotes,
            "history": as_messages(self.history),
            GROUP: self.group,
            "split": "test" if self.split == "test" else "",
            "note": near and f"Make sure that these nearest passages do not answer it. {near}",
            WRITTEN_BY: self.written_by,
        }
        return {name: cell for name, cell in row.items() if cell}


def placed(drafts: Sequence[Draft], cases: Sequence[Case], still_wanted: int = 0) -> list[Draft]:
    """With ids that are free, and with enough held out to make a fifth of a large suite. No old case moves."""
    taken, number, named = {case.task.id for case in cases}, len(cases), []
    for draft in drafts:
        number += 1
        while f"q{number}" in taken:
            number += 1
        named.append(replace(draft, id=f"q{number}"))
    total = len(cases) + len(named)
    if total + still_wanted < HOLDS_OUT_FROM:
        return named
    lacking = min(len(named), total // _ONE_IN - sum(case.expected.held_out for case in cases))
    # Evenly along the kinds, so that both splits have the same mix.
    by_kind = sorted(named, key=lambda draft: draft.group)
    held_out = {by_kind[(2 * step + 1) * len(named) // (2 * lacking)].id for step in range(lacking)}
    return [replace(draft, split="test") if draft.id in held_out else draft for draft in named]


def shared_words(asked: Sequence[tuple[str, Sequence[str]]], indexes: IndexCache) -> float | None:
    """Of a question's words, without the commonest, the mean share that is in the passages which hold its quotes."""
    stop_words, shares = FUNCTION_WORDS.get(indexes.corpus.language, frozenset()), []
    for question, quotes in asked:
        passages = [indexes.documents[position] for quote in quotes for position in indexes.positions_of(quote)]
        wanted = set(search_words(question)) - stop_words
        if passages and wanted:
            there = set(search_words(" ".join(f"{passage.title} {passage.text}" for passage in passages)))
            shares.append(len(wanted & there) / len(wanted))
    return round(fsum(shares) / len(shares), 3) if shares else None


def flattery_warning(share: float | None) -> str:
    """Empty unless the share is high."""
    if share is None or share < _FLATTERING:
        return ""
    return (
        f"The questions share {percent(share)} of their words with their passages, so they flatter any search. "
        "Add some in your users' own words."
    )
