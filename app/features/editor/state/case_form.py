"""The form for one case: its own fields, one for each recorded answer, and a way to mend whatever flags it."""

from collections.abc import Collection

from app.core.state import State
from app.features.editor.state.fields import FLAG, FORMS, PROSE, FormField
from workflow.formats.columns.faulty_rows import UNREADABLE, as_sentences
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.runs.run import TYPED
from workflow.suite.fields import GROUP, QUESTION_FIELDS, group_column
from workflow.suite.writing import WrittenRow
from workflow.validation.errors import Problem
from workflow.workspace.answer_sets import IN_TABLE
from workflow.workspace.editable import Rewritten, WrittenAnswer

_SAID = {"answer": "Answer", "predicted_label": "Label given", "label": "Label given", "facts": "Facts given"}
_TYPED_HINT = "What the assistant said. The score notes that it was typed here."
# Ticks, which are in no file: that a row which could not be read is right as shown, and that an answer is one too many.
_IS_RIGHT, _LEAVE_OUT = "is_right", "leave_out"
_SHOWN_TRIALS = 10


def _key(number: int) -> str:
    """Where the form's row has the case's answer of that number."""
    return f"recorded{number or ''}"


class CaseForm:
    """`flaws` says what flags the case, by field. A flag goes only when its own field is changed."""

    def __init__(self, state: State, position: int, new_row: WrittenRow) -> None:
        workspace = state.workspace
        assert workspace.suite is not None and workspace.editable is not None
        self._suite, self._editable, self._position = workspace.suite, workspace.editable, position
        self.row = new_row or self._editable.case(position)
        self.flaws: dict[str, str] = {}
        self._extra: list[FormField] = []
        # With nobody to answer yet, a typed answer starts a set.
        self._set = state.candidate if workspace.sets or state.route.candidate else IN_TABLE
        has_set = self._set in self._editable.sets
        is_first = not workspace.sets and self._set == IN_TABLE
        self._answers = self._editable.answers(self._set, self.row["id"]) if has_set or is_first else []
        for number, answer in enumerate(self._answers):
            self.row = self.row | {_key(number): answer.row}
            self._add_answer(number, answer, is_missed=has_set and not new_row and "id" not in answer.row)
        fault = self._suite.faulty.get(self.row["id"])
        for problem in fault.problems if fault else []:
            self._flag(self._field_for(problem), problem)
        column = group_column(tuple(self.row.get("other", {}))) or GROUP
        self.fields = [*FORMS["case"][:2], *self._extra, *FORMS["case"][2:]]
        note = next(position for position, field in enumerate(self.fields) if field.name == "note")
        self.fields.insert(note, FormField(f"other.{column}", "Group", hint="A topic. Separate several with ;"))

    def _add_answer(self, number: int, answer: WrittenAnswer, is_missed: bool) -> None:
        if number >= _SHOWN_TRIALS and not (answer.problems or is_missed):
            return
        key, trial = _key(number), answer.row.get("trial")
        given = {name for recorded in self._editable.sets.get(self._set, [])[:20] for name in recorded.row}
        said = [name for name in _SAID if name in given] or ["answer"]
        for name in said:
            label = f"{_SAID[name]} in trial {trial}" if trial else _SAID[name]
            self._extra.append(FormField(f"{key}.{name}", label, PROSE, _TYPED_HINT))
        if sum(other.row.get("trial") == trial for other in self._answers) > 1:
            self._extra.append(FormField(f"{key}.{_LEAVE_OUT}", "Leave this answer out", FLAG))
        if is_missed:
            self.flaws[f"{key}.{said[0]}"] = "The answer is missing. Type it here."
        for problem in answer.problems:
            if problem.field in answer.row.get(UNREADABLE, {}) and problem.field not in answer.row:
                self._flag(self._tick(f"{key}.{_IS_RIGHT}"), problem)
            elif problem.field in answer.row and problem.field != "id":
                self._flag(self._control(f"{key}.{problem.field}", problem.field), problem)
            else:
                self._flag(f"{key}.{said[0]}", problem)

    def _flag(self, name: str, problem: Problem) -> None:
        self.flaws[name] = f"{self.flaws.get(name, '')} {as_sentences([problem])}".strip()

    def _has(self, name: str) -> bool:
        return any(field.name == name for field in [*FORMS["case"], *self._extra])

    def _control(self, name: str, label: str) -> str:
        if not self._has(name):
            self._extra.append(FormField(name, label))
        return name

    def _tick(self, name: str) -> str:
        if not self._has(name):
            self._extra.append(FormField(name, "I have checked this row, and it is right as shown", FLAG))
        return name

    def _field_for(self, problem: Problem) -> str:
        """A faulty cell that the form has no control for gets one."""
        for name in (problem.field, f"{_key(0)}.{problem.field}"):
            if self._has(name):
                return name
        if problem.field in self.row.get(UNREADABLE, {}):
            return self._tick(_IS_RIGHT)
        if problem.field in self.row and problem.field in QUESTION_FIELDS and problem.field not in ANSWER_FIELDS:
            return self._control(problem.field, problem.field)
        return ""

    def written(self, row: WrittenRow, changed: Collection[str]) -> Rewritten:
        """The source with the form's row, of which these fields changed. Raises ValueError with a hint."""
        others = {case.task.id for number, case in enumerate(self._suite.cases) if number != self._position}
        if not row.get("id") or row["id"] in others:
            raise ValueError("Give the case an id of its own.")
        answers, is_touched = [], False
        for number, answer in enumerate(self._answers):
            changed_here = [name.partition(".")[2] for name in changed if name.startswith(f"{_key(number)}.")]
            cells, is_touched = row.pop(_key(number), {}), is_touched or bool(changed_here)
            if changed_here and not cells.get(_LEAVE_OUT):
                answers.append(_typed(cells, changed_here))
            elif not changed_here and "id" in answer.row:
                answers.append(answer.row)
        mended = [name.removeprefix(f"{_key(0)}.") for name in changed]
        if row.pop(_IS_RIGHT, None):
            mended += [
                name for name in row.get(UNREADABLE, {}) if self._field_for(Problem("", None, "", name)) == _IS_RIGHT
            ]
        return self._editable.with_case(
            self._position, _without_flags(row, mended), self._set, answers if is_touched else None
        )


def _typed(cells: WrittenRow, changed: list[str]) -> WrittenRow:
    cells = {name: "" for name in changed if name not in (_IS_RIGHT, _LEAVE_OUT)} | cells
    if cells.pop(_IS_RIGHT, None):
        changed = [name for name in cells.get(UNREADABLE, {}) if name not in cells]
    if not _SAID.keys().isdisjoint(changed):
        # It is now an answer to the question as that stands, and no longer the recorded conversation's.
        cells = {name: cell for name, cell in cells.items() if name not in ("question", "transcript")}
        cells["other"] = cells.get("other", {}) | {TYPED: "yes"}
    return _without_flags(cells, changed)


def _without_flags(row: WrittenRow, mended: Collection[str]) -> WrittenRow:
    left = {name: why for name, why in row.get(UNREADABLE, {}).items() if name not in mended}
    return {name: cell for name, cell in row.items() if name != UNREADABLE} | ({UNREADABLE: left} if left else {})
