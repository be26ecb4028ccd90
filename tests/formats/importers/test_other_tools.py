import json

import pytest

from tests.support.builders import problems_of, public_data, run_answers, suite_of
from workflow import run
from workflow.workspace.on_disk import open_suite

PARAGRAPH = "The ferry leaves at nine, weather allowing; it returns at five, and it does not sail at all on Sundays."


@pytest.mark.parametrize(
    "row",
    [
        {"user_input": "When?", "response": "At nine.", "reference": "nine", "retrieved_contexts": ["a", "b"]},
        {
            "input": "When?",
            "actual_output": "At nine.",
            "expected_output": "nine",
            "retrieval_context": ["a", "b"],
            "context": ["gold"],
        },
        {
            "inputs.query": "When?",
            "inputs.response": "At nine.",
            "inputs.ground_truth": "nine",
            "inputs.context": ["a", "b"],
        },
    ],
)
def test_ragas_deepeval_and_azure_need_no_mapping(row):
    case = run_answers(suite_of({"theirs.jsonl": [row]})).cases[0]
    assert case.question == "When?"
    assert case.outcome == "complete"
    assert [hit.text for hit in case.trace.retrieve.hits] == ["a", "b"]


def test_a_list_printed_without_commas_keeps_its_passages_and_a_paragraph_stays_whole():
    contexts = "['one\\n' 'it\\'s two'\n 'three']"
    content = f',question,ground_truth,answer,contexts\n0,When?,"{PARAGRAPH}",On Sundays.,"{contexts}"\n'
    case = run_answers(suite_of({"ragas.csv": content})).cases[0]
    assert [hit.text for hit in case.trace.retrieve.hits] == ["one", "it's two", "three"]
    assert (case.expected.reference, case.outcome) == ([PARAGRAPH], "ungraded")


def promptfoo(*cells, answer, **recorded):
    row = {"name": "Bo", "topic": "tea", **{f"__expected{n or ''}": cell for n, cell in enumerate(cells)}}
    return run_answers(suite_of({"tests.jsonl": [row]}), [{"id": 1, "answer": answer, **recorded}]).cases[0]


@pytest.mark.parametrize(
    ("cell", "passes", "fails"),
    [
        ("Paris", "Paris", "paris"),
        ("note: this", "note: this", "this"),
        ("equals: 4", "4", "4."),
        ("contains: free", "freedom", "Free"),
        ("icontains:AHOY", "ahoy!", "hello"),
        ("not-contains:x", "y", "x"),
        ("contains-all: a, b", "b a", "a"),
        ('contains-any: "1,000", z', "1,000", "1"),
        ("icontains-any:A,B", "b", "c"),
        ("not-icontains-all:A,B", "a", "ab"),
        ("starts-with: Yes", "Yes.", "Oh, Yes"),
        ("regex: ^(?<n>\\d+)$", "12", "a1"),
        ("is-json", "[1]", "{'a': 1}"),
        ("contains-json", 'So: {"a": 1}.', "So: {a}"),
        ("contains:{{ name }}", "Hi Bo", "Hi"),
    ],
)
def test_promptfoo_assertions_keep_their_meaning(cell, passes, fails):
    assert (promptfoo(cell, answer=passes).outcome, promptfoo(cell, answer=fails).outcome) == ("complete", "failed")


@pytest.mark.parametrize(
    "cell",
    [
        "javascript: true",
        "fn:true",
        "python: True",
        "file://x.py",
        "similar(0.8):hi",
        "grade: be kind",
        "not-llm-rubric: rude",
        "is-json: file://absent.json",
        "contains:{{nobody}}",
        "latency(100)",
        "cost(1)",
        "contains:",
        "regex: (",
    ],
)
def test_an_assertion_that_cannot_run_is_ungraded_and_never_dropped(cell):
    case = promptfoo("contains:hi", cell, answer="hi")
    assert (case.outcome, [verdict.status for verdict in case.checks]) == ("ungraded", ["pass", "ungraded"])


