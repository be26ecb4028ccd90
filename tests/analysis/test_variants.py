"""Sweeping an assistant's parameters: what reaches it, what is spent, and what is advised."""

import json
import random
import sys

import pytest

import workflow
from tests.support.builders import write_files
from tests.support.shop import counting, sums
from workflow.analysis.variants.recommendation import Results, recommend
from workflow.candidates.params import read_axes, read_params

BOT = """
def answer(task):
    with open("calls.txt", "a") as log:
        log.write("x")
    number = int(task["question"].split()[1])
    return str(number) if number < task["params"]["k"] else "no idea"
"""


@pytest.fixture
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_files(tmp_path, {"q.csv": sums(20, held_out=3), "bot.py": BOT}) / "q.csv"


def calls(suite):
    return len((suite.parent / "calls.txt").read_text())


def test_values_are_json_where_they_parse_and_otherwise_text():
    typed = ['a=1, 2.5,true,null,gpt-4o,4o,NaN,1e999,"x, y",[1,2],{"b":1},007']
    assert read_axes(typed) == {
        "a": [1, 2.5, True, None, "gpt-4o", "4o", "NaN", "1e999", "x, y", [1, 2], {"b": 1}, "007"]
    }
    assert read_params(["a=x, y", "b=4", "c=a=b"]) == {"a": "x, y", "b": 4, "c": "a=b"}


def test_a_function_is_swept_and_its_runs_are_kept_and_compared_again(cli, suite):
    result = cli("sweep", suite, "--python", "bot.py:answer", "--vary", "k=2,20,19", "--param", "m=x", "-o", "runs")
    assert result.err.splitlines()[0] == "3 variants × 20 cases: 60 calls."
    assert "Best: m = x · k = 20 passes 20 of 20." in result.out
    assert "more than chance" in result.out
    assert "run the same command again, with --confirm 2" in result.out
    kept = sorted((suite.parent / "runs").iterdir())
    assert [workflow.load_run(path).params["k"] for path in kept] == [2, 20, 19]
    found = cli("compare", *kept, "--json").json
    assert [(point["totals"]["passed"], len(point["fixed"])) for point in found["points"]] == [
        (2, 0),
        (20, 18),
        (19, 17),
    ]
    assert (found["recommendation"]["point"], found["recommendation"]["as_good"]) == (1, [2])
    assert "k: from 2 to 20" in cli("compare", *kept[:2]).out
    cli("report", *kept, "-o", "brief.md")
    assert "All 3 runs" in (suite.parent / "brief.md").read_text()
    again = cli("sweep", suite, "--python", "bot.py:answer", "--vary", "k=1,2", "-o", "runs")
    assert (again.status, "--force" in again.err, calls(suite)) == (2, True, 60)


def test_the_cap_is_for_the_whole_sweep_and_it_goes_on_from_there(cli, suite):
    command = (
        "sweep",
        suite,
        "--python",
        "bot.py:answer",
        "--vary",
        "k=1,2,3",
        "--max-calls",
        45,
        "-o",
        "runs",
        "--json",
    )
    assert (cli(*command).status, calls(suite), len(list((suite.parent / "runs/unfinished").iterdir()))) == (2, 40, 2)
    assert ([point["totals"]["passed"] for point in cli(*command).json["points"]], calls(suite)) == ([1, 2, 3], 60)
    assert (cli(*command, "--force").status, calls(suite)) == (2, 100)


def test_a_url_gets_typed_values_and_resumes_in_the_middle_of_a_variant(cli, suite, bot):
    bot.script = lambda request: counting({"question": request["q"], "params": {"k": request["top"]}})
    body = '{"q": {{question}}, "top": {{params.k}}}'
    command = "sweep", suite, "--url", bot.url, "--body", body, "--json", "--max-calls", 30
    assert ("would not send `size`" in cli(*command, "--vary", "k=1,2", "--vary", "size=1,2").err, bot.requests) == (
        True,
        [],
    )
    assert cli(*command, "--vary", "k=3,5").status == 2
    assert [point["totals"]["passed"] for point in cli(*command, "--vary", "k=3,5").json["points"]] == [3, 5]
    assert len(bot.requests) == 40


def test_the_default_body_and_a_program_get_them_too(suite, bot):
    bot.script = counting
    assert workflow.run(suite, url=bot.url, params={"k": 4}).totals.passed == 4
    echo = [sys.executable, "-c", "import json; print(json.loads(input())['params']['word'])"]
    one = write_files(suite.parent, {"one.csv": "question,must_say\nQ,blue"}) / "one.csv"
    found = workflow.sweep(one, command=echo, vary={"word": ["red", "blue"]})
    assert [point.totals.passed for point in found.points] == [0, 1]


