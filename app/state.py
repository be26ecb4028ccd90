"""Everything that the views show. Actions change it; views only read it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from app.derived import Derived, Inputs
from app.route import Route
from app.shelf import Shelf
from app.workspace import MODEL, PYTHON, Workspace
from workflow.meaning.records import WORDS
from workflow.runs.notes import Notes
from workflow.runs.run import Run
from workflow.sources.answer_sets import WORKFLOW
from workflow.suite.model import Split
from workflow.supervision.progress import Progress
from workflow.validation.errors import Problem

if TYPE_CHECKING:
    from app.editing import Draft
    from workflow.analysis.audit import Weakness
    from workflow.analysis.explain import Explanation
    from workflow.analysis.judge_trust import Pairwise
    from workflow.analysis.sweep import Sweep
    from workflow.runs.review import Review


class Notice(NamedTuple):
    """A message at the foot of the page."""

    text: str
    is_error: bool = False
    problems: list[Problem] | None = None
    undo: Callable[[], Awaitable[None]] | None = None


class Live(NamedTuple):
    """The run for what is on screen, or why there is none. With neither, it was cancelled."""

    run: Run | None = None
    problems: tuple[Problem, ...] = ()


class State:
    """What a person chose or wrote is held plainly. What follows from that is `Derived`."""

    def __init__(self, workspace: Workspace, shelf: Shelf) -> None:
        self.route = Route()
        self.workspace = workspace
        self.shelf = shelf
        # The names of the user's own suites, by key.
        self.suites: dict[str, str] = {}
        self.test_scorings = 0
        # Counts the presses of a button that runs again although nothing has changed.
        self.requests = 0
        # Set while the held-out cases are shown, to the choices under which they were asked for.
        self.held_out_under: Inputs | None = None

        # These two are replaced, never changed in place, since they are inputs.
        self.reviews: dict[str, list[Review]] = {}
        self.typed: dict[str, str] = {}
        self.notes: dict[str, Notes] = {}

        self.live: Derived[Live] = Derived(self._run_inputs)
        self._reviewed: Derived[Run] = Derived(lambda: (self.unreviewed, self.reviews))
        # The answers of a function or a model, which are collected only when the user asks.
        self._answers: dict[tuple[str, Split], Derived[Run]] = {}
        self.explanations: Derived[dict[str, Explanation]] = Derived(lambda: (self.workspace, self.route.settings))
        self.sweep: Derived[Sweep] = Derived(lambda: (self.workspace, self.route.settings.rates))
        self.audit: Derived[list[Weakness]] = Derived(lambda: (self.workspace, list(self.shelf.runs)))
        # By the digests of the two runs.
        self.pairwise: dict[tuple[str, str], Pairwise] = {}

        # Text that is not a valid setting yet, and messages that belong beside a control.
        self.invalid: dict[str, str] = {}
        self.messages: dict[str, str] = {}
        self.draft: Draft | None = None
        # The key is in this tab's memory alone, and is tied to the first host that it is sent to.
        self.key = ""
        self.key_host = ""

        # Whether the local model's files are in this browser.
        self.has_model = False

        self.progress: Progress | None = None
        self.notice: Notice | None = None
        self.storage_fault = ""

    @property
    def candidate(self) -> str:
        """Who answers: the one in the route, or else the likeliest."""
        candidates = self.workspace.candidates
        return self.route.candidate if self.route.candidate in candidates else next(iter(candidates))

    @property
    def choices(self) -> Inputs:
        """What the person has chosen to run."""
        return self.workspace, self.candidate, self.route.settings, self.route.grounded

    @property
    def split(self) -> Split:
        return "test" if self.held_out_under == self.choices else "dev"

    @property
    def answers(self) -> Derived[Run]:
        """What the chosen function or model answered."""
        key = self.candidate, self.split
        if key not in self._answers:
            self._answers[key] = Derived(partial(self._answer_inputs, *key))
        return self._answers[key]

    @property
    def unreviewed(self) -> Run | None:
        """The live run before the user's decisions."""
        live = self.live.value
        return live.run if live else None

    @property
    def run(self) -> Run | None:
        """The live run."""
        unreviewed = self.unreviewed
        if not (unreviewed and self.reviews):
            return unreviewed
        from app.sampling import reviewed

        return self._reviewed.value or self._reviewed.keep(reviewed(unreviewed, self.reviews))

    @property
    def problems(self) -> list[Problem]:
        """Why the suite or its answers cannot be used."""
        live = self.live.value
        return self.workspace.problems or list(live.problems if live else ())

    @property
    def explained(self) -> dict[str, "Explanation"]:
        """The failed cases of the live run that have been explained so far."""
        return (self.can_replay and self.explanations.value) or {}

    @property
    def can_replay(self) -> bool:
        return self.run is not None and self.candidate == WORKFLOW and self.split == "dev" and not self._is_by_meaning

    @property
    def _is_by_meaning(self) -> bool:
        """A replay applies the word checks alone, so it cannot explain such a run."""
        run = self.unreviewed
        return self.route.grounded or bool(run and run.meaning and run.meaning.grader != WORDS)

    def form(self, name: str, defaults: dict[str, str]) -> dict[str, str]:
        """A form's fields, as typed or else at their defaults."""
        return {field: self.typed.get(f"{name}/{field}", default) for field, default in defaults.items()}

    def go(self, **changes: object) -> None:
        """Changes fields of the route."""
        self.route = msgspec.structs.replace(self.route, **changes)

    def _run_inputs(self) -> Inputs:
        answers = self.answers.value if self.candidate in (PYTHON, MODEL) else None
        return *self.choices, self.split, self.requests, answers

    def _answer_inputs(self, candidate: str, split: Split) -> Inputs:
        workspace = self.workspace
        # Each scoring of the held-out cases is counted, so their answers serve for one request alone.
        inputs = workspace.key, workspace.asked, split == "test" and self.requests
        if candidate != MODEL:
            return inputs
        bearing = (f"assistant {workspace.key}/", "connection/endpoint", "connection/model", "connection/protocol")
        typed = {name: text for name, text in self.typed.items() if name.startswith(bearing)}
        return *inputs, workspace.indexes, self.route.settings, typed
