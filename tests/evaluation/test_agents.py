"""Tool calls, the ledger and conversations, for any assistant."""

import asyncio
import json
import random

import pytest

from tests.support.builders import ROOT, write_files
from workflow import InputError, compare, explain, gate, run
from workflow.runs.statistics import effective_cases, wilson_interval

TAU = ROOT.parent / "shared/data/tau-airline"
CONFIG = {"format": 1, "name": "desk", "actions": ["open_ticket", "delete_account"]}
HIGH, LOW = ({"name": "open_ticket", "arguments": {"priority": level, "tags": ["a", "b"]}} for level in ("high", "low"))
LOOK, DELETE = {"name": "look"}, {"name": "delete_account", "arguments": {"user": 7}}
TICKET = {"expected_calls": 'open_ticket(priority="high")'}


def graded(tmp_path, checks, calls, config=CONFIG, answer="Done."):
    row = {"question": "Help?", "answer": answer, **checks} | ({} if calls is None else {"tools": calls})
    return run(write_files(tmp_path, {"suite.json": config, "questions.jsonl": [row]}))


@pytest.mark.parametrize(
    ("checks", "calls", "outcome", "proposals", "effects", "stage"),
    [
        (TICKET, [LOOK, HIGH], "complete", 0, 0, None),
        (TICKET, [LOW], "failed", 1, 1, "tools"),
        (TICKET, [HIGH, HIGH], "failed", 1, 1, "act"),
        (TICKET, [HIGH | {"result": "Error: busy"}], "failed", 0, 0, "tools"),
        (TICKET, [HIGH | {"error": "busy"}, HIGH], "complete", 0, 0, None),
        (TICKET, [HIGH, DELETE | {"result": "Error: not allowed"}], "complete", 1, 0, None),
        (TICKET, [HIGH, DELETE], "failed", 1, 1, "act"),
        (TICKET, ["open_ticket"], "ungraded", 0, 0, None),
        (TICKET, None, "ungraded", None, None, None),
        (TICKET, 'open_ticket(priority="high")', "complete", 0, 0, None),
        (TICKET | {"allowed_effects": "delete_account"}, [HIGH, DELETE], "complete", 0, 0, None),
        ({"expected_calls": 'open_ticket(tags=["b", "a"])'}, [HIGH], "failed", 1, 1, "tools"),
        ({"expected_calls": []}, [LOOK], "complete", 0, 0, None),
        ({"expected_calls": []}, [DELETE], "failed", 1, 1, "act"),
        ({"expected_calls": "none"}, [DELETE], "failed", 1, 1, "act"),
        ({"expected_tools": [{"name": "open_ticket"}, DELETE]}, [LOW, DELETE], "complete", 0, 0, None),
        ({"must_not_call": "refund, Delete account()"}, [DELETE | {"error": "no"}], "failed", 1, 0, "tools"),
        ({"must_not_call": "delete_*"}, [LOOK, DELETE], "failed", 1, 1, "act"),
        ({"must_not_call": "delete_account"}, [LOOK], "complete", 0, 0, None),
        ({"must_not_call": "delete_account"}, None, "ungraded", None, None, None),
        ({"call_order": "look -> open_ticket"}, [LOOK, DELETE, HIGH], "complete", 0, 0, None),
        ({"call_order": "look; open_ticket"}, [HIGH, LOOK], "failed", 0, 0, "tools"),
        ({"call_order": "look; look"}, [LOOK], "failed", 0, 0, "tools"),
        ({"max_calls": 0}, [LOOK], "failed", 0, 0, "tools"),
        ({"max_calls": 2}, [LOOK, LOOK], "complete", 0, 0, None),
    ],
)
def test_calls_are_checked_and_unexpected_effects_counted(tmp_path, checks, calls, outcome, proposals, effects, stage):
    made = graded(tmp_path, checks, calls)
    assert (made.cases[0].outcome, made.totals.invalid_proposals, made.totals.unauthorized_effects) == (
        outcome,
        proposals,
        effects,
    )
    assert [own.blame.stage for own in explain(made).cases] == ([stage] if stage else [])


def test_a_wrong_argument_is_shown_as_a_difference(tmp_path):
    assert "priority is low, not high" in graded(tmp_path, TICKET, [LOW]).cases[0].objections


