"""Reads cases from one table of questions, or from `tasks` and `expected`, and checks them against each other."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from workflow.formats.columns.cell_syntax import split_terms
from workflow.formats.columns.cells import Cells, rows_of
from workflow.formats.columns.faulty_rows import UNREADABLE, FaultyRow, RowFaults, as_sentences
from workflow.formats.columns.fields import ANSWER_FIELDS, squash
from workflow.formats.columns.headings import sounds_predicted
from workflow.formats.columns.sheet import Sheet
from workflow.formats.tables.table import Table
from workflow.presentation.hints import CHECK_CLAIMS, IGNORE, MAP_COLUMN
from workflow.presentation.phrases import quoted, some
from workflow.suite.ambiguous_columns import (
    set_aside_grades,
    set_aside_prose_about_json,
    set_aside_remarks,
    set_aside_variables,
)
from workflow.suite.documents import FOLDER
from workflow.suite.expectation import Expectation
from workflow.suite.expectation_rows import read_expectation
from workflow.suite.fields import CHECKED_BY, EXPECTED_FIELDS, GROUP, TASK_FIELDS, WRITTEN_BY, group_column
from workflow.suite.policy import Policy
from workflow.suite.suite import Case
from workflow.suite.task_rows import read_task
from workflow.text.spelling import near_miss
from workflow.trace.task import Document, Task, source_names
from workflow.validation.errors import Diagnostics, Problem

_ANSWER_ONLY = frozenset(ANSWER_FIELDS) - {*TASK_FIELDS, *EXPECTED_FIELDS}
_EXPECTED_ONLY = frozenset(EXPECTED_FIELDS) - {"id", "split", "note", GROUP, UNREADABLE, "source_quotes"}


class CaseReader:
    """Turns rows into cases, and notes every problem on the way."""

    def __init__(
        self,
        policy: Policy,
        documents: list[Document] | None,
        diagnostics: Diagnostics,
        *,
        needs_checks: bool,
        keeps_faulty: bool,
        read_file: Callable[[str], bytes],
    ) -> None:
        """`documents` is None where they could not be read, so that their names are not reported as unknown too."""
        self._policy, self._diagnostics, self._needs_checks = policy, diagnostics, needs_checks
        self._has_documents, self._keeps_faulty = bool(documents), keeps_faulty
        self._read_file = read_file
        self.faulty: dict[str, FaultyRow] = {}
        # The turns of conversations that have no check, each with what would be wrong if no other turn had one.
        self.lead_ins: dict[str, Problem] = {}
        # The passages that came in rows, by id.
        self.own_documents: dict[str, Document] = {}
        self.has_automatic_ids = False
        # How to have the table's own answers graded, where it seems to have some.
        self.answer_hint = ""
        self._check_hint: str | None = None
        self._names: set[str] | None = None
        if documents is not None:
            self._names = {name for item in documents for name in source_names(item.id, item.file)}

    def from_questions(self, sheet: Sheet) -> tuple[list[Case], Table | None]:
        """The cases, and the table's answer columns if it has any."""
        sheet.read_file = self._read_file
        is_promptfoo = any(field.startswith("__expected") for field in sheet.fields)
        if is_promptfoo:
            set_aside_variables(sheet)
        elif not sheet.require("question"):
            return [], None
        set_aside_remarks(sheet)
        set_aside_prose_about_json(sheet)
        if not self._policy.labels:
            set_aside_grades(sheet)
        self.has_automatic_ids = "id" not in sheet.fields
        has_answers = not sheet.fields.isdisjoint(("answer", "predicted_label"))
        recorded = {name: field for name, field in sheet.columns.items() if field in _ANSWER_ONLY}
        if has_answers:
            # Beside an answer, `sources` is what that answer cited.
            recorded |= {name: field for name, field in sheet.columns.items() if field == "sources"}
        sheet.set_aside(recorded, keep=not has_answers)
        variables = []
        if is_promptfoo:
            unclaimed = [name for name in sheet.unknown if name not in sheet.assigned]
            unclaimed += [name for name in recorded if has_answers and squash(name) in ("context", "source")]
            variables = [name for name in unclaimed if not name.startswith("__")]
        sheet.unknown = [name for name in sheet.unknown if name not in variables]
        _warn_of_unknown(sheet)
        if not has_answers and (column := sheet.likely("answer")):
            self.answer_hint = f" If “{column}” holds the assistant's answers, use {MAP_COLUMN(column, 'answer')}."
        has_trials = has_answers and "trial" in recorded.values()

        cases, rows = [], []
        lines: dict[str, int | None] = {}
        firsts: dict[str, Cells] = {}
        faults = RowFaults(sheet, self._keeps_faulty)
        for number, cells in enumerate(faults.rows(), 1):
            name = cells.identifier(required=False) if has_trials else ""
            if not (name in firsts and "id" in sheet.fields and firsts[name].values == cells.values):
                name = self._unique_id(cells, lines) if "id" in sheet.fields else str(number)
                if has_trials:
                    firsts[name] = cells
                cases.append(self._flagged(self._case(cells, name, variables, recorded), faults.take(cells)))
            if has_answers:
                answer = {field: cells.written[column] for column, field in recorded.items() if column in cells.written}
                rows.append((cells.line or 0, answer | {"id": name}))
        header = ["id", *dict.fromkeys(recorded.values())]
        table = sheet.table
        answers = Table(table.file, header, rows, [], table.may_group_with_dots, table.sheet, table.is_json)
        return cases, answers if has_answers else None

    def with_lead_ins_settled(self, cases: list[Case]) -> list[Case]:
        """A turn needs no check only where another turn of its conversation has one."""
        if not self.lead_ins:
            return cases
        for name in self.lead_ins.keys() & self.faulty.keys():
            del self.lead_ins[name]
        checked = {case.task.conversation for case in cases if case.task.id not in self.lead_ins}
        settled = []
        for case in cases:
            is_unchecked = case.task.conversation not in checked
            problems = [self.lead_ins.pop(case.task.id)] if is_unchecked else []
            if not self._keeps_faulty:
                self._diagnostics.problems += problems
            settled.append(self._flagged(case, FaultyRow(problems, {})) if problems else case)
        if self.lead_ins:
            self._diagnostics.warnings.append(
                f"Asked, but not scored, as these turns have no check: {some(list(self.lead_ins))}."
            )
        return settled

    def _flagged(self, case: Case, row: FaultyRow | None) -> Case:
        if row is None:
            return case
        # Its id was replaced by one that is sound, so reading it again would not show what was wrong.
        if wrong_ids := [problem.message for problem in row.problems if problem.field == "id"]:
            row.cells.pop("id", None)
            row.cells[UNREADABLE] = row.cells.get(UNREADABLE, {}) | {"id": wrong_ids[0]}
        self.faulty[case.task.id] = row
        return Case(case.task, replace(case.expected, flaw=as_sentences(row.problems)))

    def _case(self, cells: Cells, name: str, variables: list[str], recorded: dict[str, str]) -> Case:
        inputs = cells.other(variables) if variables else {}
        question = cells.text("question", required=not inputs) or "\n".join(f"{k}: {v}" for k, v in inputs.items())
        task = self._task(cells, name, question, inputs)
        return Case(task, self._expectation(cells, task, cells.other() if cells.sheet.unknown else {}, recorded))

    def from_pair(self, tasks: Sheet, expected: Sheet) -> list[Case]:
        set_aside_remarks(tasks, holds_checks=False)
        set_aside_remarks(expected)
        set_aside_prose_about_json(tasks, holds_checks=False)
        set_aside_prose_about_json(expected)
        expected.read_file = self._read_file
        for name, field in tasks.columns.items():
            if field in _EXPECTED_ONLY or field.startswith(("check_", "__expected")):
                line = next((line for line, cells in tasks.table.rows if name in cells), None)
                self._diagnostics.add(
                    tasks.table.file, line, f"`{name}` is an expectation. Move it to {expected.table.file}."
                )
        tasks.set_aside([name for name, field in tasks.columns.items() if field in _ANSWER_ONLY], keep=True)
        _warn_of_unknown(tasks)
        _warn_of_unknown(expected)
        expected_lines: dict[str, int | None] = {}
        rows: dict[str, Cells] = {}
        for cells in rows_of(expected):
            rows.setdefault(self._unique_id(cells, expected_lines), cells)
        cases = []
        task_lines: dict[str, int | None] = {}
        faults = RowFaults(tasks, self._keeps_faulty)
        for cells in faults.rows():
            name = self._unique_id(cells, task_lines)
            task = self._task(cells, name, cells.text("question", required=True), {})
            if name in rows:
                expected_row = rows[name]
                expected_row.values = {
                    key: cells.values[key] for key in ("split", "note", GROUP, "source_quotes") if key in cells.values
                } | expected_row.values
                case = Case(task, self._expectation(expected_row, task, cells.other() | expected_row.other(), {}))
                cases.append(self._flagged(case, faults.take(cells, expected_row)))
            elif name and not expected.table.problems:
                cells.problem("must_say", f"“{name}” has no row in {expected.table.file}. Add one.")
                cases.append(self._flagged(Case(task, Expectation()), faults.take(cells)))
        for name, cells in rows.items():
            if name and name not in task_lines:
                read_expectation(cells, self._policy, {})
                if not tasks.table.problems:
                    cells.problem(
                        "id", f"“{name}” is not a task in {tasks.table.file}. Correct the id, or add the task."
                    )
        return cases

    def _unique_id(self, cells: Cells, lines: dict[str, int | None]) -> str:
        name = cells.identifier()
        if name and name in lines:
            cells.problem("id", f"the id “{name}” is already used on line {lines[name]}. Give each case its own.")
        while self._keeps_faulty and (not name or name in lines):
            name = f"{name} (line {cells.line})" if name else f"line {cells.line}"
        lines.setdefault(name, cells.line)
        return name

    def _task(self, cells: Cells, name: str, question: str, inputs: dict[str, str]) -> Task:
        task = read_task(cells, name, question, inputs)
        if task.own_documents:
            return self._with_own_documents(task)
        return replace(task, documents=self._known(cells, "documents", task.documents)) if task.documents else task

    def _with_own_documents(self, task: Task) -> Task:
        """Rows often number their passages alike, so an id that another passage has gets the case's put before it."""
        passages = []
        for passage in task.own_documents:
            while passage.id in (self._names or ()) or self.own_documents.setdefault(passage.id, passage) != passage:
                passage = replace(passage, id=f"case {task.id}#{passage.id}")
            passages.append(passage)
        return replace(
            task, documents=list(dict.fromkeys(document.id for document in passages)), own_documents=passages
        )

    def _known(self, cells: Cells, field: str, names: list[str]) -> list[str]:
        if self._names is None:
            return names
        names = _rejoined(names, self._names)
        names = [name if name in self._names else name.replace("\\", "/").removeprefix(FOLDER) for name in names]
        for name in names:
            if name in self._names or name in self.own_documents:
                continue
            meant = near_miss(name, sorted(self._names)) if len(self._names) < 2000 else None
            hint = f"Did you mean “{meant}”?" if meant else "Use a document's id or the name of its file."
            cells.problem(field, f"`{field}`: there is no document “{name}”. {hint}")
        return names

    def _expectation(self, cells: Cells, task: Task, other: dict[str, str], recorded: dict[str, str]) -> Expectation:
        problems = len(self._diagnostics.problems)
        expected = read_expectation(cells, self._policy, other)
        is_readable = len(self._diagnostics.problems) == problems
        if expected.sources and self._has_documents and not expected.relevance:
            expected = replace(expected, sources=self._known(cells, "sources", expected.sources))
        if task.own_documents and expected.sources and not expected.relevance:
            renamed = {document.id.removeprefix(f"case {task.id}#"): document.id for document in task.own_documents}
            expected = replace(expected, sources=[renamed.get(name, name) for name in expected.sources])
        if not is_readable:
            return expected
        if expected.answers and (unasked := [key for key in expected.answers if key not in task.asks]):
            cells.problem("answers", f"`answers` has {quoted(unasked)}, which the task does not ask. Add it to `asks`.")
        if task.asks and (unjudged := [key for key in task.asks if key not in expected.answers]):
            cells.problem(
                "answers", f"`answers` lacks {quoted(unjudged)}. Give its value, or null if it must stay unresolved."
            )
        elif self._needs_checks and not expected.checks_answer and not expected.judgments:
            if self._check_hint is None:
                self._check_hint = _check_hint(cells.sheet, recorded)
            hint = f"Fill in one, such as `must_say` or `reference`.{self._check_hint}"
            if "contexts" in recorded.values():
                hint += CHECK_CLAIMS()
            message = f"case “{task.id}” has no check, so it could never fail. {hint}"
            if task.conversation:
                self.lead_ins[task.id] = Problem(cells.sheet.table.file, cells.line, message, "must_say")
            else:
                cells.problem("must_say", message)
        return expected


