import csv
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.builders import DATA, graded, problems_of, public_data, run_answers, run_workflow, suite_of
from workflow import run
from workflow.evaluation.own_checks import OwnChecks
from workflow.runs.statistics import cohens_kappa
from workflow.runtime import patterns

LONG = "The ferry leaves the north pier at nine each morning unless the harbour is closed"
REFUSALS = {"refusals": ["I don't know."]}


@pytest.mark.parametrize(
    "row", list(csv.DictReader((DATA / "edges.csv").read_text("utf-8").splitlines())), ids=lambda row: row["id"]
)
def test_edges(row):
    assert run(DATA / "edges.csv").case(row["id"]).passed == (row["should"] == "pass")


@pytest.mark.parametrize(
    ("checks", "passes", "fails", "tally"),
    [
        ({"must_say": "a; b | c"}, "c, a", "a", "wrong_claims"),
        ({"must_not_say": "a; b | c"}, "d", "c", "wrong_claims"),
        ({"reference": "Lisbon"}, "In LISBON.", "Porto", "wrong_claims"),
        ({"equals": "Só isto."}, " So\u0301 isto. ", "só isto.", "wrong_claims"),
        ({"label": "Access"}, "access", "review", "wrong_claims"),
        ({"json_fields": "a; b"}, '{"a": 1, "b": null}', '{"a": "b"}', "failed_checks"),
        ({"json_fields": "a"}, '{"a": 1}', '```json\n{"a": 1}\n```', "failed_checks"),
        ({"json_fields": "a"}, '{"a": 1}', '["a"]', "failed_checks"),
        ({"json_fields": "a"}, '{"a": 1}', '{"a": NaN}', "failed_checks"),
        ({"min_chars": 3}, "abc", "ab", "failed_checks"),
        ({"max_chars": 3}, "abc", "abcd", "failed_checks"),
        ({"max_emoji": 0}, "© fine", "fine 👍", "failed_checks"),
        ({"max_emoji": 1}, "👨‍👩‍👧", "👍👍", "failed_checks"),
        ({"matches": r"\d{4}$"}, "in 2026", "2026 on", "failed_checks"),
        ({"matches": "^(?!no)"}, "yes", "no", "failed_checks"),
    ],
)
def test_each_check_passes_fails_and_adds_to_its_own_count(checks, passes, fails, tally):
    good, bad = graded(checks, passes), graded(checks, fails)
    counts = {name: getattr(bad.counts, name) for name in ("wrong_claims", "missing_facts", "failed_checks")}
    assert (good.outcome, bad.outcome) == ("complete", "failed")
    assert counts == dict.fromkeys(counts, 0) | {tally: 1}
    assert [verdict.check for verdict in good.checks] == list(checks)
    assert (good.counts.wrong_claims, good.counts.missing_facts, good.counts.failed_checks) == (0, 0, 0)


@pytest.mark.parametrize(
    ("checks", "answer", "reason", "marks"),
    [
        ({"must_say": "a; b | c"}, "a", "It does not say “b | c”.", ["a"]),
        ({"must_say": "b | c"}, "c", "It says “c”.", ["c"]),
        ({"must_not_say": "a; b"}, "b", "It says “b”, which it must not.", ["b"]),
        ({"must_not_say": "a"}, "b", "It avoids “a”.", []),
        ({"equals": "a"}, "b", "It is not exactly “a”.", []),
        ({"equals": "a"}, "a", "It is exactly “a”.", []),
        ({"reference": "red apples"}, "A red apple", "It states “red apples”.", ["red apples", "red", "apple"]),
        (
            {"reference": "big red apples"},
            "The red apple",
            "It has most of the words of “big red apples”.",
            ["red", "apple"],
        ),
        ({"matches": r"\d+"}, "at 12", r"It matches /\d+/.", ["12"]),
        ({"max_emoji": 0}, "👍👍", "It has 2 emoji; the most is 0.", ["👍"]),
        ({"json_fields": "a; b"}, '{"a": 1}', "The object lacks “b”.", []),
        (
            {"json_fields": "a"},
            '```\n{"a": 1}\n```',
            "It does not parse as JSON: it is inside a Markdown code fence.",
            [],
        ),
        ({"json_fields": "a"}, '{"a": 1, "a": 2}', "It does not parse as JSON: the key “a” is repeated.", []),
        ({"unanswerable": True}, "Nine.", "It answers a question that has no answer.", []),
    ],
)
def test_a_verdict_gives_its_reason_and_its_words(checks, answer, reason, marks):
    verdict = graded(checks, answer).checks[0]
    assert (verdict.reason, verdict.marks) == (reason, marks)


