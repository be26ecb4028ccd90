"""Everything that the views show. Actions change it; views only read it."""

from collections.abc import Callable
from io import StringIO
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import msgspec

from app.core.workspace import Workspace
from app.route import Route
from app.storage.saved_runs import SavedRun
from app.storage.shelf import Shelf
from app.storage.store import Store
from app.storage.undo import History
from workflow.evaluation.own_checks import CheckFunction
from workflow.matching.claims.records import WORDS
from workflow.runs.run import CaseResult, Notes, Run
from workflow.runtime.progress import Progress
from workflow.suite.suite import Split
from workflow.validation.errors import Problem
from workflow.workspace.answer_sets import WORKFLOW

if TYPE_CHECKING:
    from app.features.history.state import RunFiles
    from app.features.upload.state import Intake
    from workflow.analysis.audit.weaknesses import Weakness
    from workflow.analysis.diagnosis.explain import Explanation
    from workflow.analysis.diagnosis.sweep import Sweep
    from workflow.analysis.trust import Pairwise
    from workflow.analysis.variants.table import Variants
    from workflow.candidates.remote.target import Received
    from workflow.generation.packs import Pack as WritingPack
    from workflow.graders.judge.packs import Pack
    from workflow.reports.findings import Finding
    from workflow.runs.review import Reviews
    from workflow.trace.task import Task

Value = TypeVar("Value")
Inputs = tuple[object, ...]


class Derived(Generic[Value]):
    """The latest value, which counts only while `inputs()` gives what it was computed from."""

    def __init__(self, inputs: Callable[[], Inputs]) -> None:
        self.inputs = inputs
        self._latest: tuple[Inputs, Value] | None = None

    @property
    def value(self) -> Value | None:
        if self._latest and self._latest[0] == self.inputs():
            return self._latest[1]
        return None

    @property
    def latest(self) -> Value | None:
        """The value that was kept last, even if it no longer counts."""
        return self._latest[1] if self._latest else None

    def keep(self, value: Value, inputs: Inputs | None = None) -> Value:
        """Work that took time passes the inputs that it started from."""
        self._latest = self.inputs() if inputs is None else inputs, value
        return value


_VIEWS_OF_ONE_RUN = ("workbench", "review", "decide")


class Notice(NamedTuple):
    """A message at the foot of the page."""

    text: str
    is_error: bool = False
    problems: list[Problem] | None = None
    offers_undo: bool = False


class Live(NamedTuple):
    """The run for what is on screen, or why there is none. With neither, it was cancelled."""

    run: Run | None = None
    problems: tuple[Problem, ...] = ()


def frozen_scope(slot: str) -> str:
    """Where the notes and the decisions of a frozen run are filed. A suite's decisions are under its key."""
    return f"run:{slot}"


