"""Replays cases under other settings. It gives outcomes only, so a diagnosis can never be frozen or scored as a run."""

from bisect import bisect_right

from msgspec.structs import replace

from workflow.evaluation.own_checks import OwnChecks
from workflow.evaluation.verdict import PASSING, Outcome, outcome_of
from workflow.pipeline.check import why_unusable
from workflow.pipeline.controller import run_task
from workflow.pipeline.extract import best_quote, most_support
from workflow.pipeline.settings import Settings
from workflow.retrieval import BY_MEANING
from workflow.retrieval.index import IndexCache
from workflow.runner.evidence import with_texts
from workflow.runner.make_run import evaluator_for
from workflow.suite.suite import Case, Suite
from workflow.trace.task import Document
from workflow.trace.trace import Trace


class Replayer:
    """Keeps what it has replayed, so it lives as long as its suite. Held-out cases are out of its reach."""

    def __init__(self, suite: Suite, indexes: IndexCache, own_checks: OwnChecks | None = None) -> None:
        self.suite, self.indexes = suite, indexes
        self._own_checks, self._uncut = own_checks, self
        self._chunked: dict[tuple[int, int], Replayer] = {}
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

    def under(self, settings: Settings) -> "Replayer":
        """The one whose documents are cut as these settings say."""
        uncut, size, overlap = self._uncut, settings.chunk_size, settings.chunk_overlap
        if size is None:
            return uncut
        if (size, overlap) not in uncut._chunked:
            uncut._chunked[size, overlap] = Replayer(self.suite, uncut.indexes.chunked(size, overlap), self._own_checks)
            uncut._chunked[size, overlap]._uncut = uncut
        return uncut._chunked[size, overlap]

    def can_search(self, settings: Settings) -> bool:
        """A replay embeds nothing, so it searches by meaning only where the vectors are there already."""
        tasks = (case.task for case in self.cases)
        if settings.retriever not in BY_MEANING:
            return True
        return bool(self.indexes.vectors) and not self.under(settings).indexes.unembedded(tasks)

    def judge(self, case: Case, trace: Trace) -> Outcome:
        trace = with_texts(trace, case.expected, self.indexes)
        return outcome_of(self.evaluator.judge(case.task.question, trace, case.expected))

    def plainest(self, case: Case, settings: Settings, k: int) -> tuple[int, float]:
        """The smallest k that does the same as this one, and the best sentence's support, or less than 0."""
        search = case.task.id, settings.retriever, settings.support_check
        if search not in self._deciding:
            self._deciding[search] = DecidingRanks(case, self.indexes, settings)
        return self._deciding[search].plainest(k)

    def outcome(self, case: Case, settings: Settings) -> Outcome:
        if (other := self.under(settings)) is not self:
            return other.outcome(case, settings)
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


class DecidingRanks:
    """For one case and one retriever: the ranks at which one more document can change the outcome."""

    def __init__(self, case: Case, indexes: IndexCache, settings: Settings) -> None:
        self._task, self._indexes, self._settings = case.task, indexes, settings
        self._keys = {*case.task.asks, *(product.price for product in case.task.products.values())}
        self._sources = {position for name in case.expected.evidence for position in indexes.positions_of(name)}
        self._is_prose = not (case.task.asks or indexes.corpus.retrieval_only)
        # With each rank, the support of the best sentence up to there.
        self._ranks, self._supports = [0], [-1.0]
        self._looked_at = 0

    def plainest(self, k: int) -> tuple[int, float]:
        """The smallest k that does the same, and the support of the best sentence there. Negative if there is none."""
        if k > self._looked_at:
            self._look_as_far_as(k)
        last = bisect_right(self._ranks, k) - 1
        return max(1, self._ranks[last]), self._supports[last]

    def _look_as_far_as(self, depth: int) -> None:
        best = self._indexes.ranking(self._task, self._settings.retriever, depth).best
        for rank, position in enumerate(best[self._looked_at : depth], self._looked_at + 1):
            document = self._indexes.documents[position]
            support = self._support_with(position, document) if self._is_prose else self._supports[-1]
            has_bearing = document.instructs or position in self._sources or not self._keys.isdisjoint(document.facts)
            if has_bearing or support > self._supports[-1]:
                self._ranks.append(rank)
                self._supports.append(support)
        self._looked_at = depth

    def _support_with(self, position: int, document: Document) -> float:
        so_far, indexes, question = self._supports[-1], self._indexes, self._task.question
        if so_far >= 1 or most_support(question, position, indexes) <= so_far:
            return so_far
        if self._settings.support_check and why_unusable(document, indexes.corpus):
            return so_far
        text, support = best_quote(question, document, indexes)
        return max(so_far, support) if text else so_far
