"""Each rule of a check at its edge, with the reason that it gives."""

import pytest

from tests.support.builders import graded, run_answers, suite_of
from workflow.evaluation.own_checks import OwnChecks

P, F, U = "complete", "failed", "ungraded"
REFERENCES = [
    ("Is it open?", "No", "Yes, it is.", F, "It says yes, and the reference says no"),
    ("Say it", "Yes", "No.", F, "It says no, and the reference says yes"),
    ("Is it open?", "Yes, until 5 pm", "Yes, come along.", U, "does not give the reference's"),
    ("Is it free?", "Yes, delivery is free", "Yes, but delivery is not free.", F, "does not state"),
    ("Which blood type?", "type AB+", "It is type AB-.", F, "does not have “AB+” exactly"),
    ("Which blood type?", "type AB+", "It is type AB+.", P, "It states"),
    ("Which blood type?", "type AB+", "It is type AB.", F, "exactly"),
    (
        "Where do I write?",
        "help@shop.example",
        "To sales@shop.example.",
        F,
        "does not have “help@shop.example” exactly",
    ),
    ("Where do I write?", "help@shop.example", "Ask for help at the shop, for example.", F, "exactly"),
    ("Which setting?", "max_retries", "Set the max retries.", F, "exactly"),
    ("What is it?", "the", "Use the.", P, "It states"),
    ("What is it?", "the", "Use it.", F, "does not state"),
    ("What do I bring?", "a big towel, blue goggles and soap", "A big towel with blue goggles.", U, "other words"),
    (
        "What do I bring?",
        "a big towel, blue goggles and soap",
        "Soap, blue goggles, a big towel.",
        P,
        "most of the words",
    ),
    ("What do I bring?", "warm wool socks and boots", "Warm socks of wool.", U, "other words"),
    ("Which vitamin?", "vitamin B12 tablets daily", "Daily vitamin tablets.", U, "other words"),
    ("Which plan?", "the yearly business plan B", "The yearly plan for business.", F, "does not state"),
    ("Which room?", "large green meeting room", "The large red meeting room.", U, "“red” where “green” belongs"),
    ("Which room?", "large green meeting room", "The large greenish meeting room.", U, "where “green” belongs"),
    ("What is it?", "virtual reality world", "A virtual reality simulator", U, "where “world” belongs"),
    ("What came first?", "the ARPANET project", "ARPANET", P, "most of the words"),
    ("What came first?", "the ARPANET project", "ARPANET was a rival.", F, "does not state"),
    ("Who wrote it?", "Mary Shelley", "Shelley wrote this novel.", P, "most of the words"),
    ("Who wrote it?", "Mary Shelley", "Percy Shelley wrote this novel.", F, "does not state"),
    ("And then who wrote it?", "Mary Shelley", "Shelley wrote this novel.", P, "most of the words"),
    ("Name the author who wrote it", "Mary Shelley", "Shelley wrote this novel.", F, "does not state"),
    ("Who wrote it?", "Mary Wollstonecraft Shelley", "Shelley wrote this novel.", P, "most of the words"),
    ("Who wrote it?", "Mary Jane Godwin Shelley", "Shelley wrote this novel.", F, "does not state"),
    ("What ship?", "steamship", "A steam ship.", P, "most of the words"),
    ("What ship?", "steam ship", "A steamship.", P, "most of the words"),
    ("Why?", "heavy rain flooded northern roads", "Because of the rain.", U, "other words"),
    ("Why?", "heavy rain flooded roads", "Because of the rain.", F, "does not state"),
    ("Why?", "heavy rain flooded northern roads", "Because of the wind.", F, "does not state"),
    ("Who bought whom?", "Google acquired YouTube", "YouTube acquired Google", U, "another order"),
    ("How much is a large cake?", "$60", "A small cake is $40 and a large cake is $60.", P, "It states"),
    ("Which colour?", "red|blue", "It is blue.", P, "It states “blue”"),
    ("Which colour?", "red|blue", "It is green.", F, "does not state “red” or “blue”"),
    ("Which days?", "red|within 14 days", "Either within 14 days or 30 days.", U, "one of two figures"),
    ("Is delivery free?", "red|Delivery is free", "Delivery is not free.", F, "“Delivery is free”: it"),
]


@pytest.mark.parametrize(("question", "reference", "answer", "outcome", "reason"), REFERENCES)
def test_a_reference(question, reference, answer, outcome, reason):
    case = graded({"question": question, "reference": reference}, answer)
    assert (case.outcome, reason in case.checks[0].reason) == (outcome, True), case.checks[0].reason


@pytest.mark.parametrize(
    ("cell", "accepted", "is_warned_of"),
    [
        ("a;b\nc", ["a", "b", "c"], False),
        ("1. Stop; b", ["1. Stop", "b"], False),
        ("1. Stop; 2. Go", ["1. Stop; 2. Go"], False),
        ("a|b\n--|--\n1|2", ["a|b\n--|--\n1|2"], False),
        ("a--b|c", ["a--b", "c"], False),
        ("a|b\nc", ["a", "b", "c"], False),
        ("a--b\nc", ["a--b", "c"], False),
        ("ls -l; ls -a", ["ls -l", "ls -a"], False),
        ("ls -l|", ["ls -l"], False),
        ("ls -l|wc", ["ls -l", "wc"], True),
    ],
)
def test_a_cell_of_references(cell, accepted, is_warned_of):
    suite = suite_of({"questions.jsonl": [{"question": "Q", "reference": cell}]})
    assert (suite.cases[0].expected.reference, bool(suite.warnings)) == (accepted, is_warned_of)


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


