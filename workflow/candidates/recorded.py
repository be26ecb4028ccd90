"""A file of recorded answers. It is taken whole or refused: no score is computed over the rows that happen to fit."""

from collections import defaultdict
from collections.abc import Collection

from workflow.assistant.task import Task
from workflow.assistant.trace import Trace
from workflow.candidates.base import Candidate, by_id
from workflow.candidates.pairing import TaskFinder
from workflow.candidates.record import read_record
from workflow.formats.advice import mapping
from workflow.formats.cells import Cells, as_text, rows_of
from workflow.formats.columns import ColumnMap, assign_fields
from workflow.formats.fields import ANSWER_FIELDS, IGNORE, squash
from workflow.formats.headings import sounds_expected
from workflow.formats.reading import read_table
from workflow.formats.sheet import Sheet
from workflow.formats.table import Table
from workflow.presentation.phrases import quoted, shorten, some
from workflow.text.folding import collapse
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
    table: Table,
    choices: ColumnMap,
    tasks: list[Task],
    wanted: list[Task],
    labels: list[str],
    *,
    labelled: Collection[str] = (),
    has_automatic_ids: bool = False,
) -> Candidate:
    """`tasks` are all of the suite's, and `wanted` those of the split that will be scored.

    `labelled` are the ids of the cases in which a label is checked.
    """
    findings = Findings()
    sheet = Sheet(table, ANSWER_FIELDS, choices, findings)
    _settle_label(sheet, bool(labelled))
    if not (
        sheet.require("id", "question")
        and (sheet.fields.intersection(ANSWER_COLUMNS) or sheet.require("answer", "label"))
    ):
        findings.raise_problems()
    sheet.warn_of_unknown()
    finder = TaskFinder(tasks, has_automatic_ids=has_automatic_ids)
    traces: dict[str, list[Trace]] = defaultdict(list)
    lines: dict[tuple[str, str], int | None] = {}
    for cells in rows_of(sheet):
        task = finder.find(cells)
        if task and task.id in labelled and _lacks_its_prediction(cells):
            cells.values = cells.values | {"answer": None}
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
    # A question that fits no case leaves one without an answer, which is no second fault.
    for task in [] if finder.has_stray_questions else wanted:
        if absent := [trial for trial in trials if (task.id, trial) not in lines]:
            within = f" in trial {', '.join(trial or '(empty)' for trial in absent[:10])}" if trials != [""] else ""
            cure = "Add a row; leave its answer empty if there was none."
            findings.add(
                table.file, None, f"the answer to “{task.id}” ({shorten(task.question, 50)}) is missing{within}. {cure}"
            )
    findings.raise_problems()
    if finder.reworded:
        doubt = "the question is not worded as in the suite, so the answer is paired by its id alone"
        findings.warnings.append(f"{table.file}, line {some(finder.reworded)}: {doubt}. Check that the ids agree.")
    if len(trials) > 1:
        for own in traces.values():
            own.sort(key=lambda trace: _trial_order(trace.trial))
    answers = (trace.answer for own in traces.values() for trace in own)
    if not any(answer.text or answer.label or answer.facts or answer.files for answer in answers):
        findings.warnings.append(f"{table.file}: every answer is empty, and counts as an abstention.")
    return Candidate("recorded", table.file, by_id(traces), warnings=findings.warnings)


def _settle_label(sheet: Sheet, is_checked: bool) -> None:
    """A `label` is the assistant's only where nothing else is, since grading the expected one would flatter."""
    sheet.set_aside([name for name in sheet.names_of("label") if sounds_expected(name)], keep=True)
    labels, answers = sheet.names_of("label"), sheet.names_of("answer")
    undecided = [name for name in sheet.unknown if ANSWER_FIELDS.named(name) in _NEVER_EXPECTED]
    has_answers = not sheet.fields.isdisjoint(_NEVER_EXPECTED)
    if labels and not has_answers:
        from workflow.formats.doubtful_answers import unused_predictions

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
            cure = f"If “{label}” is the expected one, use {mapping(column, IGNORE)}."
            cure += f" If it is the assistant's, use {mapping(column, 'predicted_label')}."
            sheet.findings.add(sheet.table.file, line, f"{doubt}. {cure}", "label")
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
