"""A person who does things at random. A plain model of what they did says what the page has to show."""

import copy
import csv
import io
import os
import random
import re
from dataclasses import dataclass, field

import pytest

from app.core import events
from app.features.decide.state import decided
from app.route import VIEWS
from tests.support.builders import pdf, workbook
from tests.support.page import scored_by_the_command
from workflow.reports.brief import gate_with, verdict_of
from workflow.suite.policy import BLOCKABLE

SEEDS = range(int(os.environ.get("STAGECHECK_PAGE_SEEDS", "6")))
CHECK = "def check_polite(answer):\n    return 'rude' not in answer.text"
UNUSABLE = {"scan.pdf": pdf([]), "hours.pdf": b"%PDF-1.4 broken", "photo.png": b"\x89PNG", "sheet.xlsx": b"PK\x03\x04"}


@dataclass
class Case:
    question: str
    wanted: str
    # By the set's number.
    answers: dict = field(default_factory=dict)
    note: str = ""


@dataclass
class Suite:
    cases: list
    sets: int = 1
    remarks: str = ""
    price: str = ""
    has_check: bool = False
    # By question and answer: the verdict, and what was wanted then.
    decisions: dict = field(default_factory=dict)


class Person:
    def __init__(self, tab, seed):
        self.tab, self.random, self.made = tab, random.Random(seed), 0
        self.suites, self.undone, self.done, self.has_run_check = {}, [], [], False

    @property
    def suite(self):
        return self.suites.get(self.tab.state.workspace.key)

    @property
    def set(self):
        name = self.tab.state.candidate
        return int(found[1]) if (found := re.match(r"set(\d+)", name)) else 0

    def fresh(self, text):
        self.made += 1
        return text.format(self.made)

    def answer(self):
        return self.random.choice(["It is red.", "It is blue.", "It is red, you rude person.", '=1, "red"'])

    def table(self, name, rows):
        if self.random.random() < 0.3:
            return {f"{name}.xlsx": workbook({"Sheet": rows})}
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return {f"{name}.csv": text.getvalue()}

    def drop_a_suite(self):
        cases = []
        for number in range(self.random.randint(3, 5)):
            wanted = self.random.choice(["red", "blue"]) if number != 2 or self.random.random() < 0.5 else ""
            cases.append(Case(self.fresh("What colour is door {}?"), wanted, {0: self.answer().lstrip("=")}))
        header = self.random.choice([["Question", "Must say", "Bot said"], ["question", "must_say", "answer"]])
        self.tab.drop(self.table("sheet", [header, *([own.question, own.wanted, own.answers[0]] for own in cases)]))
        assert self.tab.state.intake is None
        self.suites[self.tab.state.workspace.key] = Suite(cases)

    def drop_answers(self):
        suite, number = self.suite, self.suite.sets
        answered = self.random.sample(suite.cases, max(1, len(suite.cases) - self.random.randint(0, 1)))
        for case in answered:
            case.answers[number] = self.answer().lstrip("=")
        suite.sets += 1
        rows = [["Question", "Bot said"], *([case.question, case.answers[number]] for case in answered)]
        assert self.tab.drop(self.table(f"set{number}", rows)).state.route.view == "compare"

    def drop_a_document(self):
        self.tab.drop({self.fresh("hours {}.md"): "Every door is green."})

    def drop_something_unusable(self):
        name = self.random.choice(list(UNUSABLE))
        assert name in self.tab.drop({name: UNUSABLE[name]}).host.regions["notice"]

    def edit(self):
        position = self.random.randrange(len(self.suite.cases))
        case, tab = self.suite.cases[position], self.tab.open_form("case", position)
        match self.random.choice(["question", "wanted", "answer", "note", "id"]):
            case "question":
                earlier, case.question = case.question, self.fresh("What colour is gate {}?")
                renamed = {earlier: case.question}
                self.suite.decisions = {
                    (renamed.get(asked, asked), said): own for (asked, said), own in self.suite.decisions.items()
                }
                tab.edit(question=case.question)
            case "wanted":
                case.wanted = self.random.choice([own for own in ("red", "blue", "") if own != case.wanted])
                tab.edit(must_say=case.wanted)
            case "answer":
                case.answers[self.set] = f"{self.answer()} {self.fresh('Ref {}.')}"
                tab.edit(answer=case.answers[self.set])
            case "note":
                case.note = self.fresh("Note {}")
                tab.edit(note=case.note)
            case "id":
                tab.edit(id=self.fresh("id-{}"))

    def add_a_case(self):
        self.suite.cases.append(Case(self.fresh("What colour is van {}?"), ""))
        self.tab.open_form("case").edit(question=self.suite.cases[-1].question)

    def remove_a_case(self):
        position = self.random.randrange(len(self.suite.cases))
        others = self.suite.cases[:position] + self.suite.cases[position + 1 :]
        if all(sum(number in case.answers for case in others) > 1 for number in range(self.suite.sets)):
            self.suite.cases = others
            self.tab.open_form("case", position).do(events.RemoveRow())

    def review(self):
        position = self.random.randrange(len(self.suite.cases))
        case, verdict = self.suite.cases[position], self.random.choice(["pass", "fail"])
        if self.set in case.answers:
            self.suite.decisions[case.question, case.answers[self.set]] = verdict, (case.question, case.wanted)
            self.tab.go(f"view=review&show=all&edit=&case={self.tab.state.run.cases[position].id}")
            self.tab.do(events.DecideAnswer(verdict, fields={"note": self.fresh("Seen {}")}))

    def write_a_remark(self):
        self.suite.remarks = self.fresh("Remark {}")
        fields = {name: self.random.choice(["true", "false"]) for name in BLOCKABLE}
        fields |= {"acceptable": "", "review": "", "remarks": self.suite.remarks}
        self.tab.do(events.WriteNotes(decided(self.tab.state).keys, "", fields))

    def type_a_price(self):
        self.suite.price = self.fresh("model {}")
        self.tab.type("prices", **{"model-0": self.suite.price})

    def switch_a_check(self):
        self.suite.has_check = not self.suite.has_check
        self.has_run_check |= self.suite.has_check
        self.tab.state.typed = self.tab.state.typed | {"code/checks": CHECK}
        self.tab.do(events.UseChecks(self.suite.has_check))

    def remove_the_suite(self):
        del self.suites[self.tab.state.workspace.key]
        self.tab.do(events.RemoveSuite())

    def change(self, act):
        before, steps = copy.deepcopy(self.suites), self.steps()
        act()
        if self.steps() != steps:
            self.done.append(before)
            self.undone.clear()
        # Typing on in one field would join the same step.
        self.tab.state.history._typing = None

    def steps(self):
        return [key for key in self.tab.host.store if key.startswith("undo/")]

    def undo(self):
        if self.done:
            self.undone.append(self.suites)
            self.suites = self.done.pop()
            self.tab.do(events.Undo())

    def redo(self):
        if self.undone:
            self.done.append(self.suites)
            self.suites = self.undone.pop()
            self.tab.do(events.Redo())

    def visit(self):
        self.tab.do(events.Choose("suite", self.random.choice([*self.suites, *self.suites, "routing"])))

    def choose_answers(self):
        names = [name for name in self.tab.state.workspace.sets if name != "workflow"]
        self.tab.do(events.Choose("candidate", self.random.choice(names)))

    def reload(self):
        route, self.has_run_check = self.tab.state.route, False
        self.tab.host.url = self.random.choice([self.tab.host.url, ""])
        self.tab = self.tab.reopened()
        assert self.tab.state.route == route

    def act(self):
        moves = [self.undo, self.undo, self.redo, self.visit, self.reload]
        changes = [self.drop_a_suite]
        if self.suite:
            moves.append(self.choose_answers)
            changes += [self.edit] * 4 + [self.review] * 3 + [self.drop_answers, self.drop_a_document, self.add_a_case]
            changes += [self.drop_something_unusable, self.remove_a_case, self.write_a_remark, self.type_a_price]
            changes += [self.switch_a_check] + [self.remove_the_suite] * (self.random.random() < 0.3)
        act = self.random.choice(moves + changes)
        self.change(act) if act in changes else act()
        return act.__name__

    def outcome(self, case):
        said, is_checked = case.answers.get(self.set), self.suite.has_check and self.has_run_check
        if said is None:
            return "ungraded"
        verdict, wanted_then = self.suite.decisions.get((case.question, said), (None, None))
        if verdict == "fail" or (verdict and wanted_then == (case.question, case.wanted)):
            return "complete" if verdict == "pass" else "failed"
        if not (case.wanted or is_checked):
            return "ungraded"
        return "complete" if case.wanted in said and not (is_checked and "rude" in said) else "failed"

    def check(self, folder):
        tab, state, suite = self.tab, self.tab.state, self.suite
        assert state.suites.keys() == self.suites.keys()
        assert len(set(state.suites.values())) == len(state.suites)
        assert state.problems == []
        run = tab.go(f"view={self.random.choice(list(VIEWS))}").state.run
        assert "--" not in re.sub(r"(?s)<pre.*?</pre>", "", "".join(tab.host.regions.values()))
        own = decided(state)
        verdict = verdict_of(run, None, gate_with(run, own.notes))
        if suite:
            shown = [(case.question, case.expected.note, case.trace.answer.text, case.outcome) for case in run.cases]
            assert shown == [
                (case.question, case.note, case.answers.get(self.set), self.outcome(case)) for case in suite.cases
            ]
            assert len(state.workspace.sets.keys() - {"workflow"}) == suite.sets
            assert own.notes.remarks == suite.remarks
            assert state.typed.get(f"{state.own_form('prices')}/model-0", "") == suite.price
            assert not (verdict.passed and suite.has_check and not self.has_run_check)
        again, passed = scored_by_the_command(tab, folder)
        assert [case.outcome for case in again.cases] == [case.outcome for case in run.cases]
        assert passed == verdict.passed


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_or_locked_and_the_download_gives_the_same_score(tab, tmp_path, seed):
    person, done = Person(tab, seed), []
    for step in range(45):
        done.append(person.act())
        try:
            person.check(tmp_path / str(step))
        except AssertionError as error:
            error.add_note(f"After: {done}")
            raise
