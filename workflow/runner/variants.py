"""Runs each variant of an assistant on one suite, with one set of caps. A sweep that is stopped can go on."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from workflow.candidates.base import Assignment
from workflow.candidates.params import Params, describe_params
from workflow.candidates.ports import Ports
from workflow.candidates.resuming import RESUMABLE_SECONDS, source_of
from workflow.candidates.searching import searchable
from workflow.candidates.specs import (
    BuiltInWorkflow,
    CandidateSpec,
    LiveModel,
    PythonFunction,
    RemoteAssistant,
    check_params,
)
from workflow.evaluation.own_checks import CheckFunction
from workflow.presentation.phrases import count
from workflow.retrieval.index import IndexCache
from workflow.runner.earlier_answers import EarlierAnswers
from workflow.runner.execute import execute
from workflow.runner.grading import Grading
from workflow.runner.make_run import assignment_of
from workflow.runs.run import Run, encode
from workflow.runtime.progress import Progress
from workflow.runtime.spending import Stopped
from workflow.suite.suite import Split, Suite


class Variant(NamedTuple):
    """Who answers, and the parameters that they are given."""

    spec: CandidateSpec
    params: Params


class _Finished(msgspec.Struct):
    at: float
    run: Run


class VariantRunner:
    """Raises `InputError` at once for a variant that could not be asked."""

    def __init__(self, suite: Suite, variants: Sequence[Variant], indexes: IndexCache, split: Split = "dev") -> None:
        self._suite, self._variants, self._indexes, self._split = suite, variants, indexes, split
        self._assignment: Assignment = assignment_of(suite, split, indexes)
        self._tasks = self._assignment.to_ask
        for spec, params in variants:
            check_params(spec, params)
            if isinstance(spec, RemoteAssistant):
                spec.target.check(self._assignment.with_params(params).to_ask)

    def plan(self) -> str:
        """What is about to be spent."""
        fewest, most = (sum(column) for column in zip(*(self._calls(spec) for spec, _ in self._variants), strict=True))
        calls = count(most, "call") if fewest == most else f"{fewest:,} to {most:,} calls"
        size = f"{count(len(self._variants), 'variant')} × {count(len(self._tasks), 'case')}"
        return f"{size}: {calls}." if most else f"{size}, with no call to any assistant."

    def _calls(self, spec: CandidateSpec) -> tuple[int, int]:
        if isinstance(spec, LiveModel):
            from workflow.candidates.model.assistant import planned_calls

            return planned_calls(len(self._tasks), spec.settings, spec.call_options)
        calls = len(self._tasks) * spec.call_options.trials if isinstance(spec, PythonFunction | RemoteAssistant) else 0
        return calls, calls

    async def run(
        self,
        grading: Grading,
        ports: Ports,
        own_checks: Sequence[CheckFunction] = (),
        on_run: Callable[[int, Run], None] | None = None,
    ) -> list[Run]:
        """`on_run` is given each run as it is finished, with its position."""
        ports.announce(self.plan())
        for spec, _ in self._variants:  # A download that fails must do so before any call.
            if isinstance(spec, BuiltInWorkflow | LiveModel) and self._indexes.documents:
                await searchable(spec.settings, self._indexes, self._tasks, ports)
        runs: list[Run] = []
        keys, function_calls = list(map(self._key_of, self._variants)), 0
        for position, (variant, key) in enumerate(zip(self._variants, keys, strict=True)):
            ports.report(Progress("Trying variants", position, len(keys)))
            if finished := await _finished_before(key, ports):
                variant = Variant(EarlierAnswers(finished), {})
            elif isinstance(variant.spec, PythonFunction):
                function_calls += self._calls(variant.spec)[1]
                _check_cap(variant.spec, function_calls, position, bool(key and ports.reply_store()))
            try:
                run = await self._run(variant, _grading_for(grading, variant, runs), ports, own_checks)
            except KeyboardInterrupt:
                if runs and key and ports.reply_store():
                    ports.announce(f"Kept {count(len(runs), 'variant')}. The same command goes on from there.")
                raise
            if finished:
                run = replace(run, warnings=[*run.warnings, _older(run)])
            else:
                await _keep(key, run, ports)
            runs.append(run)
            if on_run:
                on_run(position, run)
        with suppress(OSError):
            if (store := ports.reply_store()) and any(keys):
                await store.remove(list(filter(None, keys)))
        return runs

    async def _run(self, variant: Variant, grading: Grading, ports: Ports, checks: Sequence[CheckFunction]) -> Run:
        spec, params = variant
        run = await execute(
            self._suite,
            spec,
            grading,
            ports,
            split=self._split,
            own_checks=checks,
            indexes=self._indexes,
            params=params,
        )
        return replace(run, name=describe_params(run.params))

    def _key_of(self, variant: Variant) -> str:
        """Empty where its answers are not kept here. A model's replies are kept anyway."""
        spec = variant.spec
        if isinstance(spec, RemoteAssistant) and spec.resumes:
            who: object = spec.target.identity, spec.target.body, spec.paths
        elif not (isinstance(spec, PythonFunction) and (who := source_of(spec.function))):
            return ""
        return sha256(encode(["variant", who, spec.call_options.trials, variant.params, self._tasks])).hexdigest()


def _grading_for(grading: Grading, variant: Variant, runs: list[Run]) -> Grading:
    """What a model has said of an answer holds in every variant that gives it. The built-in workflow only quotes."""
    if isinstance(variant.spec, BuiltInWorkflow) and not (grading.local or grading.judge or grading.grounded):
        grading = grading._replace(measures_words=False)
    earlier = [*grading.earlier, *(runs if grading.local or grading.judge else ())]
    return grading._replace(earlier=earlier + ([variant.spec.run] if isinstance(variant.spec, EarlierAnswers) else []))


def _older(run: Run) -> str:
    return f"“{run.name}” was answered before the sweep was stopped. If the assistant has changed since, sweep again."


def _check_cap(spec: PythonFunction, calls: int, finished: int, can_resume: bool) -> None:
    """Only a sender counts calls, and a function has none."""
    cap = spec.call_options.max_calls
    if cap is not None and calls > cap:
        cure = "They are kept: run it again to go on from here." if finished and can_resume else "Raise the cap."
        raise Stopped(f"Stopped at your cap of {cap:,} calls, after {count(finished, 'variant')}. {cure}")


async def _finished_before(key: str, ports: Ports) -> Run | None:
    with suppress(msgspec.DecodeError):
        if key and (store := ports.reply_store()) and (text := await store.get(key)):
            finished = msgspec.json.decode(text, type=_Finished)
            return finished.run if time.time() - finished.at < RESUMABLE_SECONDS else None
    return None


async def _keep(key: str, run: Run, ports: Ports) -> None:
    """A run that the service left gaps in is made again."""
    with suppress(OSError):
        if key and (store := ports.reply_store()) and not run.totals.unanswered:
            await store.put(key, encode(_Finished(time.time(), run)).decode())
