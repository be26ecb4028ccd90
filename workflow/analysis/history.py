"""Runs over time. Each is reduced to a few figures and a byte for each case, so only one is ever in memory."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from workflow.presentation.phrases import shorten
from workflow.runs.breakdowns import group_scores, latency_of
from workflow.runs.intervals import likely_rates
from workflow.runs.pairing import lasting_keys
from workflow.runs.run import PARTIAL, Group, Run
from workflow.runs.storage import read_runs
from workflow.validation.errors import InputError, Problem, refuse

PASSED, FAILED, UNGRADED, ABSENT = "+", "x", "?", " "
SERVED_HISTORY = "runs/history.json"
_MARKS = {"complete": PASSED, "handled": PASSED, "failed": FAILED, "ungraded": UNGRADED}


class PastRun(Struct, frozen=True):
    """One run's figures. `broken` and `fixed` count from the latest earlier run that graded each case."""

    name: str
    made_at: str | None
    commit: str | None
    passed: int
    cases: int
    interval: tuple[float, float]
    p95_ms: float | None
    suite: str
    # The file that holds it, and what tells it from any other run.
    file: str
    key: str
    suite_changed: bool = False
    broken: int = 0
    fixed: int = 0
    groups: list[Group] = []

    @property
    def dated_name(self) -> str:
        return f"{self.name} ({self.made_at[:10]})" if self.made_at else self.name


class PastCase(Struct, frozen=True):
    """`first_failed` names the run in which it last began to fail, and is None unless it is failing now."""

    id: str
    question: str
    first_failed: str | None
    # How often it went between passing and failing, and its mark in each run.
    flips: int
    outcomes: str


class RunHistory(Struct, frozen=True):
    """`cases` are those that fail in the latest run, and `flipping` those that have changed more than once."""

    runs: list[PastRun]
    cases: list[PastCase]
    flipping: list[PastCase]
    warnings: list[str]


def run_key(run: Run) -> str:
    """Two runs with the same results have one digest, but not one time."""
    return "file-" + sha256(f"{run.digest} {run.made_at} {run.measured_ms}".encode()).hexdigest()[:16]


class _Entry(NamedTuple):
    # When it was made, and then when its file was written.
    order: tuple[float, float]
    run: PastRun
    is_named: bool
    fingerprint: str
    marks: bytearray
    # How many of its verdicts a person or a grader gave.
    settled: int


