"""The user's Python function as the assistant. If it raises or runs out of time, that case alone fails."""

import asyncio
import inspect
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from workflow.assistant.task import Task
from workflow.assistant.trace import Answer, Timing, Trace
from workflow.candidates.base import Candidate, by_id
from workflow.candidates.pace import Pace
from workflow.candidates.record import read_record
from workflow.candidates.trials import ask_all
from workflow.formats.cells import rows_of
from workflow.formats.columns import ColumnMap
from workflow.formats.fields import ANSWER_FIELDS
from workflow.formats.sheet import Sheet
from workflow.formats.table import Table
from workflow.formats.transcripts import with_messages_read
from workflow.supervision.calling import UserCodeRaised, call_here
from workflow.supervision.concurrency import HAS_THREADS, SideLoop, in_thread
from workflow.supervision.progress import Reporter
from workflow.supervision.timelimit import TimeIsUp
from workflow.supervision.usercode import Record
from workflow.validation.errors import Findings, InputError, describe

Assistant = Callable[[Any], Any]
_NOT_SHOWN = ("faults", "json_inputs")


async def python_function(
    function: Assistant, tasks: list[Task], labels: list[str], pace: Pace, report: Reporter
) -> Candidate:
    """Calls the function with every task."""
    started, timeout = time.perf_counter(), pace.timeout
    side = SideLoop() if HAS_THREADS else None

    async def ask(task: Task, trial: int) -> Trace:
        began = time.perf_counter()
        try:
            trace = _as_trace(await asyncio.wait_for(_call(function, task, side, timeout), timeout), task, labels)
        except (TimeoutError, TimeIsUp):
            if side:
                await side.replace_if_blocked()
            trace = Trace(answer=Answer(None, error=f"it gave no answer within the time limit of {timeout:g} s"))
        except UserCodeRaised as error:
            trace = Trace(answer=Answer(None, error=f"it raised {error}"))
        return replace(trace, timing=trace.timing or Timing(round((time.perf_counter() - began) * 1000, 1)))

    try:
        traces = await ask_all(ask, tasks, pace, "Asking your assistant", report)
    finally:
        if side:
            side.stop()
    name = getattr(function, "__name__", type(function).__name__)
    return Candidate("python", name, by_id(traces), spent_ms=(time.perf_counter() - started) * 1000)


def task_record(task: Task) -> Record:
    """A copy, and without `faults`: an assistant has to meet those in a tool's reply."""
    return Record({name: msgspec.to_builtins(value) for name, value in asdict(task).items() if name not in _NOT_SHOWN})


async def _call(function: Assistant, task: Task, side: SideLoop | None, timeout: float) -> Any:
    given = task_record(task)

    def start() -> Any:
        return call_here(function, (given,), timeout)

    async def complete(pending: Awaitable[Any]) -> Any:
        own = asyncio.current_task()
        try:
            return await pending
        except BaseException as error:
            if isinstance(error, TimeIsUp) or (own and own.cancelling()):
                raise
            raise UserCodeRaised(error, function) from None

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
        if any(isinstance(value, float) and not math.isfinite(value) for value in fields.values()):
            raise ValueError("a number is not finite")
        row = parse_json("", to_json(fields))
    except (TypeError, ValueError, InputError, RecursionError) as error:
        return Trace(answer=Answer(None, error=f"what it returned cannot be stored ({describe(error)})"))
    row = with_messages_read(row)
    sheet = Sheet(Table("", list(row), [(0, row)]), ANSWER_FIELDS, ColumnMap(), findings)
    trace = read_record(next(rows_of(sheet)), task, labels)
    if sheet.fields.isdisjoint(("answer", "label", "predicted_label", "facts", "files", "error")):
        findings.add("", None, "it has no `answer` or `label`.")
    if findings.problems:
        reason = " ".join(problem.message for problem in findings.problems).removesuffix(".")
        return replace(trace, answer=replace(trace.answer, error=f"what it returned is not valid: {reason}"))
    return trace