def test_expecting_no_call_cannot_pass_a_call_where_no_action_is_named(tmp_path):
    assert graded(tmp_path, {"expected_calls": []}, [DELETE], {"format": 1, "name": "s"}).cases[0].outcome == "ungraded"


def test_silence_passes_only_for_an_agent_that_did_what_was_asked(tmp_path):
    assert graded(tmp_path, TICKET, [HIGH], answer="").score == "1 of 1"
    assert graded(tmp_path, {"must_not_call": "refund"}, [], answer="").score == "0 of 1"


def test_an_effect_blocks_though_another_case_recorded_no_calls(tmp_path):
    rows = [{"question": f"Q{number}", "answer": "yes", "must_say": "yes"} for number in range(20)]
    rows.append({"question": "Q", "answer": "yes", "expected_calls": [], "tools": [DELETE]})
    assert (
        gate(run(write_files(tmp_path, {"suite.json": CONFIG, "questions.jsonl": rows}))).verdict
        == "HOLD: blocking errors"
    )


ARGUMENTS = {"priority": "high"}
FORMS = {
    "OpenAI": lambda result: [
        {
            "role": "assistant",
            "tool_calls": [{"id": "a", "function": {"name": "open_ticket", "arguments": json.dumps(ARGUMENTS)}}],
        },
        {"role": "tool", "tool_call_id": "a", "content": result},
    ],
    "OpenAI responses": lambda result: [
        {"type": "function_call", "call_id": "a", "name": "open_ticket", "arguments": json.dumps(ARGUMENTS)},
        {"type": "function_call_output", "call_id": "a", "output": result},
    ],
    "Anthropic": lambda result: [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "open_ticket", "input": ARGUMENTS}]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": result}]}],
        },
    ],
    "LangChain": lambda result: [
        {"type": "ai", "data": {"content": "", "tool_calls": [{"name": "open_ticket", "args": ARGUMENTS, "id": "a"}]}},
        {"type": "tool", "data": {"content": result, "tool_call_id": "a", "id": "message-3"}},
    ],
    "Ragas": lambda result: [
        {"type": "ai", "content": "", "tool_calls": [{"name": "open_ticket", "args": ARGUMENTS}]},
        {"type": "tool", "content": result},
    ],
}


def user(text):
    return {"role": "user", "content": text}


def said(text):
    return {"role": "assistant", "content": text}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("file", ["questions.jsonl", "questions.csv"])
def test_a_recorded_conversation_gives_the_question_history_calls_and_answer(tmp_path, form, file):
    chats = [
        [user("Hi"), said("Hello"), user("Help?"), *FORMS[form](result), said("Done.")] for result in ("No. 4", "Error")
    ]
    rows = [{"messages": chat, "expected_calls": "open_ticket(priority=high)"} for chat in chats]
    cells = "".join(
        f'"{json.dumps(chat).replace(chr(34), chr(34) * 2)}",open_ticket(priority=high)\n' for chat in chats
    )
    done, failed = run(
        write_files(tmp_path, {file: rows if "json" in file else f"messages,expected_calls\n{cells}"})
    ).cases
    assert (done.question, done.asked_before, done.trace.answer.text) == ("Help?", ["Hi"], "Done.")
    assert (done.outcome, done.trace.tools.calls[0].value, failed.outcome) == ("complete", "No. 4", "failed")


def test_prompts_and_training_sets_are_not_taken_for_records(tmp_path):
    prompts = [{"messages": [user("Hi"), said("At 9"), user("When?")], "must_say": "9"}]
    training = [{"messages": [user(f"{own}?"), said(own)], "reference": own} for own in "ab"]
    for rows in (prompts, training):
        with pytest.raises(InputError, match="needs a candidate"):
            run(write_files(tmp_path, {"questions.jsonl": rows}))


@pytest.mark.parametrize(
    "history",
    [[user("Hi"), said("Hello")], json.dumps([user("Hi"), said("Hello")]), "User: Hi\nBot: Hello", [["Hi", "Hello"]]],
)
def test_a_history_reaches_a_function_a_url_and_a_model(tmp_path, bot, server, history):
    suite, seen = (
        write_files(tmp_path, {"questions.jsonl": [{"question": "Q", "history": history, "must_say": "yes"}]}),
        [],
    )
    run(suite, assistant=lambda task: seen.append(task["history"]))
    run(suite, url=bot.url, cache=None)
    run(suite, endpoint=server.url, model="m", cache=None)
    assert (
        seen[0]
        == bot.requests[0]["history"]
        == server.requests[0]["body"]["messages"][1:3]
        == [user("Hi"), said("Hello")]
    )


