"""Everything that the views show. Actions change it; views only read it."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from app.route import Route
from app.shelf import Shelf
from app.workspace import WORKFLOW, Workspace
from workflow.runs.notes import Notes
from workflow.runs.run import Run
from workflow.suite.model import Split
from workflow.supervision.progress import Progress
from workflow.validation.errors import Problem

if TYPE_CHECKING:
    from app.editing import Draft
    from app.preview import Preview
    from workflow.analysis.audit import Weakness
    from workflow.analysis.explain import Explanation
    from workflow.analysis.judge_trust import Pairwise
    from workflow.analysis.sweep import Sweep
    from workflow.runs.review import Review


class Notice(NamedTuple):
    text: str
    is_error: bool = False
    problems: list[Problem] | None = None
    undo: Callable[[], Awaitable[None]] | None = None


class State:
    def __init__(self, workspace: Workspace, shelf: Shelf) -> None:
        self.route = Route()
        self.workspace = workspace
        self.shelf = shelf
        # The user's own suites, by key.
        self.suites: dict[str, str] = {}
        self.split: Split = "dev"
        self.test_scorings = 0

        # The live run before and after the user's reviews, or why there is none.
        self.unreviewed: Run | None = None
        self.run: Run | None = None
        self.run_problems: list[Problem] = []
        self.reviews: dict[str, list[Review]] = {}
        self.notes: dict[str, Notes] = {}

        # Analyses, each dropped when what it describes changes.
        self.explanations: dict[str, Explanation] = {}
        self.sweep: Sweep | None = None
        self.audit: list[Weakness] | None = None
        self.pairwise: dict[tuple[str, str], Pairwise] = {}

        # What was typed into forms and is worth finding again after a reload, by `form/field`.
        self.typed: dict[str, str] = {}
        # Text that is not a valid setting yet, and messages that belong beside a control.
        self.invalid: dict[str, str] = {}
        self.messages: dict[str, str] = {}
        self.draft: Draft | None = None
        self.previews: list[Preview] | None = None
        # The key is in this tab's memory alone, and is tied to the first host that it is sent to.
        self.key = ""
        self.key_host = ""

        self.progress: Progress | None = None
        self.notice: Notice | None = None
        self.storage_fault = ""

    @property
    def candidate(self) -> str:
        return self.workspace.chosen(self.route.candidate)

    @property
    def can_replay(self) -> bool:
        return self.run is not None and self.candidate == WORKFLOW and self.split == "dev"

    def form(self, name: str, defaults: dict[str, str]) -> dict[str, str]:
        return {field: self.typed.get(f"{name}/{field}", default) for field, default in defaults.items()}

    def go(self, **changes: object) -> None:
        self.route = msgspec.structs.replace(self.route, **changes)
