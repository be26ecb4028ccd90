"""A file of recorded answers. No score is computed over the rows that happen to fit: every case is accounted for."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from workflow.candidates.base import Assignment, Candidate, no_answer
from workflow.candidates.pairing import TaskFinder
from workflow.candidates.record import read_record
from workflow.formats.columns.cells import Cells, as_text
from workflow.formats.columns.faulty_rows import FLAGGED, NOT_SCORED, REWORDED, FaultyRow, RowFaults, as_sentences
from workflow.formats.columns.fields import ANSWER_FIELDS, squash
from workflow.formats.columns.headings import sounds_expected
from workflow.formats.columns.mapping import ColumnMap, assign_fields
from workflow.formats.columns.sheet import Sheet
from workflow.formats.tables.reading import read_table
from workflow.formats.tables.table import Table
from workflow.presentation.hints import IGNORE, MAP_COLUMN
from workflow.presentation.phrases import quoted, shorten, some
from workflow.text.folding import collapse
from workflow.trace.task import Task
from workflow.trace.trace import Trace
from workflow.validation.errors import Diagnostics, Problem, by_cause

_NEVER_EXPECTED = ("answer", "predicted_label")
ANSWER_COLUMNS = ("answer", "label", "predicted_label", "facts", "files")


def read_answers(file: str, data: bytes, choices: ColumnMap) -> Table:
    """The file's table of answers."""
    return read_table(file, data, ANSWER_FIELDS, choices, _NEVER_EXPECTED)


def has_answer_column(table: Table, choices: ColumnMap) -> bool:
    """Whether a column holds what an assistant said, and could not be what is expected."""
    return any(
        field in _NEVER_EXPECTED for field in assign_fields(table, ANSWER_FIELDS, choices, Diagnostics()).values()
    )


class AnswerRow(NamedTuple):
    """One row of the file. Its task is None where it fits no case."""

    cells: Cells
    task: Task | None
    trace: Trace
    fault: FaultyRow | None


class AnswerSheet:
    """Reads the rows, and finds the case of each. Raises `InputError` if the columns cannot be used."""

    def __init__(self, table: Table, choices: ColumnMap, assignment: Assignment) -> None:
        self.diagnostics, self._assignment = Diagnostics(), assignment
        self.sheet = sheet = Sheet(table, ANSWER_FIELDS, choices, self.diagnostics)
        _settle_label(sheet, bool(assignment.labelled))
        has_key = sheet.require("id", "question")
        if not (has_key and (sheet.fields.intersection(ANSWER_COLUMNS) or sheet.require("answer", "label"))):
            self.diagnostics.raise_problems()
        # A transcript's earlier turns are read as `history`, which belongs to the question and asks for no mending.
        sheet.warn_of_unknown(besides=("history",))
        self.finder = TaskFinder(assignment.all_tasks, has_automatic_ids=assignment.has_automatic_ids)

    def rows(self) -> Iterator[AnswerRow]:
        labels, labelled = self._assignment.labels, self._assignment.labelled
        faults = RowFaults(self.sheet, self._assignment.keeps_faulty)
        lines: dict[tuple[str, str], int | None] = {}
        for cells in faults.rows():
            task = self.finder.find(cells)
            if task and task.id in labelled and _lacks_its_prediction(cells):
                cells.values = cells.values | {"answer": None}
            trace = read_record(cells, task or Task("", ""), labels)
            if labels:
                _check_label(cells, trace, labels)
            if task and (task.id, trace.trial) in lines:
                within = f" in trial {trace.trial}" if trace.trial else ""
                earlier = f"“{task.id}” is already answered{within} on line {lines[task.id, trace.trial]}"
                cells.problem("id", f"{earlier}. Keep one, or number them in a `trial` column.")
            elif task:
                lines[task.id, trace.trial] = cells.line
            yield AnswerRow(cells, task, trace, faults.take(cells))


