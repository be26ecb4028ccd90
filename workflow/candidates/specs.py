"""Who is to answer: one tagged record for each kind of candidate. The code for a kind loads only when it is used."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import Struct

from workflow.candidates.base import Assignment, Candidate, built_in_workflow
from workflow.candidates.call_options import CallOptions
from workflow.candidates.params import Params, check_names
from workflow.candidates.ports import Ports
from workflow.candidates.searching import check_chunking, searchable
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.tables.table import Table
from workflow.pipeline.settings import SETTINGS, WORKFLOW_SETTINGS, Settings
from workflow.presentation.phrases import call_plan, count
from workflow.runtime.spending import Pricing
from workflow.validation.errors import refuse

if TYPE_CHECKING:
    from workflow.candidates.remote.target import Target
    from workflow.models.chat.connection import Connection


class CandidateSpec(Protocol):
    """A description of who answers."""

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        """Reads or collects the answers. Raises `InputError` if it cannot give one for every task."""


class BuiltInWorkflow(Struct, frozen=True, tag="workflow"):
    """The six stages."""

    settings: Settings = Settings()

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        # A model's settings have no bearing on it, and must not reach its digest.
        applicable = Settings(**{name: getattr(self.settings, name) for name in WORKFLOW_SETTINGS})
        return built_in_workflow(await searchable(applicable, assignment.indexes, assignment.to_ask, ports), applicable)


class RecordedAnswers(Struct, frozen=True, tag="recorded"):
    """A table of answers that were given earlier."""

    table: Table
    choices: ColumnMap | None = None

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        from workflow.candidates.recorded import recorded_answers

        return recorded_answers(self.table, self.choices or ColumnMap(), assignment)


class KeywordRules(Struct, frozen=True, tag="rules"):
    """A file of routes."""

    file: str
    data: bytes

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        from workflow.candidates.rules import keyword_rules

        return keyword_rules(self.file, self.data, assignment.labels)


class PythonFunction(Struct, frozen=True, tag="python"):
    """The user's own function."""

    function: Callable[[Any], Any]
    call_options: CallOptions = CallOptions()

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        from workflow.candidates.function import python_function, with_own_documents

        tasks, labels = assignment.to_ask, assignment.labels
        return await ports.wait(
            python_function(with_own_documents(self.function), tasks, labels, self.call_options, ports)
        )


class LiveModel(Struct, frozen=True, tag="model"):
    """A model behind an endpoint."""

    connection: "Connection"
    settings: Settings
    call_options: CallOptions = CallOptions()
    pricing: Pricing | None = None

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        from workflow.candidates.model.assistant import live_model, planned_calls

        tasks, labels, indexes = assignment.to_ask, assignment.labels, assignment.indexes
        ports.announce(
            call_plan(*planned_calls(len(tasks), self.settings, self.call_options), self.connection.endpoint)
        )
        if indexes.documents:
            indexes = await searchable(self.settings, indexes, tasks, ports)
            await ports.drive(indexes.prepare(self.settings.retriever))
        client = ports.client(self.connection, self.call_options)
        return await ports.wait(
            live_model(client, tasks, indexes, self.settings, labels, self.call_options, self.pricing, ports.report)
        )


class RemoteAssistant(Struct, frozen=True, tag="remote"):
    """An assistant behind a URL, or a program. `paths` say where in its reply the fields of an answer are."""

    target: "Target"
    paths: dict[str, str] = {}
    call_options: CallOptions = CallOptions()
    # Whether to go on from the replies of a run that was stopped.
    resumes: bool = True

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        from workflow.candidates.remote.assistant import RemoteCaller

        tasks = assignment.to_ask
        self.target.check(tasks)
        ports.announce(
            f"{count(len(tasks) * self.call_options.trials, 'call')} to {self.target.name}, plus any retries."
        )
        return await ports.wait(
            RemoteCaller(self.target, self.paths, self.call_options, assignment.labels, ports).ask_all(
                tasks, resumes=self.resumes
            )
        )


def check_params(spec: CandidateSpec, params: Params) -> None:
    """Refuses parameters that could not reach whoever answers. What a function or a program reads, only it knows."""
    if isinstance(spec, BuiltInWorkflow | LiveModel):
        is_model = isinstance(spec, LiveModel)
        check_names(
            params, SETTINGS if is_model else WORKFLOW_SETTINGS, "a model" if is_model else "the built-in workflow"
        )
        check_chunking(spec.settings)
    elif params and not isinstance(spec, PythonFunction | RemoteAssistant):
        raise refuse("", "These answers are already given, so no parameter can change them. Name a live assistant.")
