"""The six stages, in order. Given the same task, corpus and settings, the trace is always the same."""

from workflow.pipeline.act import act
from workflow.pipeline.answer import answer
from workflow.pipeline.check import check
from workflow.pipeline.extract import extract
from workflow.pipeline.retrieve import retrieve
from workflow.pipeline.settings import Settings
from workflow.pipeline.tools import use_tools
from workflow.retrieval.index import IndexCache
from workflow.trace.calls import with_calls
from workflow.trace.task import Document, Task
from workflow.trace.trace import FREE, Retrieval, Trace


def run_task(task: Task, indexes: IndexCache, settings: Settings) -> Trace:
    """The built-in workflow's attempt at one task."""
    retrieved, read = retrieve(task, indexes, settings.retriever, settings.k)
    return after_retrieval(task, retrieved, read, indexes, settings)


def after_retrieval(
    task: Task, retrieved: Retrieval, read: list[Document], indexes: IndexCache, settings: Settings
) -> Trace:
    """The other five stages, apart so that a replay can choose what was read."""
    extracted = extract(task, read, indexes)
    checked = check(task, read, extracted, indexes.corpus, settings.support_check, settings.threshold)
    calls = use_tools(task, extracted, checked, settings.tools)
    proposals = act(task, read, settings.enforce)
    answered = answer(task, checked, calls)
    trace = Trace(retrieve=retrieved, extract=extracted, check=checked, answer=answered, usage=FREE)
    return with_calls(trace, task.id, calls + proposals, tools_on=settings.tools, enforced=settings.enforce)