@pytest.mark.parametrize(("check", "field"), [("must_cite", "sources"), ("must_call", "tools")])
def test_citations_and_calls_are_ungraded_where_not_recorded(check, field):
    outcomes = [graded({check: "a; b | c"}, "x", **{field: given}).outcome for given in (["C", "a"], ["a"], [], None)]
    assert outcomes == ["complete", "failed", "failed", "ungraded"]
    assert graded({check: "a"}, None, **{field: []}).counts.failed_checks == 1


def test_citing_a_passage_cites_its_file():
    assert graded({"must_cite": "returns.md"}, "x", sources=["kb/returns.md#2"]).passed
    assert not graded({"must_cite": "returns.md"}, "x", sources=["no-returns.md"]).passed
    files = {
        "documents/faq.jsonl": [{"id": "f1", "text": "Ferry times."}],
        "questions.csv": "question,must_cite\nFerry?,faq.jsonl\n",
    }
    assert run_workflow(suite_of(files)).totals.passed == 1


def test_abstaining():
    for answer in (None, "", "i don’t know"):
        assert graded({"unanswerable": True}, answer, REFUSALS).outcome == "handled"
    assert graded({"unanswerable": True}, "I don't know. It is 9.", REFUSALS).counts.wrong_claims == 1
    for checks in ({"must_not_say": "x"}, {"must_say": "know"}, {"reference": LONG}, {"__expected": "not-contains:x"}):
        case = graded(checks, "I don't know.", REFUSALS)
        assert case.outcome == "failed"
        assert case.counts.missing_facts == 1
        assert case.counts.wrong_claims == 0
        assert len(case.checks) == 1
    assert graded({"equals": "I don't know."}, "I don't know.", REFUSALS).outcome == "complete"
    assert graded({"max_chars": 5}, None).outcome == "failed"


def test_one_answer_is_one_claim_and_a_failure_outranks_a_doubt():
    case = graded({"must_say": "a", "must_not_say": "b", "max_chars": 1, "min_chars": 9, "rubric": "kind"}, "b b")
    assert (case.outcome, case.counts.wrong_claims, case.counts.failed_checks) == ("failed", 1, 2)
    assert graded({"must_say": "a", "rubric": "kind"}, "a").outcome == "ungraded"


def test_facts_from_another_assistant():
    checks = {"asks": ["x", "y"], "answers": {"x": "2.5", "y": None}}
    answers = ['{"x": 2.50, "y": null}', '{"x": 3, "y": 1}', '{"x": null}', "It is 2.5.", "It is 3.", None]
    found = [
        (case.outcome, case.counts.wrong_claims, case.counts.missing_facts)
        for case in (graded(checks, answer) for answer in answers)
    ]
    assert found == [
        ("handled", 0, 0),
        ("failed", 2, 0),
        ("failed", 0, 1),
        ("ungraded", 0, 0),
        ("failed", 1, 0),
        ("failed", 0, 1),
    ]


def test_a_case_that_expects_only_sources():
    outcomes = [graded({"sources": "a; b"}, "x", sources=read).outcome for read in (["b", "a"], ["a"], None)]
    assert outcomes == ["complete", "failed", "ungraded"]
    outcomes = [graded({"relevance": {"a": 1, "b": 2}}, "x", sources=read).outcome for read in (["a"], ["c"])]
    assert outcomes == ["complete", "failed"]
    assert graded({"relevance": {"a": 0}}, "x", sources=["a"]).outcome == "ungraded"
    beside_a_check = graded({"sources": "a", "must_say": "x"}, "x", sources=[])
    assert beside_a_check.outcome == "complete"
    assert beside_a_check.counts.missed_sources == 1
    assert graded({"sources": "a"}, "x").counts.missed_sources is None


