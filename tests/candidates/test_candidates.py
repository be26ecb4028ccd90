import asyncio
import threading
import time

import numpy
import pytest

from tests.support.builders import problems_of, run_answers, suite_of, write_files
from workflow import run

QUESTIONS = {"questions.csv": "id,question,must_say\na,First?,yes\nb,Second?,yes\n"}
A, B = {"id": "a", "answer": "yes"}, {"id": "b", "answer": "yes"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([A], "the answer to “b” (Second?) is missing"),
        ([A, B, {"answer": "yes"}], "line 3: the `id` is missing"),
        ([A, B, A], "line 3: “a” is already answered on line 1"),
        ([A, B, A | {"id": "c"}], "line 3: the id “c” is unknown"),
        ([A, B | {"tokens_in": -1}], "line 2: `tokens_in` (“-1”) is negative"),
        ([A, B | {"cost_cents": True}], "line 2: `cost_cents` (“true”) is not a finite number"),
        ([A, B | {"human_s": float("nan")}], "line 2: `human_s` (“NaN”) is not a finite number"),
        ([A, B | {"latency_ms": float("inf")}], "is not a finite number"),
        ([A, B | {"tokens_out": 1.5}], "is not a whole number"),
        ([A | {"trial": 1}, B | {"trial": 1}, A | {"trial": 2}], "“b” (Second?) is missing in trial 2"),
        ([A | {"question": "Second?"}, B], "the question is that of “b”"),
        ([{"id": "a", "verdict": "yes"}], "no `answer` or `label` column"),
        (
            '{"id": "a", "answer": "no", "answer": "yes"}\n{"id": "b", "answer": "yes"}',
            "line 1: the key “answer” is repeated",
        ),
    ],
)
def test_a_file_of_answers_is_refused_whole(rows, message):
    assert any(message in problem for problem in problems_of(run_answers, suite_of(QUESTIONS), rows))


def test_every_offending_row_is_named():
    rows = [A | {"tokens_in": -1}, A, {"id": "z", "answer": ""}]
    assert len(problems_of(run_answers, suite_of(QUESTIONS), rows)) == 4


def test_labels_must_be_the_suite_s_and_gold_beside_predicted_is_ambiguous():
    suite = suite_of({"questions.csv": "id,question,label\na,Q,x\n"}, labels=["x", "y"])
    assert run_answers(suite, [{"id": "a", "answer": " X "}]).cases[0].answers == {"label": "x"}
    assert "not one of the suite's labels" in problems_of(run_answers, suite, [{"id": "a", "label": "z"}])[0]
    assert "two different labels" in problems_of(run_answers, suite, [{"id": "a", "label": "x", "answer": "y"}])[0]


def test_an_empty_answer_is_a_row_and_questions_can_stand_for_ids():
    result = run_answers(suite_of(QUESTIONS), "Question,Answer\nsecond,\nFirst?,yes\n", "answers.csv")
    assert [(case.outcome, case.counts.missing_facts) for case in result.cases] == [("complete", 0), ("failed", 1)]


def test_ids_survive_a_spreadsheet():
    suite = suite_of({"questions.csv": "id,question,must_say\n007,Q,yes\n"})
    assert run_answers(suite, "id,answer\n7.0,yes\n", "a.csv").totals.passed == 1


def test_what_was_not_recorded_is_unknown():
    totals = run_answers(suite_of(QUESTIONS), [A | {"tools": ["t"]}, B]).totals
    assert totals.calls is None
    assert totals.read is None
    assert totals.assumed_ms is None
    assert totals.unauthorized_effects is None
    assert totals.tool_failures is None


def test_a_case_passes_only_if_every_trial_does():
    rows = [row | {"trial": trial} for trial in (1, 2) for row in (A, B)]
    result = run_answers(suite_of(QUESTIONS), [*rows[:3], rows[3] | {"answer": "no"}])
    assert (result.totals.cases, result.totals.passed, result.cases[1].trace.trial) == (2, 1, "2")
    assert result.trials.k == 2
    assert result.trials.pass_k == 0.5
    assert result.trials.pass_1 == 0.75
    assert result.trials.flipping == ["b"]