def test_latency_and_cost_assertions_use_what_was_recorded():
    def statuses(**recorded):
        return [verdict.status for verdict in promptfoo("latency(100)", "cost(0.02)", answer="a", **recorded).checks]

    assert statuses(latency_ms=100, cost_cents=2) == ["pass", "pass"]
    assert statuses(latency_ms=101, cost_cents=2.01) == ["fail", "fail"]


def test_a_failed_assertion_is_a_wrong_claim_only_if_it_is_about_content():
    counts = [promptfoo(cell, answer="a").counts for cell in ("b", "contains:b", "starts-with:b", "is-json")]
    assert [(own.wrong_claims, own.failed_checks) for own in counts] == [(1, 0), (1, 0), (1, 0), (0, 1)]


def test_a_variable_that_holds_the_expectation_is_neither_input_nor_answer():
    suite = suite_of({"tests.csv": "country,answer,__expected\nPeru,Lima,equals:{{answer}}\n"})
    case = suite.cases[0]
    assert case.task.inputs == {"country": "Peru"}
    assert suite.answers is None
    assert case.expected.assertions[0].value == "Lima"


def batch(start, end, failed=False, **attributes):
    listed = [
        {"key": key.replace("__", "."), "value": {"stringValue": str(value)}} for key, value in attributes.items()
    ]
    span = {
        "traceId": "t",
        "name": "s",
        "startTimeUnixNano": str(start * 10**6),
        "endTimeUnixNano": str(end * 10**6),
        "attributes": listed,
    }
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span | {"status": {"code": 2 if failed else 1}}]}]}]}


def test_spans_from_several_batches_become_the_stages_of_one_answer():
    batches = [
        batch(
            2,
            3,
            openinference__span__kind="RETRIEVER",
            retrieval__documents__0__document__metadata='{"source": "kb/ferry.md"}',
        ),
        batch(4, 5, failed=True, gen_ai__operation__name="execute_tool", gen_ai__tool__name="timetable"),
        batch(6, 7, openinference__span__kind="LLM", llm__token_count__prompt=60, llm__token_count__completion=5),
        batch(
            1,
            9,
            openinference__span__kind="CHAIN",
            input__value='{"input": "When?"}',
            output__value='{"answer": "At 9."}',
        ),
    ]
    suite = suite_of({"questions.csv": "question,must_say,must_cite,must_call\nwhen,9,ferry.md,timetable\n"})
    case = run_answers(suite, json.dumps(batches), "trace.json").cases[0]
    assert (case.outcome, case.counts.read, case.counts.calls, case.counts.tool_failures) == ("complete", 1, 1, 1)
    assert (case.trace.usage.tokens_in, case.trace.timing.latency_ms) == (60, 8)
    assert "OTLP JSON layout" in problems_of(run_answers, suite, '{"resourceSpans": [3]}', "trace.json")[0]


def test_the_public_samples_open(tmp_path):
    exports = public_data("exports")
    sizes = {
        "azure_eval.jsonl": 3,
        "azure_qa_truth.jsonl": 201,
        "promptfoo_icontains.csv": 4,
        "promptfoo_rubric.csv": 10,
    }
    assert {name: len(open_suite(exports / name).cases) for name in sizes} == sizes
    assert all(case.expected.reference for case in open_suite(exports / "deepeval_goldens.csv").cases)
    ragas = run(exports / "ragas_v1_results.csv").cases[0]
    assert (ragas.counts.read, ragas.outcome) == (4, "ungraded")
    (tmp_path / "q.csv").write_text("question,must_say\nWhat was Meta's revenue in Q4 2023?,40.1 billion\n")
    traced = run(tmp_path / "q.csv", answers=exports / "otlp_rag_trace.json").cases[0]
    assert (traced.outcome, traced.counts.read, traced.trace.usage.tokens_in) == ("complete", 3, 629)