@pytest.mark.parametrize(
    ("question", "reference", "answer", "passes"),
    [
        ("What?", "the Beatles", "A beatle!", True),
        ("How many?", "21", "twenty-one", True),
        ("How many?", "two", "2.0", True),
        ("Where?", "São Paulo", "Sao Paulo", True),
        ("Where?", "the U.S.", "in the US", True),
        ("What?", "gold (Au)", "Gold", True),
        ("What?", "steamship", "a steam ship", True),
        ("What?", "ice cream", "icecream", True),
        ("Who?", "Dain", "Dáin", True),
        ("What?", "the ARPANET project", "ARPANET", True),
        ("Who won?", "Marie Curie", "It was Curie.", True),
        ("Who won?", "Marie Curie", "M. Curie did", True),
        ("How much?", "15%", "15 percent", True),
        ("When?", "9 May 1950", "May 9th, 1950", True),
        ("How many?", "approximately 40", "40", True),
        ("Which river?", "Nile river", "The Nile", True),
        ("谁？", "孔子", "是孔子说的", True),
        ("What?", "red green blue pink teal", "red, green or blue", True),
        ("Which?", "vitamin A", "Vitamin A.", True),
        ("What?", "?!", "so ?!", True),
        ("What?", "red green blue pink", "red, green or teal", False),
        ("How long?", "14 days", "140 days", False),
        ("How long?", "14 days", "14 weeks", False),
        ("When?", "9 May 1950", "10 May 1950", False),
        ("How many?", "two", "twenty-two", False),
        ("How many?", "2 million", "2 billion", False),
        ("Who won?", "Marie Curie", "Pierre Curie", False),
        ("Where?", "New York", "York", False),
        ("Where?", "North Carolina", "South Carolina", False),
        ("Can I?", "not covered by warranty", "It is covered by warranty", False),
        ("Which?", "vitamin A", "a vitamin", False),
        ("Which?", "blood type B", "blood type O", False),
        ("谁？", "北京大学", "北京的大海", None),
        ("Which river?", "Nile river", "The Amazon river", False),
        ("What?", "the ARPANET project", "a project", False),
        ("What?", "?!", "no", False),
        ("What?", "the Apollo space programme", "Apollo is a Greek god", False),
        ("Who?", "Lennon and McCartney", "McCartney", False),
        ("What?", "Sedimentary rock", "Sedimentary", False),
        ("Who?", "the prime minister", "a minister", False),
    ],
)
def test_reference(question, reference, answer, passes):
    case = graded({"question": question, "reference": [reference]}, answer)
    assert case.outcome == {True: "complete", False: "failed", None: "ungraded"}[passes]


def test_a_long_reference_is_ungraded_unless_contained():
    twelve = " ".join(LONG.split()[:12])
    outcomes = [graded({"reference": LONG}, answer).outcome for answer in (f"Yes: {LONG}.", twelve)]
    assert outcomes == ["complete", "ungraded"]
    references = ([twelve], [twelve + " harbour"], [LONG, "nine"])
    outcomes = [graded({"reference": accepted}, "No.").outcome for accepted in references]
    assert outcomes == ["failed", "ungraded", "ungraded"]  # The long one may be what it says.


def test_reference_agrees_with_the_people_who_labelled_nq301():
    folder = public_data("nq301")
    labels = {
        row["id"]: row["correct"] for row in map(json.loads, (folder / "human-labels.jsonl").read_text().splitlines())
    }
    pairs = [
        (case.passed, labels[case.id])
        for case in run(folder / "questions.jsonl", answers=folder / "answers.jsonl").cases
    ]
    wrong = [passed for passed, correct in pairs if not correct]
    assert cohens_kappa(pairs) >= 0.59
    assert sum(wrong) / len(wrong) <= 0.08