def recorded_answers(table: Table, choices: ColumnMap, assignment: Assignment) -> Candidate:
    """Refuses a file with a fault, unless the assignment keeps faulty rows: then their cases are flagged."""
    answers = AnswerSheet(table, choices, assignment)
    diagnostics, finder = answers.diagnostics, answers.finder
    found: dict[str, dict[str, Trace]] = defaultdict(dict)
    flagged: list[Problem] = []
    strays: list[Problem] = []
    for _, task, trace, fault in answers.rows():
        if fault and task:
            flagged += fault.problems
            trace = replace(trace, answer=replace(trace.answer, flaw=as_sentences(fault.problems)))
        elif fault:
            strays += fault.problems
        if task:
            found[task.id][trace.trial] = trace

    trials = sorted({trial for by_trial in found.values() for trial in by_trial}, key=_trial_order) or [""]
    missing = [
        _missing(table.file, task, trials, found[task.id])
        for task in assignment.tasks
        if len(found[task.id]) < len(trials)
    ]
    # A question that fits no case leaves one without an answer, which is no second fault.
    if not (assignment.keeps_faulty or finder.has_stray_questions):
        diagnostics.problems += missing
    diagnostics.raise_problems()
    diagnostics.warnings += [NOT_SCORED + str(problem) for problem in by_cause(strays)]
    diagnostics.warnings += [FLAGGED + str(problem) for problem in by_cause([*flagged, *missing])]
    if finder.reworded:
        diagnostics.warnings.append(
            f"{table.file}, line {some(finder.reworded)}: {REWORDED}. Check that the ids agree."
        )
    given = (trace.answer for by_trial in found.values() for trace in by_trial.values())
    if not missing and not any(answer.text or answer.label or answer.facts or answer.files for answer in given):
        diagnostics.warnings.append(f"{table.file}: every answer is empty, and counts as an abstention.")

    def traces(task: Task) -> list[Trace]:
        by_trial = found[task.id]
        return [by_trial[trial] if trial in by_trial else no_answer(trial) for trial in trials]

    return Candidate("recorded", table.file, traces, warnings=diagnostics.warnings)


def _missing(file: str, task: Task, trials: list[str], given: Collection[str]) -> Problem:
    absent = [trial or "(empty)" for trial in trials if trial not in given]
    within = f" in trial {', '.join(absent[:10])}" if trials != [""] else ""
    hint = "Add a row; leave its answer empty if there was none."
    return Problem(file, None, f"the answer to “{task.id}” ({shorten(task.question, 50)}) is missing{within}. {hint}")


def _settle_label(sheet: Sheet, is_checked: bool) -> None:
    """A `label` is the assistant's only where nothing else is, since grading the expected one would flatter."""
    sheet.set_aside([name for name in sheet.names_of("label") if sounds_expected(name)], keep=True)
    labels, answers = sheet.names_of("label"), sheet.names_of("answer")
    undecided = [name for name in sheet.unknown if ANSWER_FIELDS.named(name) in _NEVER_EXPECTED]
    has_answers = not sheet.fields.isdisjoint(_NEVER_EXPECTED)
    if labels and not has_answers:
        from workflow.formats.columns.ambiguous_answers import unused_predictions

        undecided += unused_predictions(sheet.table, labels[0], sheet.assigned)
    if not has_answers and any(name not in sheet.assigned for name in undecided):
        sheet.set_aside([name for name in labels if name not in sheet.chosen], keep=True)
        return
    if not labels or not (answers or "predicted_label" in sheet.fields):
        return
    is_beside_prediction = "predicted_label" in sheet.fields or any("pred" in squash(name) for name in answers)
    if is_beside_prediction or not is_checked:
        sheet.set_aside(labels, keep=True)
        return
    label, answer = labels[0], answers[0]
    if label in sheet.chosen and squash(label) != "label":
        return
    for line, cells in sheet.table.rows:
        if label in cells and answer in cells and _folded(cells[label]) != _folded(cells[answer]):
            column = f"{sheet.table.file}:{label}"
            doubt = f"“{label}” and “{answer}” hold two different labels, and either could be the assistant's"
            hint = f"If “{label}” is the expected one, use {MAP_COLUMN(column, IGNORE)}."
            hint += f" If it is the assistant's, use {MAP_COLUMN(column, 'predicted_label')}."
            sheet.diagnostics.add(sheet.table.file, line, f"{doubt}. {hint}", "label")
            return


def _folded(cell: object) -> str:
    return collapse(as_text(cell) or "")


def _lacks_its_prediction(cells: Cells) -> bool:
    """An empty prediction is an abstention. Whatever else the row says must not stand in for it."""
    return "predicted_label" in cells.sheet.fields and not cells.identifier("predicted_label", required=False)


def _trial_order(trial: str) -> tuple[int, str]:
    return len(trial), trial


def _check_label(cells: Cells, trace: Trace, labels: list[str]) -> None:
    answer = trace.answer
    has_label_column = not cells.sheet.fields.isdisjoint(("label", "predicted_label"))
    given = answer.label if has_label_column else answer.label or answer.text
    if given and given not in labels:
        cells.problem("label", f"“{shorten(given, 40)}” is not one of the suite's labels. Use {quoted(labels)}.")
