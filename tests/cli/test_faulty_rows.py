import pytest

from tests.support.builders import write_files
from workflow import InputError, gate, run

QUESTIONS = "id,question,must_say\n" + "".join(f"{number},Q{number}?,yes\n" for number in range(20))
ANSWERS = "id,answer,tokens_in\n" + "".join(f"{number},yes,5\n" for number in range(20))
FAULTS = {
    "no check": (QUESTIONS.replace("Q7?,yes", "Q7?,"), ANSWERS),
    "no answer": (QUESTIONS, ANSWERS.replace("\n7,yes,5", "")),
    "two answers": (QUESTIONS, ANSWERS + "7,yes,5\n"),
    "a bad number": (QUESTIONS, ANSWERS.replace("\n7,yes,5", "\n7,yes,-5")),
    "an unknown id": (QUESTIONS, ANSWERS.replace("\n7,", "\n70,")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_row_is_refused_or_else_counts_as_not_passed_and_holds(tmp_path, fault):
    suite = write_files(tmp_path, dict(zip(("questions.csv", "answers.csv"), FAULTS[fault], strict=True)))
    with pytest.raises(InputError):
        run(suite)
    kept = run(suite, keep_faulty=True)
    assert (kept.score, kept.case("7").outcome, gate(kept).verdict) == ("19 of 20", "ungraded", "HOLD: faulty rows")
    assert any(warning.startswith("Flagged: ") and ".csv" in warning for warning in kept.warnings)


def test_a_suite_that_names_its_own_checks_holds_without_them(tmp_path):
    def check_kind(answer):
        return True

    config = {"format": 1, "name": "mine", "own_checks": ["check_kind"]}
    suite = write_files(tmp_path, {"questions.csv": QUESTIONS, "answers.csv": ANSWERS, "suite.json": config})
    assert gate(run(suite)).verdict == "HOLD: own checks not run"
    assert gate(run(suite, checks=[check_kind])).passed


def test_an_earlier_run_is_checked_again_and_must_cover_every_case(tmp_path):
    suite = write_files(tmp_path / "suite", {"questions.csv": QUESTIONS})
    earlier = write_files(tmp_path, {"run.json": run(suite, assistant=lambda task: "yes").to_json()}) / "run.json"
    write_files(suite, {"questions.csv": QUESTIONS.replace("Q7?,yes", "Q7?,never")})
    assert run(suite, reuse=earlier).score == "19 of 20"
    write_files(suite, {"questions.csv": QUESTIONS.replace("Q7?", "Another?")})
    with pytest.raises(InputError, match="did not ask 7"):
        run(suite, reuse=earlier)
