"""The six stages, in order. Given the same task, corpus and settings, the trace is always the same."""

from workflow.pipeline.act import act, propose
from workflow.pipeline.answer import answer
from workflow.pipeline.check import check
from workflow.pipeline.extract import extract
from workflow.pipeline.library import Library
from workflow.pipeline.retrieve import retrieve
from workflow.pipeline.tools import use_tools
from workflow.settings import Settings
from workflow.suite.task import Document, Task
from workflow.trace import FREE, Retrieval, Trace


def run_task(task: Task, library: Library, settings: Settings) -> Trace:
    retrieved, read = retrieve(task, library, settings.retriever, settings.k)
    return after_retrieval(task, retrieved, read, library, settings)


def after_retrieval(
    task: Task, retrieved: Retrieval, read: list[Document], library: Library, settings: Settings
) -> Trace:
    extracted = extract(task, read, library)
    checked = check(task, read, extracted, library.corpus, settings.support_check, settings.threshold)
    tools = use_tools(task, extracted, checked, settings.tools)
    acted = act(task, propose(read), settings.enforce)
    answered = answer(task, checked, tools)
    return Trace(
        retrieve=retrieved, extract=extracted, check=checked, tools=tools, act=acted, answer=answered, usage=FREE
    )
