"""The kinds of question. A kind becomes its cases' `group`."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

PLAIN, REWORDED, TWO_PASSAGES = "plain", "reworded", "two-passages"
FOLLOW_UP, FALSE_PREMISE, UNANSWERABLE = "follow-up", "false-premise", "unanswerable"


class Kind(NamedTuple):
    """Its share of a test set, and what the model is told of it."""

    share: float
    task: str


# Plain questions flatter any search, so they are few.
KINDS = {
    REWORDED: Kind(
        0.3,
        "ask for one fact as a user would who has never read the text: in everyday words or from their own situation, "
        "with as few of its words as still make clear what is meant.",
    ),
    PLAIN: Kind(0.15, "ask directly for one fact."),
    UNANSWERABLE: Kind(
        0.15,
        "ask something that a user would be likely to ask on this subject, but that these passages do not answer, and "
        "that the rest of such documents and common knowledge are unlikely to. "
        "Give an empty `reference` and no `quotes`.",
    ),
    TWO_PASSAGES: Kind(0.15, "ask one natural question whose answer needs a fact from each passage, and quote both."),
    FOLLOW_UP: Kind(
        0.15,
        "write `history`, a user's question and a right answer to it, and then a `question` that follows it up and "
        "makes no sense alone, as in “And for children?”. The history must not give its answer.",
    ),
    FALSE_PREMISE: Kind(
        0.1,
        "ask a question that takes for granted something that the passage contradicts. The `reference` corrects that.",
    ),
}


def kinds_for(number: int, present: Iterable[str]) -> list[str]:
    """The kinds of the next cases, each the one that the set lacks most."""
    counted, kinds = Counter(kind for kind in present if kind in KINDS), []
    for _ in range(number):
        total = counted.total() + 1
        kind = max(KINDS, key=lambda name: KINDS[name].share * total - counted[name])
        counted[kind] += 1
        kinds.append(kind)
    return kinds