def test_bad_rules_are_refused(tmp_path):
    write_files(
        tmp_path,
        {
            "a.json": {"routes": [{"label": "nope", "any": ["x"]}]},
            "b.json": {"routes": [{"label": "access", "all": []}]},
        },
    )
    assert "not one of the suite's labels" in problems_of(run, "routing", rules=tmp_path / "a.json")[0]
    assert "unknown field `all`" in problems_of(run, "routing", rules=tmp_path / "b.json")[0]


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path, QUESTIONS)


def test_a_function_sees_the_task_alone():
    seen = []
    result = run("campus", assistant=lambda task: seen.append(task) or dict.fromkeys(task.asks))
    assert set(seen[0]) == {
        "params",
        "id",
        "question",
        "asks",
        "documents",
        "records",
        "products",
        "allowed_actions",
        "inputs",
        "history",
        "conversation",
    }
    assert (result.totals.handled, result.totals.complete) == (3, 0)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("misbehave", "reason"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: exit(3), "raised SystemExit"),
        (lambda: time.sleep(1.5), "time limit of 0.5 s"),
    ],
)
def test_an_assistant_that_breaks_fails_its_case_and_the_run_goes_on(folder, misbehave, reason, is_async):
    def plain(task):
        return misbehave() if task["id"] == "b" else {"answer": "yes", "tokens_in": 5}

    async def awaited(task):
        return plain(task)

    good, bad = run(folder, assistant=awaited if is_async else plain, timeout=0.5, concurrency=1).cases
    assert (good.outcome, good.trace.usage.tokens_in, bad.outcome) == ("complete", 5, "failed")
    assert reason in bad.objections


@pytest.mark.parametrize(
    ("returned", "reason"),
    [
        ({"answer": "yes", "tokens_in": -1}, "is negative"),
        ({"said": "yes"}, "no `answer`"),
        ({"answer": object()}, "has no fields"),
        (iter(["y", "es"]), "has no fields"),
        ({"answer": "yes", "cost_cents": float("nan")}, "not a finite number"),
    ],
)
def test_what_cannot_be_read_is_no_wrong_answer(folder, returned, reason):
    made = run(folder, assistant=lambda task: returned)
    assert (made.totals.failed, made.totals.ungraded) == (0, 2)
    assert reason in made.cases[0].objections


def test_numbers_come_as_numpy_gives_them(folder):
    passage = {"text": "Yes.", "score": numpy.float32(0.5)}
    [case, _] = run(folder, assistant=lambda task: {"answer": numpy.str_("yes"), "contexts": [passage]}).cases
    assert (case.passed, case.trace.retrieve.hits[0].score) == (True, 0.5)


def test_an_assistant_that_raises_has_not_abstained(tmp_path):
    write_files(tmp_path, {"questions.csv": "question,unanswerable\nQ,true\n"})
    assert run(tmp_path, assistant=lambda task: 1 / 0).totals.failed == 1


def test_concurrency_is_used_and_bounded():
    meeting, busy, most = threading.Barrier(4), [], []

    def assistant(task):
        busy.append(task)
        most.append(len(busy))
        meeting.wait(10)
        busy.pop()
        return "x"

    result = run("bookshop", assistant=assistant, concurrency=4)
    assert max(most) == 4
    assert not any(case.trace.answer.error for case in result.cases)


def test_it_runs_inside_an_event_loop_and_timing_stays_out_of_the_digest(folder):
    async def assistant(task):
        await asyncio.sleep(0.01)
        return "yes"

    async def as_in_a_notebook():
        return run(folder, assistant=assistant)

    assert asyncio.run(as_in_a_notebook()).digest == run(folder, assistant=lambda task: "yes").digest


def test_an_async_assistant_that_blocks_or_cancels_itself_fails_only_that_case():
    release = threading.Event()

    async def assistant(task):
        if task.id == "q1":
            release.wait(30)
        if task.id == "q2":
            raise asyncio.CancelledError
        return "review"

    result = run("routing", assistant=assistant, timeout=1, concurrency=1)
    release.set()
    assert [bool(case.trace.answer.error) for case in result.cases] == [True, True, False, False, False, False]
