"""A suite's cases and sets of answers as rows. They change together, so an edit never parts a case from its answers."""

from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from workflow.candidates.recorded import AnswerRow, AnswerSheet, read_answers
from workflow.formats.columns.faulty_rows import UNREADABLE
from workflow.formats.columns.mapping import ColumnMap
from workflow.runner.make_run import assignment_of
from workflow.suite.suite import Suite
from workflow.suite.writing import ORIGINALS, WrittenRow, case_row, json_lines, with_cases, with_config
from workflow.validation.errors import InputError, Problem
from workflow.workspace.answer_sets import IN_TABLE, answer_sets
from workflow.workspace.changes import unused_file_name
from workflow.workspace.source import Source


class WrittenAnswer(NamedTuple):
    """One row of a set of answers, under our own names. `case` is empty where it fits none."""

    case: str
    row: WrittenRow
    problems: list[Problem]


Sets = dict[str, list[WrittenAnswer]]


class Rewritten(NamedTuple):
    """The source in the standard layout, and the name that each set of answers has there."""

    source: Source
    names: dict[str, str]


class Editable:
    """Each change gives a source that needs no choice of columns. The user's own tables move to `originals/`."""

    def __init__(self, source: Source, suite: Suite) -> None:
        self._source, self._suite = source, suite

    def case(self, position: int) -> WrittenRow:
        case = self._suite.cases[position]
        return case_row(case, self._suite.faulty.get(case.task.id))

    @cached_property
    def sets(self) -> Sets:
        """A file that cannot be read is not among them, and is left as it is."""
        source, suite, sets = self._source, self._suite, {}
        assignment = assignment_of(suite)._replace(keeps_faulty=True)
        for name in [IN_TABLE] * bool(suite.answers) + source.having("answers"):
            with suppress(InputError):
                choices = ColumnMap() if name == IN_TABLE else source.choices()
                table = suite.answers if name == IN_TABLE else read_answers(name, source.files[name], choices)
                assert table is not None
                sheet = AnswerSheet(table, choices, assignment)
                rows = [written for row in sheet.rows() if (written := _written(row, sheet))]
                sheet.diagnostics.raise_problems()
                sets[name] = rows
        return sets

    def answers(self, name: str, case: str) -> list[WrittenAnswer]:
        """The case's rows in a set, by trial, with an empty one for each trial that it lacks."""
        rows = self.sets.get(name, [])
        of_case = [answer for answer in rows if answer.case == case]
        trials = {_trial(answer) for answer in rows if answer.case} or {""}
        of_case += [
            WrittenAnswer(case, {"trial": trial} if trial else {}, []) for trial in trials - set(map(_trial, of_case))
        ]
        return sorted(of_case, key=lambda answer: (len(_trial(answer)), _trial(answer)))

    def rewritten(self) -> Rewritten:
        """With nothing changed."""
        return self._write(self._cases(), self.sets)

    def without_case(self, position: int) -> Rewritten:
        """Its answers go with it."""
        cases = self._cases()
        name = cases.pop(position)["id"]
        return self._write(
            cases, {set_name: [row for row in rows if row.case != name] for set_name, rows in self.sets.items()}
        )

    def with_case(
        self, position: int, row: WrittenRow, in_set: str = "", answers: list[WrittenRow] | None = None
    ) -> Rewritten:
        """`position` may be just past the end. `answers` take the place of the case's rows in that set."""
        cases, sets = self._cases(), dict(self.sets)
        name = cases[position]["id"] if position < len(cases) else row["id"]
        cases[position : position + 1] = [row]
        if answers is not None:
            others = [answer for answer in sets.get(in_set, []) if answer.case != name]
            sets[in_set] = [*others, *(WrittenAnswer(name, answer, []) for answer in answers)]
        # An answer keeps the question that it was given to, so that a reworded one is noticed.
        for own_set, rows in sets.items():
            sets[own_set] = [
                answer._replace(row=answer.row | {"id": row["id"]}) if answer.case == name else answer
                for answer in rows
            ]
        return self._write(cases, sets)

    def with_new_cases(self, rows: list[WrittenRow]) -> Rewritten:
        """They follow the others."""
        return self._write([*self._cases(), *rows], self.sets)

    def with_cases(self, rows: list[WrittenRow]) -> Rewritten:
        """In place of all the cases, whose ids they keep."""
        return self._write(rows, self.sets)

    def _cases(self) -> list[WrittenRow]:
        return [self.case(position) for position in range(len(self._suite.cases))]

    def _write(self, cases: list[WrittenRow], sets: Sets) -> Rewritten:
        source, suite = self._source, self._suite
        files = with_cases(source.files, cases, source.having("questions"))
        roles = {name: role for name, role in source.roles.items() if role != "questions" and name not in sets}
        originals = {PurePosixPath(name).stem for name in files if name.startswith(ORIGINALS)}
        for name in sets.keys() & files.keys():
            data = files.pop(name)
            if PurePosixPath(name).stem not in originals or not name.endswith(".jsonl"):
                files[ORIGINALS + name] = data
        names, in_table = {}, f"answers from {suite.answers.file}" if suite.answers else "answers"
        for name, answers in sets.items():
            if answers:
                stem = PurePosixPath(in_table if name == IN_TABLE else name).stem
                names[name] = unused_file_name(f"{stem}.jsonl", files)
                files[names[name]], roles[names[name]] = json_lines(answer.row for answer in answers), "answers"
        # Beside documents, the built-in workflow would otherwise take the place of the table's answers.
        first = next(iter(answer_sets(source, suite)), IN_TABLE)
        config: WrittenRow = {"name": suite.name, "answered_by": names.get(first)}
        if suite.corpus.retrieval_only:
            config["retrieval_only"] = True
        files = with_config(files, suite.name, config)
        kept = tuple(f"{name}:" for name in roles if name not in names.values())
        columns = {column: field for column, field in source.columns.items() if column.startswith(kept)}
        return Rewritten(replace(source, files=files, roles=roles, columns=columns), names)


def _trial(answer: WrittenAnswer) -> str:
    return str(answer.row.get("trial") or "").strip()


def _written(answer: AnswerRow, sheet: AnswerSheet) -> WrittenAnswer | None:
    cells, task, trace, fault = answer
    row = {field: value for field, value in cells.values.items() if field not in ("other", UNREADABLE)}
    if "answer" in row and "label" in row and "label" in sheet.sheet.chosen.values():
        row["predicted_label"] = row.pop("label")  # A plain `label` beside an answer may be the expected one.
    if trace.answer.other:
        row["other"] = trace.answer.other
    if fault and UNREADABLE in fault.cells:
        row[UNREADABLE] = fault.cells[UNREADABLE]
    if task:
        question = task.question if "transcript" in row else row.get("question") or task.question
        return WrittenAnswer(task.id, row | {"id": task.id, "question": question}, fault.problems if fault else [])
    # A row that fits no case waits for one. It must not find one by an id that was only a row number.
    stray = row.get("question")
    if stray and isinstance(stray, str) and not sheet.finder.asking(stray):
        return WrittenAnswer("", {field: value for field, value in row.items() if field != "id"}, [])
    return WrittenAnswer("", row, []) if row.get("id") and not stray else None
