"""The open suite: its source, and what was read from it. A change to either makes a new workspace."""

from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from app.storage.saved_runs import short_hash
from workflow.evaluation.own_checks import CheckFunction, OwnChecks
from workflow.retrieval.index import IndexCache
from workflow.suite.built_in import built_in_names
from workflow.suite.fields import QUESTION_FIELDS
from workflow.suite.suite import Suite
from workflow.trace.conversations import conversations_in
from workflow.trace.task import Corpus
from workflow.validation.errors import InputError, Problem
from workflow.workspace.answer_sets import WORKFLOW, answer_sets
from workflow.workspace.source import Source, read_source

if TYPE_CHECKING:
    from workflow.analysis.diagnosis.replay import Replayer
    from workflow.workspace.editable import Editable
    from workflow.workspace.preview import Preview

PYTHON, URL, MODEL = "python", "url", "model"
# These answer only when the user asks.
LIVE = {PYTHON: "Your Python function", URL: "Your assistant at a URL", MODEL: "A live model"}


class PageChecks(NamedTuple):
    """The checks that a person put on every case from the page."""

    # The names of their own checks, and the functions once they have had that code run in this tab.
    needed: tuple[str, ...] = ()
    functions: tuple[CheckFunction, ...] = ()
    grounded: bool = False


class Workspace:
    """`suite` is None where the source cannot be read, and `problems` then says why."""

    def __init__(
        self, key: str, source: Source, checking: PageChecks | None = None, indexes: IndexCache | None = None
    ) -> None:
        self.key, self.source, self.is_built_in = key, source, key in built_in_names()
        self.checking = checking or PageChecks()
        self.own_checks = OwnChecks(self.checking.functions, source.attachment)
        self.suite: Suite | None = None
        self.problems: list[Problem] = []
        # Whether its only check is the one that the page supplies: that answers are grounded.
        self.is_log = False
        try:
            self.suite = self._read()
        except InputError as error:
            self.problems = error.problems
        corpus = self.suite.corpus if self.suite else Corpus()
        # An edit to a case leaves the documents as they were, and so their indexes too.
        self.indexes = indexes if indexes and indexes.corpus == corpus else IndexCache(corpus)

    def _read(self) -> Suite:
        read = partial(read_source, self.source, is_built_in=self.is_built_in, may_be_empty=True, keeps_faulty=True)
        suite = read(needs_checks=not (self.own_checks.on_every_case or self.checking.grounded))
        if not self.own_checks.on_every_case and _is_log(self.source, suite):
            self.is_log, suite = True, read(needs_checks=False)
        if self.checking.needed:
            return replace(suite, own_checks=list(dict.fromkeys([*suite.own_checks, *self.checking.needed])))
        return suite

    @property
    def is_grounded(self) -> bool:
        return self.checking.grounded or self.is_log

    @cached_property
    def sets(self) -> dict[str, str]:
        """Who can answer out of the suite's own files, the likeliest first."""
        return answer_sets(self.source, self.suite)

    @cached_property
    def candidates(self) -> dict[str, str]:
        return self.sets | LIVE

    @cached_property
    def asked(self) -> dict[str, str]:
        """A hash of each task, and of the turns before it, by its id."""
        hashes = {}
        for turns in conversations_in(case.task for case in (self.suite.cases if self.suite else [])):
            earlier = ""
            for task in turns:
                earlier = hashes[task.id] = short_hash([earlier, task] if earlier else task)
        return hashes

    @cached_property
    def documents_hash(self) -> str:
        return short_hash(self.indexes.corpus)

    @cached_property
    def previews(self) -> list["Preview"]:
        from workflow.workspace.preview import preview, tables_of

        return [preview(self.source, file, role) for file, role in tables_of(self.source).items()]

    @cached_property
    def editable(self) -> "Editable | None":
        from workflow.workspace.editable import Editable

        return Editable(self.source, self.suite) if self.suite else None

    @cached_property
    def replayer(self) -> "Replayer | None":
        """None where there is no workflow to replay, or no dev case."""
        from workflow.analysis.diagnosis.replay import Replayer

        if not self.suite or WORKFLOW not in self.candidates:
            return None
        if all(case.expected.held_out for case in self.suite.cases):
            return None
        return Replayer(self.suite, self.indexes, self.own_checks)


def _is_log(source: Source, suite: Suite) -> bool:
    """Answers with their passages, and no check at all."""
    if not suite.cases or any(case.expected.checks_answer or case.expected.judgments for case in suite.cases):
        return False
    if suite.answers:
        return "contexts" in map(QUESTION_FIELDS.named, suite.answers.header)
    from workflow.workspace.preview import sheet_of

    with suppress(InputError):
        return any("contexts" in sheet_of(source, name, "answers").fields for name in source.having("answers"))
    return False
