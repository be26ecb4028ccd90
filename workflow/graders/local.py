"""The grader that uses the entailment model on the user's machine."""

import json
from asyncio import CancelledError
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from time import perf_counter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from workflow.candidates.ports import Ports
from workflow.checks.judged import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.graders.grader import JudgeStopped, is_waiting
from workflow.graders.verdicts import is_decided_by_words, on_claims, on_points, settled
from workflow.graders.words import NOTHING_TO_GRADE, grading_input, with_means
from workflow.matching.claims import by_entailment, short_references
from workflow.matching.claims.by_words import GradingInput, read
from workflow.matching.claims.records import LOCAL
from workflow.matching.decision import Decision
from workflow.matching.references.length import is_long
from workflow.models.local.model import MODEL, REVISION, Entailer, Inference, Pair
from workflow.presentation.hints import ASK_A_JUDGE
from workflow.presentation.phrases import count
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_attempts
from workflow.runtime.progress import Progress
from workflow.validation.errors import InputError


class CachedInferences:
    """The model's results, kept by content. The model is loaded only when a pair is new."""

    def __init__(self, ports: Ports) -> None:
        self._ports, self._store = ports, ports.reply_store()
        self._model: Entailer | None = None

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        return [await self._infer(pair) for pair in pairs]

    async def _infer(self, pair: Pair) -> Inference:
        key = sha256(json.dumps([MODEL, REVISION, *pair]).encode()).hexdigest()
        if self._store and (cached := await self._store.get(key)):
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(cached, type=Inference)
        self._model = self._model or await self._ports.entailer()
        # Rounded, so that the command and the page nearly always go on from the same figures.
        found = Inference(*(round(chance, 3) for chance in (await self._model.infer([pair]))[0]))
        if self._store:
            with suppress(OSError):
                await self._store.put(key, json.dumps(found))
        return found


_SHOW_SECONDS = 1.0


class LocalGrader(NamedTuple):
    """`on_partial` is given the run so far about once a second, and when the work ends early."""

    on_partial: Callable[[Run], None] | None = None

    async def grade(self, run: Run, ports: Ports) -> Run:
        work = _Work(run, CachedInferences(ports))
        waiting = [(case, attempt) for case in run.cases for attempt in case.attempts if not _is_judged(attempt)]
        show_at = perf_counter() + _SHOW_SECONDS
        try:
            for done, (case, attempt) in enumerate(waiting):
                ports.report(Progress("Grading by meaning", done, len(waiting)))
                await work.grade(case, attempt)
                if self.on_partial and (now := perf_counter()) >= show_at:
                    self.on_partial(work.result())
                    # On a large run, showing must not take longer than grading.
                    show_at = perf_counter() + max(_SHOW_SECONDS, 10 * (perf_counter() - now))
        except InputError as error:
            raise JudgeStopped(error, self._shown(work)) from None
        except CancelledError:
            self._shown(work)
            raise
        if not (work.graded or work.foreign):
            ports.announce(NOTHING_TO_GRADE)
        return work.result()

    def _shown(self, work: "_Work") -> Run:
        run = work.result()
        if self.on_partial and work.graded:
            self.on_partial(run)
        return run


def _is_judged(attempt: Attempt) -> bool:
    """With nothing left open. What the judge found of its points and claims is to stay."""
    return any(verdict.judge for verdict in attempt.checks) and not is_waiting(attempt)


class _Work:
    def __init__(self, run: Run, model: Entailer) -> None:
        self._run, self._model, self._passes = run, model, 0
        self.graded: dict[tuple[str, str], Attempt] = {}
        self.foreign = 0

    async def grade(self, case: CaseResult, attempt: Attempt) -> None:
        material = grading_input(self._run, case, attempt)
        if material and material.language != "english":
            self.foreign += 1
        elif material:
            self.graded[case.id, attempt.trace.trial] = await self._graded(attempt, material)

    async def _graded(self, attempt: Attempt, material: GradingInput) -> Attempt:
        verdicts, reading = {verdict.check: verdict for verdict in attempt.checks}, read(material)
        is_short = bool(reading.reference) and not is_long(reading.reference)
        inferred = await by_entailment.infer(reading, self._model, needs_claims=GROUNDED.column in verdicts)
        self._passes += inferred.passes
        meaning = by_entailment.meaning_with(reading, inferred)
        decisions: dict[str, Decision] = {}
        if (verdict := verdicts.get(REFERENCE.column)) and is_short:
            meaning, decision = short_references.decided(reading, inferred, meaning)
            decisions[REFERENCE.column] = decision or on_points(meaning, short_references.is_stated(meaning))
        elif verdict:
            decisions[REFERENCE.column] = on_points(meaning, by_entailment.is_stated(reading, inferred, meaning))
        if verdict and is_decided_by_words(verdict, reading):
            del decisions[REFERENCE.column]
        return settled(attempt, meaning, decisions | {GROUNDED.column: on_claims(meaning, reading)})

    def result(self) -> Run:
        run = with_attempts(self._run, lambda case, old: self.graded.get((case.id, old.trace.trial), old))
        if self.foreign:
            others = count(self.foreign, "answer")
            warning = f"The local model reads English alone, so it decided nothing on {others}. {ASK_A_JUDGE()}"
            run = replace(run, warnings=list(dict.fromkeys([*run.warnings, warning])))
        return with_means(run, LOCAL, f"{MODEL}@{REVISION}", self._passes) if self.graded else run
