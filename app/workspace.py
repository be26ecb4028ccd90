"""The open suite: its source, what was read from it, and the work that is kept between reruns."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from app.source import Source
from workflow.candidates.base import Candidate
from workflow.evaluation.own_checks import OwnChecks
from workflow.pipeline.index_cache import IndexCache
from workflow.suite.loading import has_cases, read_suite
from workflow.suite.model import Split, Suite
from workflow.validation.errors import InputError, Problem, refuse

if TYPE_CHECKING:
    from workflow.analysis.replay import Replayer

WORKFLOW, IN_TABLE, PYTHON, MODEL = "workflow", "table", "python", "model"


def read_source(source: Source, *, needs_checks: bool = True) -> Suite:
    tables = source.having("questions")
    files = {name: data for name, data in source.files.items() if name not in source.roles or name in tables[:1]}
    if not tables and not has_cases(files):
        files |= {"tasks.jsonl": b"", "expected.jsonl": b""}
    return read_suite(
        source.name,
        files,
        source.choices(),
        table=next(iter(tables), None),
        needs_checks=needs_checks,
        may_be_empty=True,
    )


class Workspace:
    def __init__(self, key: str, source: Source, is_built_in: bool, previous: "Workspace | None" = None) -> None:
        self.key, self.source, self.is_built_in = key, source, is_built_in
        self.own_checks: OwnChecks = OwnChecks(
            previous.own_checks.functions if previous and previous.key == key else (), self.read_file
        )
        self.suite: Suite | None = None
        self.problems: list[Problem] = []
        try:
            suite = read_source(source, needs_checks=not self.own_checks.on_every_case)
            self.suite = replace(suite, built_in=is_built_in)
        except InputError as error:
            self.problems = error.problems
        corpus = self.suite.corpus if self.suite else None
        # An edit to a case leaves the documents as they were, and so their indexes too.
        is_same = previous and previous.indexes and previous.indexes.corpus == corpus
        self.indexes: IndexCache | None = (
            previous.indexes if previous and is_same else IndexCache(corpus) if corpus else None
        )
        # The answers of a function or a model, which are made only when the user asks.
        self.collected: dict[tuple[str, Split], Candidate] = {}
        self._replayer: Replayer | None = None

    def read_file(self, name: str) -> bytes:
        files = self.source.files
        found = [name] if name in files else [path for path in files if path == name.rpartition("/")[2]]
        if not found:
            raise refuse(name, "this file is not in the suite. Add it under Suite.")
        return files[found[0]]

    def candidates(self) -> dict[str, str]:
        """Who can answer, the likeliest first."""
        suite, found = self.suite, {}
        if suite and suite.answers:
            found[IN_TABLE] = "Answers in the table"
        if suite and (suite.corpus.documents or any(case.task.asks for case in suite.cases)):
            found[WORKFLOW] = "Built-in workflow"
        found |= {name: name for role in ("rules", "answers") for name in self.source.having(role)}
        return found | {PYTHON: "Your Python function", MODEL: "A live model"}

    def chosen(self, wanted: str) -> str:
        candidates = self.candidates()
        return wanted if wanted in candidates else next(iter(candidates))

    def replayer(self) -> "Replayer | None":
        from workflow.analysis.replay import Replayer

        if (
            self._replayer is None
            and self.suite
            and self.indexes
            and any(not case.expected.held_out for case in self.suite.cases)
        ):
            self._replayer = Replayer(self.suite, self.indexes, self.own_checks)
        return self._replayer
