"""The open suite: its source, and what was read from it. A change to either makes a new workspace."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from workflow.assistant.task import Corpus, Task
from workflow.evaluation.own_checks import CheckFunction, OwnChecks
from workflow.pipeline.index_cache import IndexCache
from workflow.sources.answer_sets import WORKFLOW, answer_sets
from workflow.sources.source import Source, read_source
from workflow.suite.built_in import built_in_names
from workflow.suite.fields import QUESTION_FIELDS
from workflow.suite.model import Suite
from workflow.validation.errors import InputError, Problem

if TYPE_CHECKING:
    from workflow.analysis.replay import Replayer
    from workflow.sources.preview import Preview

PYTHON, MODEL = "python", "model"


class Workspace:
    """`suite` is None where the source cannot be read, and `problems` then says why."""

    def __init__(
        self, key: str, source: Source, checks: Sequence[CheckFunction] = (), indexes: IndexCache | None = None
    ) -> None:
        self.key, self.source, self.is_built_in = key, source, key in built_in_names()
        self.own_checks = OwnChecks(checks, source.attachment)
        self.suite: Suite | None = None
        self.problems: list[Problem] = []
        try:
            self.suite = self.read(source)
        except InputError as error:
            self.problems = error.problems
        corpus = self.suite.corpus if self.suite else Corpus()
        # An edit to a case leaves the documents as they were, and so their indexes too.
        self.indexes = indexes if indexes and indexes.corpus == corpus else IndexCache(corpus)

    def read(self, source: Source) -> Suite:
        """The suite that a source would give here. Raises `InputError`."""
        read = partial(read_source, source, is_built_in=self.is_built_in, may_be_empty=True)
        try:
            return read(needs_checks=not self.own_checks.on_every_case)
        except InputError as error:
            with suppress(InputError):
                if _is_log(suite := read(needs_checks=False)):
                    return suite
            raise error

    @cached_property
    def is_log(self) -> bool:
        """Whether its only check is the one that the page supplies: that answers are grounded."""
        return self.suite is not None and not self.own_checks.on_every_case and _is_log(self.suite)

    @cached_property
    def candidates(self) -> dict[str, str]:
        """Who can answer, the likeliest first."""
        return answer_sets(self.source, self.suite) | {PYTHON: "Your Python function", MODEL: "A live model"}

    @cached_property
    def asked(self) -> tuple[list[tuple[Task, bool]], list[str]] | None:
        """All that an assistant's answers depend on, documents aside: the tasks of each split, and the labels."""
        if not self.suite:
            return None
        return [(case.task, case.expected.held_out) for case in self.suite.cases], self.suite.policy.labels

    @cached_property
    def previews(self) -> list["Preview"]:
        from workflow.sources.preview import previews

        return previews(self.source)

    @cached_property
    def replayer(self) -> "Replayer | None":
        """None where there is no workflow to replay, or no dev case."""
        from workflow.analysis.replay import Replayer

        if not self.suite or WORKFLOW not in self.candidates:
            return None
        if all(case.expected.held_out for case in self.suite.cases):
            return None
        return Replayer(self.suite, self.indexes, self.own_checks)


def _is_log(suite: Suite) -> bool:
    """Answers with their passages, and no check at all."""
    if not suite.answers or any(case.expected.checks_answer or case.expected.judgments for case in suite.cases):
        return False
    return "contexts" in map(QUESTION_FIELDS.named, suite.answers.header)
