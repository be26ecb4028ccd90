"""Replays cases under other settings. It gives outcomes only, so a diagnosis can never be frozen or scored as a run."""

from msgspec.structs import replace

from workflow.analysis.deciding_ranks import DecidingRanks
from workflow.assistant.trace import Trace
from workflow.evaluation.own_checks import OwnChecks
from workflow.evaluation.verdict import PASSING, Outcome, outcome_of
from workflow.pipeline.controller import run_task
from workflow.pipeline.index_cache import IndexCache
from workflow.pipeline.settings import Settings
from workflow.runs.making import evaluator_for
from workflow.suite.model import Case, Suite


class Replayer:
    """Keeps what it has replayed, so it lives as long as its suite. Held-out cases are out of its reach."""

    def __init__(self, suite: Suite, indexes: IndexCache, own_checks: OwnChecks | None = None) -> None:
        self.suite, self.indexes = suite, indexes
        self.cases = suite.select("dev")
        self.evaluator = evaluator_for(suite, own_checks)
        self._outcomes: dict[tuple[object, ...], Outcome] = {}
        self._deciding: dict[tuple[str, str, bool], DecidingRanks] = {}
        # A user's own check may look at anything that was read.
        self._sees_all = bool(own_checks and own_checks.functions)
        documents = suite.corpus.documents
        has_policy = suite.corpus.eligible_sources is not None or any(item.expires for item in documents)
        has_facts = any(case.task.asks for case in self.cases)
        # A switch that cannot change any trace of this suite is not worth trying.
        bearing = {
            "tools": has_facts,
            "support_check": has_facts or has_policy,
            "enforce": any(item.instructs for item in documents),
        }
        self.switches = [name for name, matters in bearing.items() if matters]

    def judge(self, case: Case, trace: Trace) -> Outcome:
        return outcome_of(self.evaluator.judge(case.task.question, trace, case.expected))

    def plainest(self, case: Case, settings: Settings, k: int) -> tuple[int, float]:
        """The smallest k that does the same as this one, and the best sentence's support, or less than 0."""
        search = case.task.id, settings.retriever, settings.support_check
        if search not in self._deciding:
            self._deciding[search] = DecidingRanks(case, self.indexes, settings)
        return self._deciding[search].plainest(k)

    def outcome(self, case: Case, settings: Settings) -> Outcome:
        key: tuple[object, ...] = case.task.id, settings
        if not self._sees_all:
            k, support = self.plainest(case, settings, settings.k)
            switches = settings.retriever, settings.support_check, settings.tools, settings.enforce
            key = case.task.id, k, support >= settings.threshold, switches
            if key not in self._outcomes:
                settings = replace(settings, k=k)
        if key not in self._outcomes:
            self._outcomes[key] = self.judge(case, run_task(case.task, self.indexes, settings))
        return self._outcomes[key]

    def passes(self, case: Case, settings: Settings) -> bool:
        return self.outcome(case, settings) in PASSING