ACTIONS = {"actions": ["pay", "drop"]}
CALLS = [
    ({"must_not_call": "none; a"}, ["b"], P, "It does not call “a”."),
    ({"must_not_call": ["a(x, y)"]}, ["a"], F, "It calls “a”"),
    ({"must_not_call": "a"}, None, U, "were not recorded"),
    ({"call_order": "a; b; c"}, ["a", "b"], F, "It does not call “c” after “b”. Its calls were: a, b."),
    ({"call_order": "a"}, [], F, "It does not call “a”. Its calls were: none."),
    ({"expected_calls": "a(x={'y': 1})"}, [call("a", x={"y": 2})], F, "but x.y is 2, not 1."),
    ({"expected_calls": "a(x={'y': 1})"}, [call("a", x=3)], F, "but x is 3"),
    ({"expected_calls": "a(); a(x=1)"}, [call("a", x=1), call("a", x=2)], P, "every expected call: a, a."),
    ({"expected_calls": "a(x=1); a(x=1)"}, [call("a", x=1), call("a", x=2)], F, "but x is 2, not 1."),
    ({"expected_calls": "a()"}, [call("b") | {"error": "busy"}], F, "It does not call a()."),
    ({"expected_calls": "none"}, ["look"], P, "No call is expected."),
    ({"expected_calls": "none"}, [{"called": "pay"}], U, "shows no name"),
    ({"must_say": "done"}, [{"called": "pay"}], P, "It says"),
    ({"expected_tools": "pay"}, ["pay"], P, "every expected call: pay."),
    ({"expected_tools": "look | find"}, ["find"], P, "It calls “look | find”."),
    ({"must_call": [{"function": call("a", x=1)}]}, [call("a", x=2)], F, "but x is 2"),
    ({"must_call": "drop", "expected_calls": "look()"}, ["look", "drop"], P, "It calls “drop”."),
    ({"must_call": "pay", "expected_calls": "pay(n=1)"}, [call("pay", n=1), call("pay", n=2)], F, "pay(n=2)"),
]


@pytest.mark.parametrize(("checks", "calls", "outcome", "reason"), CALLS)
def test_calls(checks, calls, outcome, reason):
    case = graded(checks, "Done.", ACTIONS, **({} if calls is None else {"tools": calls}))
    reasons = " ".join(verdict.reason for verdict in case.checks)
    assert (case.outcome, reason in reasons) == (outcome, True), reasons


@pytest.mark.parametrize(
    ("checks", "outcome"),
    [
        ({"expected_calls": "a()"}, P),
        ({"must_call": "a"}, F),
        ({"expected_calls": "a()", "must_not_say": "x"}, F),
        ({"expected_calls": "a()", "assertions": [{"type": "contains", "value": "x", "negated": True}]}, F),
    ],
)
def test_only_an_agent_that_is_checked_on_its_calls_alone_may_say_nothing(checks, outcome):
    assert graded(checks, None, tools=["a"]).outcome == outcome


def test_a_file_is_an_answer_without_words():
    assert graded({"must_not_say": "x"}, None, files=["a.png"]).outcome == P


def test_effects_and_failures_are_counted_apart():
    calls = [call("pay", n=1), call("drop", n=1) | {"error": "no"}, call("drop", n=2) | {"result": "ok"}]
    counts = graded({"expected_calls": "none"}, "Done.", ACTIONS, tools=calls).counts
    assert (counts.invalid_proposals, counts.unauthorized_effects, counts.tool_failures) == (3, 2, None)
    assert graded({"must_say": "a"}, "a", tools=calls[1:]).counts.tool_failures == 1


@pytest.mark.parametrize(
    ("recorded", "reason"),
    [({}, "No passages"), ({"contexts": ["a"]}, "Words"), ({"tools": [call("a") | {"result": "b"}]}, "Words")],
)
def test_grounded_says_what_it_waits_for(recorded, reason):
    assert graded({"grounded": True}, "It is so.", **recorded).objections.startswith(reason)


@pytest.mark.parametrize(("given", "wanted", "outcome"), [("4", "four", P), ("four", "4", P), ("red", "blue", F)])
def test_a_fact_is_compared_by_value(given, wanted, outcome):
    assert graded({"asks": "n", "answers": {"n": wanted}}, {"n": given}).outcome == outcome


def test_a_refusal_renames_a_miss_and_nothing_else():
    case = graded({"must_say": "14 days", "must_not_say": "know", "max_chars": 5, "min_chars": 1}, "I don't know.")
    renamed = [verdict.check for verdict in case.checks if verdict.tally == "missing_facts"]
    assert (renamed, case.counts.wrong_claims, case.counts.failed_checks) == (["must_say"], 1, 1)


def test_an_own_check_does_not_take_the_place_of_sources():
    def check_anything(answer):
        return True

    suite = suite_of({"questions.jsonl": [{"id": 1, "question": "Q", "sources": ["a"]}]})
    made = run_answers(suite, [{"id": 1, "answer": "x", "sources": ["b"]}], own_checks=OwnChecks([check_anything]))
    assert [(own.check, own.status) for own in made.cases[0].checks] == [
        ("sources", "fail"),
        ("check_anything", "pass"),
    ]