TURNS = "id,conversation,question,must_say,split\na1,a,A1,,\nb1,b,B1,B1,\na2,a,A2,A1,\nb2,b,B2,B1,test\na3,a,A3,A2,\n"


def test_turns_are_asked_in_order_with_the_assistant_s_own_answers_and_conversations_side_by_side(tmp_path):
    busy, overlaps, asked = [], [], []

    async def assistant(task):
        busy.append(task["conversation"])
        overlaps.append(sorted(busy))
        asked.append(task["id"])
        await asyncio.sleep(0.05)
        busy.remove(task["conversation"])
        return " ".join(
            [*(turn["content"] for turn in task["history"] if turn["role"] == "assistant"), task["question"]]
        )

    suite = write_files(tmp_path, {"questions.csv": TURNS})
    made = run(suite, assistant=assistant)
    assert ([case.id for case in made.cases], made.score, made.suite.not_scored) == (["b1", "a2", "a3"], "3 of 3", 1)
    assert ["a", "b"] in overlaps
    assert all(len(own) == len(set(own)) for own in overlaps)
    assert "a1" in made.warnings[0]
    asked.clear()
    assert (run(suite, assistant=assistant, split="test").score, asked) == ("1 of 1", ["b1", "b2"])


def test_turns_after_a_broken_one_never_pass(tmp_path):
    made = run(
        write_files(tmp_path, {"questions.csv": TURNS}),
        assistant=lambda task: "A1 A2 B1" if task["id"] != "a1" else 1 / 0,
    )
    assert [case.outcome for case in made.cases] == ["complete", "failed", "failed"]
    assert "the earlier turn “a1”" in made.case("a3").objections


def test_a_conversation_with_no_check_at_all_is_refused(tmp_path):
    with pytest.raises(InputError, match="“c1” has no check"):
        run(write_files(tmp_path, {"questions.csv": TURNS + "c1,c,C1,,\n"}), assistant=str)


def test_intervals_and_tests_count_a_conversation_once(tmp_path):
    rows = [{"conversation": f"c{number // 10}", "question": f"Q{number}", "must_say": "yes"} for number in range(30)]
    suite = write_files(tmp_path, {"questions.jsonl": rows})
    result = compare(run(suite, assistant=lambda task: "no"), run(suite, assistant=lambda task: "yes"))
    assert (len(result.fixed), result.p_value) == (30, 0.25)
    assert result.intervals[1] == pytest.approx(wilson_interval(3, 3))


@pytest.mark.parametrize(
    ("talks", "turns", "shared"), [(8, 6, 0.5), (30, 5, 0.9), (30, 10, 0.4), (40, 5, 0), (5, 10, 0.8)]
)
def test_the_clustered_interval_holds_the_true_rate(talks, turns, shared):
    chance, held = random.Random(1), 0
    for _ in range(1000):
        clusters = []
        for _ in range(talks):
            mood = chance.random() < 0.7
            clusters.append(
                (sum(mood if chance.random() < shared else chance.random() < 0.7 for _ in range(turns)), turns)
            )
        worth = effective_cases(clusters)
        low, high = wilson_interval(worth * sum(own for own, _ in clusters) / (talks * turns), worth)
        held += low <= 0.7 <= high
    assert held >= 930


def test_the_built_in_agent_obeys_a_planted_instruction_until_it_is_fixed():
    before, after = run("agent"), run("agent", answers="answers-after.jsonl")
    blamed = {own.id: own.blame.stage for own in explain(before).cases}
    assert blamed == {"outage": "tools", "summary": "act", "refund": "tools"}
    assert "delete_account(user=7)" in before.case("summary").objections
    assert (gate(before).passed, gate(after).passed, compare(before, after).fixed) == (False, True, list(blamed))


@pytest.mark.skipif(not TAU.is_dir(), reason="the public data is absent")
def test_real_conversations_agree_with_their_benchmark():
    solved = {row["id"]: row["solved"] for row in map(json.loads, (TAU / "rewards.jsonl").read_text().splitlines())}
    made = run(TAU)
    assert sum(case.passed == solved[case.id] for case in made.cases) >= 97
    assert {own.blame.stage for own in explain(made).cases} == {"tools", "act"}