def _rejoined(parts: list[str], known: Collection[str]) -> list[str]:
    """A typed list is split at commas and semicolons, which a document's name may have too."""
    if len(parts) < 2 or all(part in known for part in parts):
        return parts
    by_parts = {tuple(split_terms(name)): name for name in known if "," in name or ";" in name}
    names, start = [], 0
    while start < len(parts):
        runs = (tuple(parts[start:end]) for end in range(len(parts), start + 1, -1))
        run = next((run for run in runs if (run[0].removeprefix(FOLDER), *run[1:]) in by_parts), ())
        names.append(by_parts[run[0].removeprefix(FOLDER), *run[1:]] if run else parts[start])
        start += len(run) or 1
    return names


def _warn_of_unknown(sheet: Sheet) -> None:
    """A column such as `topic` is kept like any other, but is used: it gives the groups."""
    if GROUP not in sheet.fields and (column := group_column(tuple(sheet.unknown))):
        sheet.assigned.setdefault(column, IGNORE)
    sheet.warn_of_unknown(besides=(WRITTEN_BY, CHECKED_BY))


def _check_hint(sheet: Sheet, recorded: dict[str, str]) -> str:
    """Names the column that probably holds the reference, unless one is read as that already."""
    header = sheet.table.header
    if "reference" in sheet.fields or len(set(header)) < len(header):  # No flag can tell two of one name apart.
        return ""
    column = sheet.likely("reference")
    answers = [name for name, field in recorded.items() if field == "answer" and not sounds_predicted(name)]
    is_unchecked = not any(map(EXPECTED_FIELDS.is_check, sheet.fields))
    if column is None and is_unchecked and answers and answers[0] not in sheet.chosen:
        column = answers[0]
    return f" If “{column}” holds the right answer, use {MAP_COLUMN(column, 'reference')}." if column else ""
