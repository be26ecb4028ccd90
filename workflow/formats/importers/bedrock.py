"""Amazon Bedrock: the prompt data sets of judge and RAG evaluations, and their results."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from workflow.formats.importers.rows import as_references, given, one_for_each, with_rows, without
from workflow.formats.messages.chat import asked_in, text_of
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import at
from workflow.formats.tables.table import Row, Table


def recognises(table: Table) -> bool:
    """Whether it has turns, or models' responses."""
    names = ("conversationTurns", "modelResponses", "inputRecord")
    return any(isinstance(cells.get(name), list | dict) for _, cells in table.rows for name in names)


def convert(table: Table, origin: Origin) -> list[Table]:
    """A row for each prompt or turn, and a table for each model."""
    if "conversationTurns" in table.header:
        rows = [(line, row) for line, cells in table.rows for row in _turns(cells["conversationTurns"])]
        return [with_rows(table, rows)]
    records = [(line, cells.get("inputRecord", {}) | without(cells, "inputRecord")) for line, cells in table.rows]
    responses = [record.get("modelResponses") or [] for _, record in records]
    has_several = any(len(by_model) > 1 for by_model in responses)
    models = (
        dict.fromkeys(str(one.get("modelIdentifier")) for by_model in responses for one in by_model)
        if has_several
        else [""]
    )
    groups: dict[str, list[Row]] = defaultdict(list)
    for (line, record), by_model in zip(records, responses, strict=True):
        case = without(record, "modelResponses", "automatedEvaluationResult")
        for model in models:
            # A model that left a prompt out has not answered it.
            fitting = [one for one in by_model if not has_several or str(one.get("modelIdentifier")) == model] or [{}]
            for one in fitting:
                answer = {"answer": one.get("response")} | given(model=one.get("modelIdentifier"))
                groups[model].append((line, case | answer if any(responses) else case))
    return one_for_each(table, groups)


def _turns(turns: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """An earlier turn that expects nothing is only history."""
    chat: list[Any] = []
    for written in turns:
        turn = written.get("inputRecord", {}) | written
        chat.append({"role": "user", "content": text_of(turn["prompt"])})
        references = [text_of(reference) for reference in turn.get("referenceResponses") or []]
        if references or written is turns[-1]:
            yield asked_in(chat) | {"reference": as_references(references)} | _output(turn.get("output"))
        if said := at(turn, "output.text") or next(iter(references), None):
            chat.append({"role": "assistant", "content": said})


def _output(output: dict[str, Any] | None) -> dict[str, Any]:
    if not output:
        return {}
    results = at(output, "retrievedPassages.retrievalResults") or at(output, "retrievedResults.retrievalResults")
    contexts = None if results is None else [text_of(result) for result in results]
    return given(answer=output.get("text"), model=output.get("modelIdentifier"), contexts=contexts)
