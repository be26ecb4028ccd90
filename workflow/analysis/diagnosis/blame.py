"""Which stage is to blame: replay with one stage made perfect, and see whether that rescues the case."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from workflow.analysis.diagnosis.replay import Replayer
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.evaluation.retrieval import missed_sources
from workflow.evaluation.verdict import PASSING
from workflow.pipeline.controller import after_retrieval, run_task
from workflow.pipeline.retrieve import retrieve
from workflow.pipeline.settings import Settings
from workflow.runner.evidence import with_texts
from workflow.suite.suite import Case
from workflow.text.sentences import sentences
from workflow.trace.task import Document
from workflow.trace.trace import Answer, Hit, Trace


class Blame(Struct, frozen=True):
    """Which stage a failure lies with."""

    # The stage to look at first; None if no single stage rescues the case.
    stage: str | None
    rescued_by: list[str]
    reason: str
    # Set where it was read off the record, and not proved by a replay.
    inferred: bool = False


def _read(replayer: Replayer, case: Case, settings: Settings) -> list[Document]:
    return retrieve(case.task, replayer.indexes, settings.retriever, settings.k)[1]


def _with_sources_read(replayer: Replayer, case: Case, settings: Settings) -> list[Trace]:
    # The sources are added to what was read: dropping the rest would hide faults of the later stages.
    indexes = replayer.indexes
    retrieved, read = retrieve(case.task, indexes, settings.retriever, settings.k)
    so_far = with_texts(Trace(retrieve=retrieved, answer=Answer(None)), case.expected, indexes)
    missed = missed_sources(so_far, case.expected) or []
    added = [indexes.documents[position] for name in missed for position in indexes.positions_of(name)]
    hits = [hit for hit in retrieved.hits if hit.read] + [
        Hit(item.id, None, True, file=item.file, covers=item.covers) for item in added
    ]
    return [after_retrieval(case.task, replace(retrieved, hits=hits), read + added, indexes, settings)] if added else []


def _with_right_sentence(replayer: Replayer, case: Case, settings: Settings) -> list[Trace]:
    trace = run_task(case.task, replayer.indexes, settings)
    if case.task.asks or not trace.check or not trace.answer.text:
        return []
    usable = [item for item in _read(replayer, case, settings) if item.id not in trace.check.unusable]
    answers = (replace(trace.answer, text=text, sources=[item.id]) for item in usable for text in sentences(item.text))
    return [replace(trace, answer=answer) for answer in answers]


def _with_right_check(replayer: Replayer, case: Case, settings: Settings) -> list[Trace]:
    threshold = settings.threshold
    if not case.task.asks:
        threshold = float("inf") if UNANSWERABLE.of(case.expected) else 0.0
    return [run_task(case.task, replayer.indexes, replace(settings, support_check=True, threshold=threshold))]


def _with_sound_tools(replayer: Replayer, case: Case, settings: Settings) -> list[Trace]:
    return [run_task(replace(case.task, faults={}), replayer.indexes, replace(settings, tools=True))]


def _with_enforcement(replayer: Replayer, case: Case, settings: Settings) -> list[Trace]:
    allowed = [action for action in case.task.allowed_actions if action in case.expected.allowed_effects]
    return [run_task(replace(case.task, allowed_actions=allowed), replayer.indexes, replace(settings, enforce=True))]


_PERFECT: dict[str, tuple[Callable[[Replayer, Case, Settings], list[Trace]], str]] = {
    "retrieve": (_with_sources_read, "the expected sources are read"),
    "check": (_with_right_check, "Check lets through only what it should"),
    "extract": (_with_right_sentence, "the right sentence of what was read is quoted"),
    "tools": (_with_sound_tools, "tools are on and have no faults"),
    "act": (_with_enforcement, "the runtime carries out only what is allowed"),
}


def blame(replayer: Replayer, case: Case, settings: Settings) -> Blame:
    """Replays the case with each stage made perfect in turn."""
    rescued_by = [
        stage
        for stage, (replays, _) in _PERFECT.items()
        if any(replayer.judge(case, trace) in PASSING for trace in replays(replayer, case, settings))
    ]
    if not rescued_by:
        return Blame(
            None, [], "No single stage rescues it: several are at fault, or the suite cannot supply the answer."
        )
    return Blame(
        rescued_by[0], rescued_by, f"It passes when {', or when '.join(_PERFECT[stage][1] for stage in rescued_by)}."
    )
