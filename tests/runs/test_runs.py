import json

import msgspec
import pytest

from tests.support.builders import ROOT, graded, problems_of, run_answers, run_with, suite_of
from workflow import load_run, run
from workflow.runs.decisions import read_reviews
from workflow.runs.digest import digest_of_stored
from workflow.runs.review import Review, answer_key, apply_reviews
from workflow.runs.run import Notes
from workflow.runs.storage import Noted, export_runs, open_runs, read_runs

COUNTS = {
    "missed_sources",
    "wrong_claims",
    "missing_facts",
    "tool_failures",
    "invalid_proposals",
    "unauthorized_effects",
}
WORK = {"scored", "read", "calls", "assumed_ms"}


def test_the_public_keys():
    made = json.loads(run("campus").to_json())
    assert {"format", "settings", "measured_ms", "digest", "totals", "cases", "retrieval", "cost"} <= made.keys()
    assert {"k", "tools", "support_check", "enforce"} <= made["settings"].keys()
    outcomes = {"cases", "passed", "complete", "handled", "failed", "ungraded", "failed_checks"}
    assert outcomes | COUNTS | WORK <= made["totals"].keys()
    case = made["cases"][0]
    assert {"id", "outcome", "answers", "counts", "trace"} <= case.keys()
    assert case["counts"].keys() >= COUNTS | WORK


def test_the_digest_follows_content_and_not_time_or_name():
    assert run("campus").digest == run(ROOT / "cases/campus").digest != run("campus", enforce=False).digest
    renamed = json.loads(run("campus").to_json()) | {"name": "other", "measured_ms": 1}
    assert read_runs("r", json.dumps(renamed, indent=1).encode("utf-16"))[0].run.name == "other"


def test_an_export_holds_the_same_objects_and_notes_beside_them():
    runs = [
        Noted(run("routing", answers="candidate.json"), Notes(remarks="Hold it.")),
        Noted(run("campus", retriever="bm25")),
    ]
    exported = export_runs(runs)
    assert json.loads(exported)["runs"] == [json.loads(item.run.to_json()) for item in runs]
    assert read_runs("e", exported) == runs and b"does not authenticate" in exported


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda made: made["totals"].update(passed=9), "run 2 was changed after it was made"),
        (lambda made: made["cases"][0]["trace"]["answer"].update(text="x"), "digest does not match"),
        (lambda made: made["suite"]["policy"]["gate"].update(min_pass_rate=0), "digest does not match"),
        (lambda made: made.pop("cases"), "run 2 is damaged"),
        (lambda made: made.update(format=2), "Update Stagecheck"),
    ],
)
def test_one_bad_run_refuses_the_whole_file(damage, message):
    good, bad = (json.loads(run("campus").to_json()) for _ in range(2))
    damage(bad)
    assert message in problems_of(read_runs, "e.json", json.dumps({"format": 1, "runs": [good, bad]}).encode())[0]


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b'{"format": true}', b'{"format": 1, "runs": []}', b'{"format": 1, "runs": [3]}']
)
def test_what_is_no_run_is_refused(content):
    assert problems_of(read_runs, "e.json", content)[0].startswith("e.json: ")


def test_the_stored_samples_of_format_1_open_whole():
    samples = ROOT / "tests/samples/format-1"
    stored = json.loads((samples / "export.json").read_text("utf-8"))
    opened = open_runs(samples / "export.json")
    assert [json.loads(item.run.to_json()) for item in opened] == stored["runs"]
    assert {item.run.candidate.kind for item in opened} == {"workflow", "rules", "recorded", "model"}
    again, then = run(samples / "suite.zip", retriever="bm25", tools=True), load_run(f"{samples / 'export.json'}#1")
    assert again.suite == then.suite
    assert [(case.trace, case.outcome) for case in again.cases] == [(case.trace, case.outcome) for case in then.cases]


def test_the_digest_over_stored_json_is_the_one_that_was_sealed():
    export = msgspec.json.decode(
        (ROOT / "tests/samples/format-1/export.json").read_bytes(), type=dict[str, msgspec.Raw]
    )
    with_trials = run("routing", assistant=lambda task: "review", trials=2).to_json().encode()
    for source in [*msgspec.json.decode(export["runs"], type=list[msgspec.Raw]), with_trials]:
        assert digest_of_stored(source) == msgspec.json.decode(source)["digest"]


def test_a_run_whose_numbers_another_program_respelled_still_opens():
    respelled = run("campus").to_json().replace('"rates":[1.0,4.0,12.0]', '"rates":[1,4,12]')
    assert '"rates":[1,4,12]' in respelled
    assert read_runs("r", respelled.encode())[0].run.digest == run("campus").digest


def reviewed(made, case_id, *reviews):
    case = made.case(case_id)
    return apply_reviews(made, {answer_key(case, case.attempts[0]): list(reviews)})


def test_a_review_makes_a_new_run_that_records_who_decided():
    made = run_with("UFP")
    after = reviewed(
        reviewed(reviewed(made, "0", Review("pass", "owner", "Fine.")), "1", Review("pass", "owner")),
        "2",
        Review("fail", "owner"),
    )
    assert ([case.outcome for case in after.cases], [case.outcome for case in made.cases]) == (
        ["complete", "complete", "failed"],
        ["ungraded", "failed", "complete"],
    )
    verdict = after.cases[0].checks[0]
    assert (verdict.decided_by, verdict.note, verdict.overruled, after.totals.wrong_claims) == (
        "owner",
        "Fine.",
        "ungraded",
        1,
    )
    assert verdict.explanation.startswith("Decided by owner: “Fine.”. The check had said:")
    assert read_runs("r", after.to_json().encode())[0].run.digest == after.digest != made.digest


def test_one_check_can_be_overruled_and_an_effect_cannot():
    made = run_answers(suite_of({"q.csv": "id,question,must_say,max_chars,answer\na,Q,x,1,yy\n"}))
    assert [
        verdict.status for verdict in reviewed(made, "a", Review("pass", "owner", check="max_chars")).cases[0].checks
    ] == ["fail", "pass"]
    assert reviewed(run("campus", enforce=False), "trip", Review("pass", "owner")).case("trip").outcome == "failed"


def test_a_review_does_not_outlive_the_answer():
    cases = [graded({"rubric": "kind"}, answer) for answer in ("a", "b")]
    assert len({answer_key(case, case.attempts[0]) for case in cases}) == 2


def test_a_table_of_decisions_is_validated():
    problems = problems_of(
        read_reviews,
        "d.csv",
        b"id,verdict,check\n9,pass,\n0,maybe,\n0,pass,equals\n0,pass,\n0,fail,\n",
        run_with("U"),
        "",
    )
    assert [problem.split(": ")[0] for problem in problems] == [f"d.csv, line {line}" for line in (2, 3, 4, 6)]
