"""What an assistant had in front of it when it answered: the passages that it read, and its tools' results."""

from collections.abc import Mapping
from typing import NamedTuple

from workflow.trace.calls import tool_calls_in
from workflow.trace.task import Document
from workflow.trace.trace import Trace


class Passage(NamedTuple):
    """A text, and the name of the document or the tool that it came from."""

    source: str
    text: str


def passages_in(trace: Trace, documents: Mapping[str, Document]) -> list[Passage] | None:
    """None where no text was recorded. An empty list says that the assistant read nothing."""
    if trace.retrieve is None and trace.tools is None:
        return None
    hits = [hit for hit in trace.retrieve.hits if hit.read] if trace.retrieve else []
    passages = []
    for hit in hits:
        if hit.text:
            passages.append(Passage(hit.id, hit.text))
        elif document := documents.get(hit.id):
            passages.append(Passage(hit.id, f"{document.title}\n{document.text}".strip()))
    for call in tool_calls_in(trace) or []:
        if call.result and not call.has_failed:
            passages.append(Passage(call.name, call.result))
    has_read_nothing = trace.retrieve is not None and not hits
    return passages if passages or has_read_nothing else None