class HistoryBuilder:
    """Takes files in any order."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, list[_Entry]] = defaultdict(list)
        self._positions: dict[Hashable, int] = {}
        # For each case, its id and question in the latest run that has it.
        self._labels: list[tuple[tuple[float, float], str, str]] = []
        self.skipped: list[Problem] = []

    def add(self, file: str, data: bytes, written_at: float = 0) -> None:
        """A file that is no sound run is noted in `skipped`."""
        try:
            runs = read_runs(file, data)
        except InputError as error:
            self.skipped += error.problems[:1]
            return
        for number, (run, _, _) in enumerate(runs, 1):
            if PARTIAL in run.holds:
                self.skipped.append(Problem(file, None, "it is a partial run, which says nothing of the trend."))
                continue
            name = PurePosixPath(file).stem + (f"#{number}" if len(runs) > 1 else "")
            self._add(run, file, name, (_seconds(run.made_at, written_at), written_at))

    def _add(self, run: Run, file: str, name: str, order: tuple[float, float]) -> None:
        marks = bytearray(ABSENT.encode()) * (len(self._labels) + len(run.cases))
        keys = lasting_keys(run)
        seen = Counter(keys)
        for case, key in zip(run.cases, keys, strict=True):
            position = self._positions.setdefault((key, case.id) if seen[key] > 1 else key, len(self._labels))
            if position == len(self._labels) or self._labels[position][0] <= order:
                self._labels[position : position + 1] = [(order, case.id, case.question)]
            marks[position] = ord(_MARKS[case.outcome])
        totals, latency, (low, high) = run.totals, latency_of(run.cases), likely_rates(run.cases)
        figures = totals.passed, totals.cases, (round(low, 4), round(high, 4)), latency.p95_ms if latency else None
        past = PastRun(run.name or name, run.made_at, run.commit, *figures, run.suite.name, file, run_key(run))
        past = replace(past, groups=group_scores(run.cases))
        # A copy that was reviewed or judged has its original's time, and takes its place.
        made = (run.made_at, run.suite.fingerprint, run.candidate.name, run.name) if run.made_at else past.key
        settled = sum(
            bool(verdict.decided_by or verdict.judge or verdict.grader) for case in run.cases for verdict in case.checks
        )
        entry = _Entry(order, past, bool(run.name), run.suite.fingerprint, marks, settled)
        for known in self._entries[made]:
            if known.run.key == past.key or known.settled > settled:
                return
        self._entries[made] = [*(known for known in self._entries[made] if known.settled == settled), entry]

    def result(self) -> RunHistory:
        """Raises `InputError` if no file held a run."""
        if not self._entries:
            raise (
                InputError(self.skipped)
                if self.skipped
                else refuse("", "There is no run there. Write some with `stagecheck run -o`.")
            )
        entries = sorted(chain(*self._entries.values()), key=lambda entry: (entry.order, entry.run.file))
        rows = [entry.marks.decode().ljust(len(self._labels))[: len(self._labels)] for entry in entries]
        outcomes = ["".join(column) for column in zip(*rows, strict=True)]
        runs = _with_changes(entries, outcomes)
        cases = [
            _past_case(*label[1:], outcome, runs)
            for label, outcome in zip(self._labels, outcomes, strict=True)
            if FAILED in outcome
        ]
        failing = [case for case in cases if case.first_failed is not None]
        flipping = sorted((case for case in cases if case.flips > 1), key=lambda case: -case.flips)
        warnings = [f"Skipped: {problem}" for problem in self.skipped]
        if undated := sum(run.made_at is None for run in runs):
            warnings.append(f"Runs with no date are placed by the time of their file: {undated:,}.")
        if len(suites := list(dict.fromkeys(run.suite for run in runs))) > 1:
            warnings.append(
                f"These are runs of several suites ({shorten(', '.join(suites))}), so the trend may mislead."
            )
        return RunHistory(runs, failing, flipping, warnings)


def _seconds(made_at: str | None, otherwise: float) -> float:
    try:
        moment = datetime.fromisoformat(made_at or "")
    except ValueError:
        return otherwise
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _with_changes(entries: list[_Entry], outcomes: list[str]) -> list[PastRun]:
    changes: Counter[tuple[int, str]] = Counter()
    for outcome in outcomes:
        graded = (
            [(position, mark) for position, mark in enumerate(outcome) if mark in (PASSED, FAILED)]
            if FAILED in outcome
            else []
        )
        changes.update(later for earlier, later in pairwise(graded) if earlier[1] != later[1])
    names = Counter(entry.run.name for entry in entries)
    runs = []
    for position, entry in enumerate(entries):
        name = entry.run.name
        if names[name] > 1 and not entry.is_named:  # As where each job's run.json is in a folder of its own.
            name = f"{PurePosixPath(entry.run.file).parent.name}/{name}".lstrip("/")
        has_changed = position > 0 and entry.fingerprint != entries[position - 1].fingerprint
        broken, fixed = changes[position, FAILED], changes[position, PASSED]
        runs.append(replace(entry.run, name=name, suite_changed=has_changed, broken=broken, fixed=fixed))
    return runs


def _past_case(name: str, question: str, outcomes: str, runs: list[PastRun]) -> PastCase:
    """An outage or an absence neither ends a failure nor begins one."""
    graded = outcomes.replace(UNGRADED, "").replace(ABSENT, "")
    flips = graded.count(PASSED + FAILED) + graded.count(FAILED + PASSED)
    is_failing = outcomes[-1] != ABSENT and graded.endswith(FAILED)
    return PastCase(name, question, began_in(outcomes, runs).name if is_failing else None, flips, outcomes)


def began_in(outcomes: str, runs: list[PastRun]) -> PastRun:
    """The run in which a case's latest spell of failures began."""
    return runs[outcomes.index(FAILED, outcomes.rfind(PASSED, 0, outcomes.rindex(FAILED)) + 1)]


def worth_a_look(history: RunHistory) -> str:
    """The case of the latest run that began to fail most lately, if any fails."""
    return max(history.cases, key=lambda case: case.outcomes.rfind(PASSED)).id if history.cases else ""


def served_path(run: PastRun) -> str:
    """Where `stagecheck view` serves the run's file."""
    return f"runs/{run.key}.json"