class State:
    """What a person chose or wrote is held plainly. What follows from that is `Derived`."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self.route = Route()
        self.workspace = workspace
        self.store, self.shelf, self.history = store, Shelf(store), History(store)
        # The names of the user's own suites by key, and the key of the copy that an edit made of a built-in one.
        self.suites: dict[str, str] = {}
        self.copies: dict[str, str] = {}
        self.test_scorings = 0
        # Counts the presses of a button that runs again although nothing has changed.
        self.requests = 0
        # Set while the held-out cases are shown, to the choices under which they were asked for.
        self.held_out_under: Inputs | None = None

        # These three are replaced, never changed in place, since they are inputs.
        self.decisions: dict[str, Reviews] = {}
        self.typed: dict[str, str] = {}
        self.saved: dict[str, SavedRun] = {}
        self.notes: dict[str, Notes] = {}
        # What judges have said, as the engine caches it. It is known by content, so it serves every suite.
        self.judgments: dict[str, bytes] = {}
        # By the digests of the two runs.
        self.pairwise: dict[str, Pairwise] = {}
        # The functions of each text of own checks that the user has had run in this tab.
        self.loaded_checks: dict[str, tuple[CheckFunction, ...]] = {}
        # What has changed since the chosen function or model answered.
        self.stale: tuple[str, ...] = ()

        self.live: Derived[Live] = Derived(lambda: (*self.choices, self.split, self.requests, self.answers, self.stale))
        self.set_runs: Derived[dict[str, Live]] = Derived(
            lambda: (self.workspace, self.route.settings, self.saved, self.requests)
        )
        self.explanations: Derived[dict[str, Explanation]] = Derived(lambda: (self.workspace, self.route.settings))
        self.sweep: Derived[Sweep] = Derived(lambda: (self.workspace, self.route.settings))
        # The latest sweep of variants of the built-in workflow. A live assistant's is among the saved runs.
        self.variant_runs: Derived[dict[str, list[Run]]] = Derived(lambda: (self.workspace,))
        self.variant_table: tuple[list[Run], Variants] | None = None
        self.audit: Derived[list[Weakness]] = Derived(lambda: (self.workspace, list(self.shelf.runs), self.live_run))
        self.judgeable: Derived[list[CaseResult]] = Derived(lambda: (self.live_run,))
        self.packs: Derived[list[Pack]] = Derived(
            lambda: (self.live_run, self.set_runs.value, self.route, self.typed, len(self.judgments))
        )
        self.writing_packs: Derived[list[WritingPack] | str] = Derived(lambda: (self.workspace, self.typed))
        self.uncovered: Derived[list[str]] = Derived(lambda: (self.workspace,))
        # Those of the run that was drawn last.
        self.findings: tuple[Run, dict[str, Finding]] | None = None
        self._reviewed: dict[str, tuple[Run, Reviews, Run]] = {}

        # Text that is not a valid setting yet, and messages that belong beside a control.
        self.invalid: dict[str, str] = {}
        self.messages: dict[str, str] = {}
        # Files that wait in the preview, and are not stored yet.
        self.intake: Intake | None = None
        self.run_files: RunFiles | None = None
        # The key is in this tab's memory alone, and is tied to the first host that it is sent to.
        self.key = ""
        self.key_host = ""
        # So are the headers for the user's own URL. `reply` is what it said to one question.
        self.headers = self.headers_origin = ""
        self.pasted_headers: list[str] = []
        self.reply: tuple[Task, Received] | None = None
        self.pastes = 0

        # Whether the local model's files are in this browser.
        self.has_model = False
        # Whether the user has agreed to download the search model, and whether work waits for that.
        self.allows_search_model = self.lacks_search_model = False

        # What the user's own code printed in its latest run.
        self.printed = StringIO()

        self.progress: Progress | None = None
        self.notice: Notice | None = None

    @property
    def candidate(self) -> str:
        """Who answers: the one in the route, or else the likeliest."""
        candidates = self.workspace.candidates
        return self.route.candidate if self.route.candidate in candidates else next(iter(candidates))

    @property
    def choices(self) -> Inputs:
        """What the person has chosen to run."""
        return self.workspace, self.candidate, self.route.settings

    @property
    def split(self) -> Split:
        return "test" if self.held_out_under == self.choices else "dev"

    @property
    def answers_name(self) -> str:
        """Each scoring of the held-out cases is counted, so their answers serve for one request alone."""
        return f"answers {self.candidate}" + (f" {self.requests}" if self.split == "test" else "")

    @property
    def answers(self) -> SavedRun | None:
        """What the chosen function or model answered."""
        return self.saved.get(self.answers_name)

    @property
    def all_frozen(self) -> dict[str, Run]:
        """The runs on the shelf, and those from files that are on screen."""
        return self.shelf.runs | (self.run_files.open if self.run_files else {})

    @property
    def slot(self) -> str:
        """The key of the frozen run that is open in place of the live one, if there is one."""
        route = self.route
        return route.run if route.run and route.view in _VIEWS_OF_ONE_RUN and route.run in self.all_frozen else ""

    @property
    def scope(self) -> str:
        """Where the decisions on the open run are filed."""
        return frozen_scope(self.slot) if self.slot else self.workspace.key

    @property
    def reviews(self) -> "Reviews":
        return self.decisions.get(self.scope, {})

    @property
    def unreviewed(self) -> Run | None:
        """The open run before the user's decisions."""
        if self.slot:
            return self.all_frozen[self.slot]
        live = self.live.value
        return live.run if live else None

    @property
    def live_run(self) -> Run | None:
        live = self.live.value
        return self.reviewed(live.run, self.workspace.key) if live and live.run else None

    @property
    def frozen(self) -> dict[str, Run]:
        """Each with the decisions that were made on it here."""
        return {slot: self.reviewed(run, frozen_scope(slot)) for slot, run in self.all_frozen.items()}

    @property
    def run(self) -> Run | None:
        """The open run: a frozen one, or else the live one."""
        return self.frozen[self.slot] if self.slot else self.live_run

    def reviewed(self, run: Run, scope: str, use: str = "") -> Run:
        """The run with the decisions of that scope. The latest result is kept for each scope and `use`."""
        reviews = self.decisions.get(scope)
        if not reviews:
            return run
        from app.core.sampling import reviewed

        known = self._reviewed.get(scope + use)
        if not (known and known[0] is run and known[1] is reviews):
            known = self._reviewed[scope + use] = run, reviews, reviewed(run, reviews)
        return known[2]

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
        """A replay applies the word checks alone, so it cannot explain a run that was graded by meaning."""
        run = self.unreviewed
        if run is None or self.slot or self.candidate != WORKFLOW or self.split != "dev":
            return False
        return not (self.route.grounded or (run.meaning and run.meaning.grader != WORDS))

    def form(self, name: str, defaults: dict[str, str]) -> dict[str, str]:
        """A form's fields, as typed or else at their defaults."""
        return {field: self.typed.get(f"{name}/{field}", default) for field, default in defaults.items()}

    def own_form(self, name: str) -> str:
        """The name of a form that each suite has one of."""
        return f"{name} {self.workspace.key}"

    def go(self, **changes: object) -> None:
        """Changes fields of the route."""
        self.route = msgspec.structs.replace(self.route, **changes)
