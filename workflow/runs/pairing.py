"""Pairs the cases of two runs by what they ask. An id may be no more than a row number, so it only breaks ties."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

from workflow.runs.run import CaseResult, Run
from workflow.suite.fields import TASK_FIELDS
from workflow.suite.suite import canonical_json
from workflow.text.folding import fold


class Pairing(NamedTuple):
    """The pairs, in the first run's order, and the cases that are left over."""

    pairs: list[tuple[CaseResult, CaseResult]]
    only_in_first: list[CaseResult]
    only_in_second: list[CaseResult]


@lru_cache(maxsize=20_000)
def question_key(question: str) -> str:
    """The same for two spellings of a question that differ in capitals, spacing or the closing mark."""
    return " ".join(fold(question).split()).rstrip(" ?.!")


def _asked(case: CaseResult) -> Hashable:
    """“And on Sunday?” is another question in another conversation."""
    return tuple(map(question_key, [*case.asked_before, case.question]))


def lasting_keys(run: Run) -> list[Hashable]:
    """For each case, a key that is the same from one run to the next, wherever its row has moved."""
    keys: list[Hashable] = []
    asked_in: dict[str, tuple[str, ...]] = {}
    for case in run.cases:
        if conversation := _unread_conversation(case):
            asked_in[conversation] = (*asked_in.get(conversation, ()), question_key(case.question))
            keys.append(asked_in[conversation])
        else:
            keys.append(case.id if case.trace.transcript and not case.id.isdecimal() else _asked(case))
    return keys


def _unread_conversation(case: CaseResult) -> str:
    """Version 1.0 kept the name of a case's conversation among the unused columns."""
    names = (cell for column, cell in case.expected.other.items() if TASK_FIELDS.listed_as(column) == "conversation")
    return next(names, "")


def _same_task(case: CaseResult) -> Hashable:
    """Two recordings of one task differ in their user's words too. No other case is paired this way."""
    return (case.id, canonical_json(case.expected)) if case.trace.transcript and not case.id.isdecimal() else object()


# Where several cases ask the same, the closest likeness decides.
_LIKENESSES: tuple[Callable[[CaseResult], Hashable], ...] = (
    lambda case: (case.id, case.question, canonical_json(case.expected)) if not case.history else object(),
    _same_task,
    lambda case: (case.id, _asked(case), canonical_json(case.expected)),
    lambda case: (_asked(case), canonical_json(case.expected)),
    lambda case: (case.id, _asked(case)),
    _asked,
)
_QUESTION_ALONE: tuple[Callable[[CaseResult], Hashable], ...] = (
    lambda case: (case.id, question_key(case.question)),
    lambda case: question_key(case.question),
)


def _lacks_turns(run: Run) -> bool:
    """Version 1.0, which wrote no `made_at`, asked each question alone, whichever columns named its earlier turns."""
    return run.made_at is None


def pair_cases(first: Run, second: Run) -> Pairing:
    """No case is in two pairs, and different questions are never paired."""
    partners: dict[str, CaseResult] = {}
    left_first, left_second = first.cases, second.cases
    likenesses = _LIKENESSES + (_QUESTION_ALONE if _lacks_turns(first) or _lacks_turns(second) else ())
    for likeness in likenesses:
        waiting: dict[Hashable, deque[CaseResult]] = defaultdict(deque)
        for case in left_second:
            waiting[likeness(case)].append(case)
        for case in left_first:
            if alike := waiting.get(likeness(case)):
                partners[case.id] = alike.popleft()
        taken = {case.id for case in partners.values()}
        left_first = [case for case in left_first if case.id not in partners]
        left_second = [case for case in left_second if case.id not in taken]
    pairs = [(case, partners[case.id]) for case in first.cases if case.id in partners]
    return Pairing(pairs, left_first, left_second)


def broken_cases(first: Run, second: Run) -> list[CaseResult]:
    """The second run's cases that passed in the first, and do not now."""
    return [new for old, new in pair_cases(first, second).pairs if old.passed and not new.passed]