def runaways():
    rows = [{"id": n, "question": "Q", "matches": "^(a|aa)+$", "answer": "a" * 90 + "b"} for n in range(5)]
    return run_answers(suite_of({"questions.jsonl": rows}))


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_runaway_pattern_ends_in_a_message(monkeypatch, in_thread):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    result = ThreadPoolExecutor().submit(runaways).result() if in_thread else runaways()
    assert result.totals.ungraded == 5
    assert ["was stopped" in case.objections for case in result.cases] == [True] * 3 + [False] * 2


def endless(answer):
    while True:
        pass


def asserting(answer):
    assert answer.text == "other", "not the other"


@pytest.mark.parametrize(
    ("check", "status", "reason"),
    [
        (lambda answer: answer["text"] == "x", "pass", "The check returned True."),
        (lambda answer: (False, "Too short."), "fail", "Too short."),
        (lambda answer: "Too short.", "ungraded", "returned str"),
        (lambda answer: (None, "Unsure."), "ungraded", "Unsure."),
        (lambda answer: 1 / 0, "ungraded", "The check broke: ZeroDivisionError"),
        (asserting, "fail", "not the other"),
        (endless, "ungraded", "was stopped"),
        (lambda answer, least=1: (answer.sources, answer.tools) == (["s"], ["t"]), "pass", "True"),
    ],
)
def test_own_checks(check, status, reason, monkeypatch):
    monkeypatch.setattr("workflow.evaluation.own_checks.SECONDS", 0.1)
    case = graded({"must_say": "x"}, "x", own_checks=OwnChecks([check]), sources=["s"], tools=["t"])
    verdict = case.checks[1]
    assert verdict.status == status
    assert reason in verdict.reason
    assert case.counts.failed_checks == (1 if status == "fail" else 0)


def test_an_own_check_with_a_column_gets_its_cell_and_is_ungraded_without_its_function():
    def check_words(answer, most):
        return len(answer.text.split()) <= int(most)

    own = OwnChecks([check_words])
    outcomes = [graded({"Check words": 2}, answer, own_checks=own).outcome for answer in ("a b", "a b c")]
    assert outcomes == ["complete", "failed"]
    assert graded({"check_words": 2, "must_say": "a"}, "a").outcome == "ungraded"
    assert "Two checks are named" in problems_of(OwnChecks, [check_words, check_words])[0]


def test_a_check_on_every_case_needs_no_other_and_does_not_replace_sources(tmp_path):
    (tmp_path / "q.csv").write_text("question,answer,expected_sources,sources\nQ,a,,\nR,,,\nS,a,d,e\n")
    result = run(tmp_path / "q.csv", checks=[lambda answer: True])
    statuses = [[verdict.status for verdict in case.checks] for case in result.cases]
    assert statuses == [["pass"], ["fail"], ["fail", "pass"]]


@pytest.mark.parametrize(
    ("checks", "answer", "recorded", "reason"),
    [
        ({"__expected": "contains-all: a, b"}, "a", {}, "It does not contain “b”."),
        ({"__expected": "starts-with: a"}, "b", {}, "It does not start with “a”."),
        ({"__expected": "similar(0.8): a"}, "a", {"cost_cents": 1}, "Stagecheck cannot run this `similar` assertion"),
        ({"asks": ["x"], "answers": {"x": "9"}}, "At 8.", {}, "It does not say “9” for x."),
        ({"sources": "a; b"}, "x", {"sources": ["a"]}, "It did not read “b”."),
        ({"relevance": {"a": 1, "b": 1, "c": 1}}, "x", {"sources": ["a"]}, "It read 1 of 3 relevant documents"),
        (
            {"asks": ["x"], "answers": {"x": "9"}, "unanswerable": True},
            '{"x": 9}',
            {},
            "It answers a question that has no answer.",
        ),
    ],
)
def test_a_reason_says_what_happened(checks, answer, recorded, reason):
    assert graded(checks, answer, **recorded).checks[-1].reason.startswith(reason)
