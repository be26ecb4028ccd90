"""Asking a live assistant: every task as often as there are trials, and a few conversations at a time."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from workflow.candidates.call_options import CallOptions
from workflow.runtime.concurrency import map_bounded
from workflow.runtime.progress import Progress, Reporter
from workflow.trace.calls import calls_in, with_calls
from workflow.trace.conversations import after, conversations_in
from workflow.trace.task import Task
from workflow.trace.trace import Answer, Trace

Ask = Callable[[Task, int], Awaitable[Trace]]


async def ask_all(
    ask: Ask, tasks: list[Task], call_options: CallOptions, activity: str, report: Reporter | None
) -> dict[str, list[Trace]]:
    """Each task's traces by its id. `ask` gets the task, with its history so far, and the number of the trial."""
    talks = [(turns, trial) for turns in conversations_in(tasks) for trial in range(1, call_options.trials + 1)]
    done = 0

    async def counted(task: Task, trial: int) -> Trace:
        nonlocal done
        trace = await ask(task, trial)
        done += 1
        if report:
            report(Progress(activity, done, len(tasks) * call_options.trials))
        return trace

    results = await map_bounded(lambda talk: _converse(counted, *talk), talks, call_options.concurrency, activity, None)
    grouped: dict[str, list[Trace]] = {task.id: [] for task in tasks}
    shows_calls = any(trace.answer.tools for traces in results for trace in traces)
    for (turns, trial), traces in zip(talks, results, strict=True):
        for task, trace in zip(turns, traces, strict=True):
            # An assistant that shows its calls when it makes some has made none where it shows none.
            if shows_calls and calls_in(trace) is None and not trace.answer.is_broken:
                trace = with_calls(trace, task.id, [], tools_on=True)
            grouped[task.id].append(replace(trace, trial=str(trial) if call_options.trials > 1 else ""))
    return grouped


async def _converse(ask: Ask, turns: list[Task], trial: int) -> list[Trace]:
    """After a turn that got no answer, the later ones are not asked: they would rest on words that nobody said."""
    history, broken, traces = turns[0].history, None, []
    for task in turns:
        trace = Trace(answer=broken) if broken else await ask(replace(task, history=history), trial)
        traces.append(replace(trace, history=history))
        answer = trace.answer
        if answer.is_broken and not broken:
            broken = _not_asked_after(task, answer)
        if task.conversation:
            history = after(history, task, answer)
    return traces


def _not_asked_after(task: Task, answer: Answer) -> Answer:
    """What the later turns of a conversation get, after this one had no answer."""
    why = f"the earlier turn “{task.id}” got no answer ({answer.outage or answer.error or answer.flaw})"
    if answer.flaw:
        return Answer(None, flaw=f"It was not asked, as {why}.")
    return Answer(None, outage=why) if answer.outage else Answer(None, error=why)
