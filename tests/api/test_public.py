"""The API does what the command does."""

import json
from importlib.metadata import version

import pytest

import stagecheck
import workflow
from tests.support.builders import problems_of, workbook, write_files
from tests.support.judge import judging
from workflow.runs.run import encode


def as_json(result):
    return json.loads(encode(result))


def test_the_public_api_is_the_listed_one():
    listed = "InputError Run audit budget check compare explain gate generate history judge load_run pairwise report"
    assert stagecheck.__all__ == workflow.__all__ == [*listed.split(), "review", "run", "sample", "sweep"]
    assert all(getattr(stagecheck, name) is getattr(workflow, name) for name in workflow.__all__)
    assert stagecheck.__version__ == version("stagecheck")
    assert all(callable(getattr(workflow, name)) for name in workflow.__all__)


def test_a_model_answers_and_another_judges(cli, server, tmp_path):
    server.script = lambda text: judging(5)(text) if "You are checking" in text else "A summary."
    write_files(tmp_path, {"p.txt": "Be brief."})
    flags = ("--endpoint", server.url, "--model", "m", "--judge-model", "j", "--prompt", "p.txt", "--json")
    from_command = cli("run", "tickets", *flags).json
    for prompt in ("Be brief.", "p.txt", tmp_path / "p.txt"):
        made = workflow.run("tickets", endpoint=server.url, model="m", judge_model="j", prompt=prompt, name="Mine")
        assert (made.digest, made.name, made.judge_spending.model) == (from_command["digest"], "Mine", "j")


def test_a_stored_run_is_judged_reviewed_and_compared_pairwise(cli, server, tmp_path):
    server.script = judging(5)
    before = workflow.run("tickets")
    judged = workflow.judge(before, endpoint=server.url, model="j")
    assert (before.totals.ungraded > 0, judged.totals.ungraded) == (True, 0)
    assert workflow.pairwise(before, judged, endpoint=server.url, model="j").ties == 8

    write_files(tmp_path, {"d.csv": "id,verdict\nbrakes,fail\n"})
    assert workflow.review(judged, "d.csv", by="owner").totals.passed == judged.totals.passed - 1


def test_the_assistant_and_the_judge_share_one_cap(cli, server, tmp_path):
    write_files(tmp_path, {"q.csv": "question,rubric\n" + "".join(f"Question {n}?,Is polite\n" for n in range(8))})
    options = {"endpoint": server.url, "model": "m", "judge_model": "j", "concurrency": 1}
    assert "your cap of 8 calls" in problems_of(workflow.run, "q.csv", max_calls=8, **options)[0]
    assert len(server.requests) == 8


@pytest.mark.parametrize(("command", "suite"), [("explain", "campus"), ("sweep", "campus"), ("audit", "bookshop")])
def test_a_diagnosis_equals_the_command_s(cli, command, suite):
    assert as_json(getattr(workflow, command)(suite)) == cli(command, suite, "--json").json


def test_a_report_in_each_form():
    made = workflow.run("bookshop")
    assert "HOLD: blocking errors" in workflow.report(made, baseline=made, block_on=["wrong_claims"])
    starts = {"md": "# Brief", "csv": '\ufeff"id"', "junit": "<?xml", "json": '{"format":1'}
    for form, start in starts.items():
        assert workflow.report(made, format=form).startswith(start)
    assert "for `format`" in problems_of(workflow.report, made, format="pdf")[0]


def test_a_sheet_is_chosen_and_a_workbook_s_answers_are_found(tmp_path):
    cases = [["id", "question", "must_say"], [1, "Q", "yes"]]
    sheets = {"Cases": cases, "Monday": [["id", "answer"], [1, "no"]], "Friday": [["id", "answer"], [1, "yes"]]}
    write_files(tmp_path, {"all.xlsx": workbook(sheets)})
    assert workflow.run(tmp_path / "all.xlsx", sheets="Friday").totals.passed == 1