def test_a_models_names_are_its_settings_and_its_prompt_is_filled(suite, server):
    rows = [{"question": "Hi", "inputs": {"plan": "gold"}, "must_say": "yes"}]
    folder = write_files(suite.parent / "s", {"questions.jsonl": rows})
    server.script = lambda text: "yes" if "For gold: Hi" in text else "no"
    vary = {"model": ["a", "b"], "prompt": ["Plain {{tier}}", "For {{plan}}: {{ question }}"]}
    found = workflow.sweep(folder, endpoint=server.url, vary=vary)
    assert [(point.settings.model, point.totals.passed) for point in found.points] == [
        ("a", 0),
        ("a", 1),
        ("b", 0),
        ("b", 1),
    ]
    assert any("{{tier}} was sent unfilled" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["campus", "--vary", "chunk_sise=100,200"], "Did you mean `chunk_size`?"),
        (["campus", "--vary", "temperature=0,1"], "no setting of the built-in workflow"),
        (["campus", "--vary", "k=0,1"], "cannot be 0"),
        (["campus", "--vary", "k=1"], "two variants or more"),
        (["campus", "--vary", "k"], "equals sign"),
        (["campus", "--vary", "k=1,2", "--vary", "k=3"], "given twice"),
        (["campus", "--vary", "chunk_size=100,400", "--chunk-overlap", "80"], "Use 50 or less"),
        (["campus", "--vary", f"k={','.join(map(str, range(1, 102)))}"], "the limit is 100"),
        (["bookshop", "--vary", "k=1,2"], "already given"),
    ],
)
def test_a_grid_that_cannot_run_is_refused_before_any_work(cli, flags, said):
    result = cli("sweep", *flags)
    assert (result.status, said in result.err, "variants ×" in result.err) == (2, True, False)


def test_a_setting_that_does_not_apply_or_is_given_twice_is_named(cli, suite):
    assert "use --param k=VALUE" in workflow.run(suite, assistant=counting, k=6).warnings[-1]
    assert "only the last --k counts" in cli("run", "campus", "--k", 1, "--k", 3).err
    assert workflow.run("campus", params={"k": 3}).digest == workflow.run("campus", k=3).digest
    misspelt = workflow.sweep(suite, assistant=counting, vary={"kk": [1, 9]})
    assert ("`kk` changed no answer" in misspelt.warnings[-1], misspelt.recommendation.is_clear) == (True, False)


def test_an_answer_that_variants_share_is_in_the_packs_once(cli, suite):
    rows = [{"question": "Why?", "rubric": "It is polite."}]
    write_files(
        suite.parent,
        {"r.jsonl": rows, "same.py": "def answer(task):\n    return 'Kindly ' + str(task['params']['k'] > 2)"},
    )
    result = cli(
        "sweep", "r.jsonl", "--python", "same.py:answer", "--vary", "k=1,2,3", "-o", "runs", "--packs", "packs"
    )
    pack = (suite.parent / "packs/pack-1.txt").read_text()
    assert (pack.count("Kindly False"), pack.count("Kindly True"), "--reuse runs" in result.out) == (1, 1, True)
    again = cli("sweep", "r.jsonl", "--reuse", "runs", "--json").json
    assert [point["params"] for point in again["points"]] == [{"k": 1}, {"k": 2}, {"k": 3}]
    assert json.dumps(again["recommendation"]["is_clear"]) == "false"


@pytest.mark.parametrize(("variants", "cases"), [(2, 100), (6, 40), (45, 100)])
def test_noise_is_called_a_clear_lead_in_under_5_of_100_sweeps(variants, cases):
    draws, clear = random.Random(variants), 0
    for _ in range(400):
        rows = [[draws.random() < 0.6 for _ in range(cases)] for _ in range(variants)]
        clear += recommend(Results(rows, range(cases)), None).is_clear
    assert clear <= 20


def test_an_outage_makes_no_lead_and_no_bargain():
    advice = recommend(Results([[None] * 20, [True] * 20, [True] * 19 + [False]], range(20)), [0, 9, 5])
    assert (advice.point, advice.is_clear, advice.cheapest) == (1, False, 2)


def test_a_conversation_counts_once():
    rows = [[False] * 20, [True] * 20]
    assert [recommend(Results(rows, clusters), None).is_clear for clusters in (range(20), "ab" * 10)] == [True, False]


def test_a_confirmation_runs_two_variants_on_the_held_out_cases_alone(cli, suite):
    result = cli("sweep", suite, "--python", "bot.py:answer", "--vary", "k=2,5,99", "--confirm", 3)
    assert ("do not confirm a lead. k = 99: 3 of 3; k = 2: 0 of 3." in result.out, calls(suite)) == (True, 6)
    assert len(list((suite.parent / ".stagecheck-cache/last-sweep/held-out").iterdir())) == 2


def test_crashes_make_no_lead_and_a_name_that_is_not_read_is_told_from_one_that_is(suite):
    def limited(task):
        if task["params"]["k"] == 1:
            raise ConnectionError("429")
        return task["question"]

    found = workflow.sweep(suite, assistant=limited, vary={"k": [1, 2], "size": [1, 2]})
    assert ([point.crashed for point in found.points], found.recommendation.is_clear) == ([20, 20, 0, 0], False)
    assert found.warnings[-1].startswith("`size` changed no answer")


def test_a_sweep_in_which_every_call_crashed_names_no_best(cli, tmp_path):
    write_files(tmp_path, {"q.csv": sums(4), "bot.py": "def answer(task):\n    raise KeyError"})
    result = cli("sweep", "q.csv", "--python", "bot.py:answer", "--vary", "k=1,2")
    assert "Every call crashed" in result.out and "Best" not in result.out and "changed no answer" not in result.err
