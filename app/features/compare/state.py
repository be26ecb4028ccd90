"""The runs that Compare can show: those on the shelf, or the open suite's sets of answers."""

from typing import NamedTuple

from msgspec.structs import replace

from app.core.state import State
from workflow.runs.run import CaseResult, Run
from workflow.workspace.answer_sets import IN_TABLE

SETS, FROZEN = "sets", "frozen"


class NamedRun(NamedTuple):
    """A run under its name for people."""

    name: str
    run: Run


def set_key(name: str) -> str:
    """A set's key in the route, which has no space in it."""
    return name.encode().hex()


def compares_sets(state: State) -> bool:
    """Whether Compare is open, and on the sets."""
    route = state.route
    if route.view != "compare" or len(state.workspace.sets) < 2:
        return False
    return route.among == SETS or (route.among != FROZEN and len(state.all_frozen) < 2)


def frozen_names(state: State) -> dict[str, str]:
    """What each frozen run is called wherever it is shown."""
    numbers = state.shelf.numbers
    names = {key: run.name or f"Run {numbers[key]}" for key, run in state.shelf.runs.items()}
    return names | {key: run.name for key, run in (state.run_files.open if state.run_files else {}).items()}


def comparable_runs(state: State) -> dict[str, NamedRun]:
    """By key."""
    if not compares_sets(state):
        runs, names = state.frozen, frozen_names(state)
        # Two runs from files are there to be compared with each other, not with whatever is on the shelf.
        from_files = state.run_files.open if state.run_files else {}
        keys = from_files if len(from_files) > 1 and state.route.among != FROZEN else names
        return {key: NamedRun(names[key], runs[key]) for key in keys}
    workspace, found = state.workspace, {}
    # A downloaded suite names the set that was scored last, which is no baseline for the others.
    latest = workspace.suite.answered_by if workspace.suite and not workspace.is_built_in else ""
    for name, live in sorted((state.set_runs.value or {}).items(), key=lambda item: item[0] == latest):
        if live.run:
            label = live.run.candidate.name if name == IN_TABLE else workspace.sets[name]
            found[set_key(name)] = NamedRun(label, state.reviewed(live.run, workspace.key, name))
    return found


def chosen(state: State) -> dict[str, NamedRun]:
    """Those that are ticked, the baseline first."""
    ticked = [item for item in comparable_runs(state).items() if item[0] not in state.route.without.split()]
    return dict(sorted(ticked, key=lambda item: item[0] != state.route.baseline))


def as_asked(state: State, runs: list[Run]) -> list[Run]:
    """For pairing. A question that the baseline's file lacks was not fixed. One that a later file lacks still broke."""
    if not (runs and compares_sets(state)):
        return runs
    return [replace(runs[0], cases=[case for case in runs[0].cases if not _was_not_asked(case)]), *runs[1:]]


def _was_not_asked(case: CaseResult) -> bool:
    answer = case.trace.answer
    return case.is_flagged and bool(answer.flaw) and answer.text is None and answer.label is None


def pair_key(first: Run, second: Run) -> str:
    """Where a judge's comparison of the two is stored."""
    return f"{first.digest}:{second.digest}"
