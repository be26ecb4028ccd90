"""A file of recorded answers. It is taken whole or refused: no score is computed over the rows that happen to fit."""

from collections import defaultdict
from functools import cached_property

from workflow.assistant.task import Task
from workflow.assistant.trace import Trace
from workflow.candidates.base import Candidate, by_id
from workflow.candidates.record import as_label, read_record
from workflow.formats.cells import Cells, rows_of
from workflow.formats.columns import ColumnMap, assign_fields
from workflow.formats.fields import ANSWER_FIELDS
from workflow.formats.reading import read_table
from workflow.formats.sheet import Sheet
from workflow.formats.table import Table
from workflow.presentation.phrases import quoted, shorten
from workflow.text.folding import value_key
from workflow.text.terms import wording
from workflow.validation.errors import Findings

_NEVER_EXPECTED = ("answer", "predicted_label")
ANSWER_COLUMNS = ("answer", "label", "predicted_label", "facts", "files")


def read_answers(file: str, data: bytes, choices: ColumnMap) -> Table:
    """The file's table of answers."""
    return read_table(file, data, ANSWER_FIELDS, choices, _NEVER_EXPECTED)


def has_answer_column(table: Table, choices: ColumnMap) -> bool:
    """Whether a column holds what an assistant said, and could not be what is expected."""
    return any(field in _NEVER_EXPECTED for field in assign_fields(table, ANSWER_FIELDS, choices, Findings()).values())


def recorded_answers(
    table: Table, choices: ColumnMap, tasks: list[Task], wanted: list[Task], labels: list[str]
) -> Candidate:
    """`tasks` are all of the suite's, and `wanted` those of the split that will be scored."""
    findings = Findings()
    sheet = Sheet(table, ANSWER_FIELDS, choices, findings)
    if not (
        sheet.require("id", "question")
        and (sheet.fields.intersection(ANSWER_COLUMNS) or sheet.require("answer", "label"))
    ):
        findings.raise_problems()
    sheet.warn_of_unknown()
    finder = _TaskFinder(tasks)
    traces: dict[str, list[Trace]] = defaultdict(list)
    lines: dict[tuple[str, str], int | None] = {}
    for cells in rows_of(sheet):
        task = finder.find(cells)
        trace = read_record(cells, task or Task("", ""), labels)
        if labels:
            _check_label(cells, trace, labels)
        if task is None:
            continue
        if (task.id, trace.trial) in lines:
            within = f" in trial {trace.trial}" if trace.trial else ""
            cure = "Keep one, or number them in a `trial` column."
            cells.problem(
                "id", f"“{task.id}” is already answered{within} on line {lines[task.id, trace.trial]}. {cure}"
            )
            continue
        lines[task.id, trace.trial] = cells.line
        traces[task.id].append(trace)

    trials = sorted({trial for _, trial in lines}, key=_trial_order) or [""]
    for task in wanted:
        if absent := [trial for trial in trials if (task.id, trial) not in lines]:
            within = f" in trial {', '.join(trial or '(empty)' for trial in absent[:10])}" if trials != [""] else ""
            cure = "Add a row; leave its answer empty if there was none."
            findings.add(
                table.file, None, f"the answer to “{task.id}” ({shorten(task.question, 50)}) is missing{within}. {cure}"
            )
    findings.raise_problems()
    if len(trials) > 1:
        for own in traces.values():
            own.sort(key=lambda trace: _trial_order(trace.trial))
    answers = (trace.answer for own in traces.values() for trace in own)
    if not any(answer.text or answer.label or answer.facts or answer.files for answer in answers):
        findings.warnings.append(f"{table.file}: every answer is empty, and counts as an abstention.")
    return Candidate("recorded", table.file, by_id(traces), warnings=findings.warnings)


def _trial_order(trial: str) -> tuple[int, str]:
    return len(trial), trial


def _check_label(cells: Cells, trace: Trace, labels: list[str]) -> None:
    answer = trace.answer
    has_label_column = not cells.sheet.fields.isdisjoint(("label", "predicted_label"))
    given = answer.label if has_label_column else answer.label or answer.text
    if given and given not in labels:
        cells.problem("label", f"“{shorten(given, 40)}” is not one of the suite's labels. Use {quoted(labels)}.")
    elif given and "predicted_label" not in cells.values and as_label(answer.text or "", labels) not in (None, given):
        # One of the two is probably the expected label, and grading that one would flatter.
        cure = "Say which is the assistant's (--map label=ignore, or --map answer=ignore)."
        cells.problem("label", f"`label` and `answer` hold two different labels. {cure}")


class _TaskFinder:
    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = tasks
        self._by_id = {task.id: task for task in tasks}
        self._is_numbered = all(task.id == str(number) for number, task in enumerate(tasks, 1))

    @cached_property
    def _by_question(self) -> dict[object, list[Task]]:
        found: dict[object, list[Task]] = defaultdict(list)
        for task in self._tasks:
            found[wording(task.question)].append(task)
            found[task.question].append(task)
        return dict(found)

    @cached_property
    def _by_value(self) -> dict[object, list[Task]]:
        """A spreadsheet turns the id 007 into 7, and pandas turns 7 into 7.0."""
        found: dict[object, list[Task]] = defaultdict(list)
        for task in self._tasks:
            found[value_key(task.id)].append(task)
        return dict(found)

    def _asking(self, question: str) -> list[Task]:
        return self._by_question.get(question) or self._by_question.get(wording(question), [])

    def find(self, cells: Cells) -> Task | None:
        name, question = cells.identifier(required=False), cells.text("question")
        task = self._by_id.get(name)
        if task and question in ("", task.question):
            return task
        if name and not task and len(same := self._by_value.get(value_key(name), [])) == 1:
            task = same[0]
        asking = self._asking(question) if question else []
        if task and (not asking or task in asking):
            return task
        if len(asking) == 1 and (not name or (self._is_numbered and not task)):
            return asking[0]
        if task:
            cells.problem(
                "id", f"the id is “{name}”, but the question is that of “{asking[0].id}”. Correct one of them."
            )
        elif name:
            cells.problem(
                "id", f"the id “{name}” is unknown: the suite has no such case. Correct it, or remove the row."
            )
        elif asking:
            cells.problem(
                "id", f"the cases {quoted(task.id for task in asking[:5])} all ask this question. Add an `id` column."
            )
        elif question:
            cells.problem(
                "id", f"the question “{shorten(question)}” is unknown. Use the suite's wording, or add its `id`."
            )
        else:
            cells.problem("id", "the `id` is missing. Fill it in.")
        return None
