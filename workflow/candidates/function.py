"""The user's Python function as the assistant. If it raises or runs out of time, that case alone fails."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from workflow.assistant.task import Task
from workflow.assistant.trace import Answer, Timing, Trace
from workflow.candidates.base import Candidate, by_id
from workflow.candidates.record import read_record
from workflow.formats.columns import ANSWER_FIELDS, ColumnMap
from workflow.formats.sheet import Sheet
from workflow.formats.table import Table
from workflow.supervision.concurrency import HAS_THREADS, SideLoop, in_thread, map_bounded
from workflow.supervision.progress import Reporter
from workflow.supervision.timelimit import TimeIsUp, time_limit
from workflow.supervision.usercode import Record
from workflow.validation.errors import Findings, InputError, describe

Assistant = Callable[[Any], Any]


class _Raised(Exception):
    """Carries whatever the assistant raised, so that its own TimeoutError or exit is not taken for ours."""


async def python_function(
    function: Assistant,
    tasks: list[Task],
    labels: list[str],
    *,
    timeout: float,
    concurrency: int,
    trials: int,
    report: Reporter | None = None,
) -> Candidate:
    started = time.perf_counter()
    side = SideLoop() if HAS_THREADS else None

    async def attempt(job: tuple[Task, int]) -> Trace:
        task, trial = job
        began = time.perf_counter()
        try:
            trace = _as_trace(await asyncio.wait_for(_call(function, task, side, timeout), timeout), task, labels)
        except (TimeoutError, TimeIsUp):
            if side:
                await side.replace_if_blocked()
            trace = Trace(answer=Answer(None, error=f"it gave no answer within the time limit of {timeout:g} s"))
        except _Raised as error:
            trace = Trace(answer=Answer(None, error=f"it raised {error}"))
        timing = trace.timing or Timing(round((time.perf_counter() - began) * 1000, 1))
        return replace(trace, timing=timing, trial=str(trial) if trials > 1 else "")

    jobs = [(task, trial) for task in tasks for trial in range(1, trials + 1)]
    try:
        traces = await map_bounded(attempt, jobs, concurrency, "Asking your assistant", report)
    finally:
        if side:
            side.stop()
    grouped = {task.id: traces[number * trials : (number + 1) * trials] for number, task in enumerate(tasks)}
    name = getattr(function, "__name__", type(function).__name__)
    return Candidate("python", name, by_id(grouped), spent_ms=(time.perf_counter() - started) * 1000)


async def _call(function: Assistant, task: Task, side: SideLoop | None, timeout: float) -> Any:
    # A copy, and without `faults`: an assistant has to meet those in a tool's reply.
    given = Record({name: msgspec.to_builtins(value) for name, value in asdict(task).items() if name != "faults"})

    def start() -> Any:
        try:
            with time_limit(timeout):
                return function(given)
        except (Exception, SystemExit) as error:
            raise _Raised(describe(error)) from None

    async def complete(pending: Awaitable[Any]) -> Any:
        try:
            return await pending
        except asyncio.CancelledError as error:
            if (own := asyncio.current_task()) and own.cancelling():
                raise
            raise _Raised(describe(error)) from None
        except (Exception, SystemExit) as error:
            raise _Raised(describe(error)) from None

    result = await in_thread(start) if side else start()
    if not inspect.isawaitable(result):
        return result
    return await (side.run(complete(result)) if side else complete(result))


def _as_trace(result: Any, task: Task, labels: list[str]) -> Trace:
    from workflow.formats.json_rows import parse_json, to_json

    if not (result is None or isinstance(result, str | Mapping)):
        return Trace(answer=Answer(None, error=f"it returned a {type(result).__name__}, not a string or a dict"))
    fields = dict(result) if isinstance(result, Mapping) else {"answer": result}
    if task.asks and not fields.keys().isdisjoint(task.asks):
        fields = {"facts": fields}
    findings = Findings()
    try:
        if any(isinstance(value, float) and value - value != 0 for value in fields.values()):
            raise ValueError("a number is not finite")
        row = parse_json("", to_json(fields))
    except (TypeError, ValueError, InputError, RecursionError) as error:
        return Trace(answer=Answer(None, error=f"what it returned cannot be stored ({describe(error)})"))
    sheet = Sheet(Table("", list(row), [(0, row)]), ANSWER_FIELDS, ColumnMap(), findings)
    trace = read_record(next(iter(sheet)), task, labels)
    if sheet.fields.isdisjoint(("answer", "label", "predicted_label", "facts", "files", "error")):
        findings.add("", None, "it has no `answer` or `label`.")
    if findings.problems:
        reason = " ".join(problem.message for problem in findings.problems).removesuffix(".")
        return replace(trace, answer=replace(trace.answer, error=f"what it returned is not valid: {reason}"))
    return trace
