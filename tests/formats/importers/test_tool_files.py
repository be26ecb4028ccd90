"""Files open as their tools write them."""

import json

import pytest

from tests.support.builders import problems_of, run_answers, suite_of, write_files, zstandard_zip
from workflow import run
from workflow.formats.files import make_zip
from workflow.trace.task import as_messages
from workflow.workspace.editable import Editable
from workflow.workspace.on_disk import open_suite
from workflow.workspace.source import Source, read_source


def user(text):
    return {"role": "user", "content": text}


def said(text):
    return {"role": "assistant", "content": text}


def outcomes(result):
    return [case.outcome for case in result.cases]


def content(text):
    return {"content": [{"text": text}]}


def promptfoo_result(output, provider="a", **test):
    test = {"vars": {"question": "Who?"}, "assert": [{"type": "icontains", "value": "ada"}]} | test
    return {"provider": {"id": provider}, "testCase": test, "response": {"output": output}, "error": "Expected …"}


def inspect_sample(answer, **more):
    output = {
        "model": "Ada",
        "choices": [{"message": said([{"type": "reasoning", "reasoning": "Ada"}, {"type": "text", "text": answer}])}],
    }
    return {"id": 1, "epoch": 1, "input": [user("Who?")], "target": "Ada", "output": output} | more


RECORDED = {
    "promptfoo results": lambda answer: {"evalId": "e", "results": {"results": [promptfoo_result(answer)]}},
    "promptfoo lines": lambda answer: [promptfoo_result(answer)],
    "deepeval run": lambda answer: {
        "testRunData": {"testCases": [{"input": "Who?", "actualOutput": answer, "expectedOutput": "Ada"}]}
    },
    "deepeval set": lambda answer: [
        {"input": "Who?", "actual_output": answer, "expected_output": "Ada", "source_file": None, "token_cost": None}
    ],
    "ragas": lambda answer: [
        {"user_input": "Who?", "response": answer, "reference": "Ada", "reference_contexts": ["Ada"]}
    ],
    "ragas turns": lambda answer: [
        {"user_input": [{"type": "human", "content": "Who?"}, {"type": "ai", "content": answer}], "reference": "Ada"}
    ],
    "inspect log": lambda answer: {"eval": {}, "status": "success", "samples": [inspect_sample(answer)]},
    "langsmith runs": lambda answer: [
        {"inputs": {"q": "Who?"}, "outputs": {"messages": [said(answer)]}, "reference_outputs": {"answer": "Ada"}}
    ],
    "openai items": lambda answer: [{"item": {"input": "Who?", "answer": "Ada"}, "sample": {"output_text": answer}}],
    "openai log": lambda answer: [
        {"spec": {}},
        {"sample_id": "s", "type": "sampling", "data": {"prompt": [user("Who?")], "sampled": [answer]}},
        {"sample_id": "s", "type": "match", "data": {"expected": "Ada", "correct": True}},
    ],
    "bedrock judge": lambda answer: [
        {
            "prompt": "Who?",
            "referenceResponse": "Ada",
            "modelResponses": [{"response": answer, "modelIdentifier": "Ada"}],
        }
    ],
    "bedrock rag": lambda answer: [
        {
            "conversationTurns": [
                {"prompt": content("Who?"), "referenceResponses": [content("Ada")], "output": {"text": answer}}
            ]
        }
    ],
    "wrapped": lambda answer: {
        "id": "r",
        "data": {"groups": [{"cases": [{"query": "Who?", "gold": "Ada", "reply": answer}]}]},
    },
    "keyed by id": lambda answer: {
        "cases": {name: {"question": "Who?", "truth": "Ada", "answer": answer} for name in "ab"}
    },
    "a service's response": lambda answer: [
        {
            "input": [user("Who?")],
            "ideal": ["Ada"],
            "response": {"model": "Ada", "choices": [{"message": said(answer)}]},
        }
    ],
}


@pytest.mark.parametrize("tool", RECORDED)
def test_the_answer_is_graded_and_nothing_around_it(tool):
    for answer, outcome in (("Ada does.", "complete"), ("Bo does.", "failed"), ("", "failed")):
        case = run_answers(suite_of({"theirs.json": RECORDED[tool](answer)})).cases[0]
        assert (case.question, case.outcome) == ("Who?", outcome)


@pytest.mark.parametrize(
    "written",
    [
        [{"id": 1, "input": "Who?", "target": "Ada"}],
        [{"inputs": {"question": "Who?"}, "outputs": {"answer": "Ada"}}],
        "input_question,output_answer\nWho?,Ada\n",
        [{"input": [{"role": "system", "content": "Be brief."}, user("Who?")], "ideal": "Ada"}],
        [{"question": "Who?", "answers": ["Ada"]}],
    ],
)
def test_a_data_set_has_a_reference_and_no_answers(written):
    suite = suite_of({"questions.csv": written})
    assert (suite.cases[0].task.question, suite.cases[0].expected.reference, suite.answers) == ("Who?", ["Ada"], None)


def test_earlier_turns_are_history_and_a_later_one_is_neither_history_nor_answer():
    suite = suite_of(
        {"q.jsonl": [{"messages": [user("Hi"), said("Hello"), user("Who?"), said("Ada")], "ideal": "Ada"}]}
    )
    assert as_messages(suite.cases[0].task.history) == [user("Hi"), said("Hello")]
    assert suite.answers is None


def test_roles_may_be_spelled_loosely():
    chat = [{"role": "Operator", "content": "Hi"}, {"role": " USER ", "content": "Who?"}]
    assert suite_of({"q.jsonl": [{"input": chat, "ideal": "Ada"}]}).cases[0].task.question == "Who?"


def test_a_test_without_its_question_is_refused():
    for variables in ("{question: }", "{}"):
        config = (
            f"prompts: ['Be brief. {{{{question}}}}']\ntests:\n- vars: {variables}\n  assert: [{{type: is-json}}]\n"
        )
        assert "line 3: `question` is missing" in problems_of(suite_of, {"promptfooconfig.yaml": config})[0]


def test_expected_calls_and_saved_contexts():
    calls = [{"name": "look", "args": {}}]
    turns = [{"type": "human", "content": "Who?"}, {"type": "ai", "content": "Ada", "tool_calls": calls}]
    rows = [{"user_input": turns, "reference_tool_calls": wanted} for wanted in (calls, [{"name": "other"}])]
    assert outcomes(run_answers(suite_of({"q.jsonl": rows}))) == ["complete", "failed"]
    kept = f"input,actual_output,expected_output,retrieval_context,source_file\nQ,a,a,one|{'x' * 3000},\n"
    assert [hit.text for hit in run_answers(suite_of({"q.csv": kept})).cases[0].trace.retrieve.hits] == [
        "one",
        "x" * 3000,
    ]


def test_inspect_epochs_choices_and_archives(tmp_path):
    parts = {f"samples/{n}.json": inspect_sample(text, epoch=n) for n, text in ((1, "Ada"), (2, "Bo"))}
    archive = make_zip({name: json.dumps(part).encode() for name, part in parts.items()})
    result = run(write_files(tmp_path, {"log.eval": archive}) / "log.eval")
    assert (outcomes(result), result.trials.k) == (["failed"], 2)
    answers = ["A) Ada? No.\nANSWER: B", "Bo", "A) Ada or B) Bo?\nANSWER: A", "A"]
    samples = [inspect_sample(text, id=n, choices=["Ada", "Bo"], target="B") for n, text in enumerate(answers)]
    result = run_answers(suite_of({"log.json": {"eval": {}, "samples": samples}}))
    assert outcomes(result) == ["complete", "complete", "failed", "failed"]


def test_the_answers_of_several_providers_are_never_mixed(tmp_path):
    write_files(tmp_path, {"r.json": {"results": {"results": [promptfoo_result("Ada"), promptfoo_result("Bo", "b")]}}})
    assert "--sheet 'a'" in problems_of(run, tmp_path / "r.json")[0]
    assert [outcomes(run(tmp_path / "r.json", sheets=[name])) for name in "ab"] == [["complete"], ["failed"]]


CONFIG = """
prompts: ["{{question}} in {{language}}"]
providers: [exec:never]
assertionTemplates:
  polite: {type: not-contains, value: no}
defaultTest:
  vars: {language: French}
  assert: [{$ref: "#/assertionTemplates/polite"}]
tests:
  - vars: {question: Who?, language: [Greek, Dutch], name: Ada}
    assert:
      - type: assert-set
        assert: [{type: contains-all, value: ["{{name}}", 3.10, 'a, "b"']}]
  - vars: {question: Half?}
    assert: [{type: assert-set, threshold: 0.5, assert: [{type: contains, value: Ada}]}]
  - vars: {question: Changed?}
    assert: [{type: contains, value: Ada, transform: output.trim()}]
  - vars: {question: Filtered?}
    assert: [{type: not-contains, value: "{{ language | upper }}"}]
  - file://more/*.csv
"""


@pytest.mark.parametrize("named", ["", "promptfooconfig.yaml"])
def test_a_promptfoo_config_keeps_every_assertion(tmp_path, named):
    write_files(tmp_path, {"promptfooconfig.yaml": CONFIG, "more/a.csv": "question,__expected\nLinked?,contains: Bo\n"})
    seen = []
    result = run(tmp_path / named, assistant=lambda task: seen.append(task.inputs) or 'Ada 3.10 a, "b"')
    assert outcomes(result) == ["complete", "complete", "ungraded", "ungraded", "ungraded", "failed"]
    assert {"language": "Dutch"} in seen
    assert set(outcomes(run(tmp_path / named, assistant=lambda task: 'no Ada 3.10 a, "b" Bo'))) == {"failed"}


def test_a_link_stays_in_the_folder(tmp_path):
    write_files(tmp_path, {"outside.csv": "question,__expected\nQ,a\n"})
    for link in ("../outside.csv", tmp_path / "outside.csv", "c.yaml"):
        write_files(tmp_path, {"suite/c.yaml": f"providers: [echo]\ntests: file://{link}\n"})
        assert problems_of(lambda: run(tmp_path / "suite/c.yaml", assistant=str))


def test_promptfoo_columns():
    suite = suite_of(
        {"t.csv": "question,context,source,target,__expected,_expected2\nQ,c,s,t,contains: a,contains: b\n"}
    )
    assert suite.cases[0].task.inputs == {"context": "c", "source": "s", "target": "t"}
    assert len(suite.cases[0].expected.assertions) == 2
    limited = (
        "question,__providerOutput,latency_ms,__expected,__config:__expected:threshold\nQ,a,900,latency(1000),500\n"
    )
    assert outcomes(run_answers(suite_of({"t.csv": limited}))) == ["failed"]
    assert outcomes(run_answers(suite_of({"t.csv": "question,answer,__expected\nQ,See [1].,contains-json\n"}))) == [
        "failed"
    ]


def test_a_row_s_own_passages_are_its_scope(tmp_path):
    rows = [
        {
            "question": "What does Sam play?",
            "documents": [{"id": 1, "text": f"Sam plays {sport}."}],
            "gold_answers": [sport],
        }
        for sport in ("golf", "chess")
    ]
    path = write_files(tmp_path, {"q.jsonl": rows}) / "q.jsonl"
    assert outcomes(run(path, assistant=lambda task: task["documents"][0]["text"])) == ["complete"] * 2
    assert outcomes(run(path, retriever="bm25")) == ["complete"] * 2
    suite = open_suite(path)
    assert (
        read_source(Editable(Source("q", {"q.jsonl": b""}), suite).rewritten().source).fingerprint == suite.fingerprint
    )


def test_beir_skips_the_query_s_own_document(tmp_path):
    files = {
        "corpus.jsonl": [
            {"_id": "q", "text": "tides and moon"},
            {"_id": "d", "text": "the moon"},
            {"_id": "e", "text": "x"},
        ],
        "queries.jsonl": [{"_id": "q", "text": "tides and moon"}],
        "qrels/test.tsv": "q\td\t1\n",
    }
    hits = run(write_files(tmp_path, files), retriever="bm25").cases[0].trace.retrieve.hits
    assert [hit.id for hit in hits] == ["d", "e"]


def otlp(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [otlp(item) for item in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": otlp(item)} for key, item in value.items()]}}
    return {"stringValue": value}


def parts(role, *texts):
    return [{"role": role, "parts": [{"type": "text", "content": text} for text in texts]}]


@pytest.mark.parametrize(
    "attributes",
    [
        {"gen_ai.input.messages": parts("user", "Who?"), "gen_ai.output.messages": parts("assistant", "Ada", " does.")},
        {
            "input.value": json.dumps({"messages": [{"type": "human", "data": {"content": "Who?"}}]}),
            "output.value": json.dumps({"messages": [{"type": "ai", "data": {"content": "Ada does."}}]}),
        },
        {
            "openinference.span.kind": "LLM",
            "llm.input_messages.0.message.role": "user",
            "llm.input_messages.0.message.content": "Who?",
            "llm.output_messages.0.message.content": "Ada does.",
        },
    ],
)
def test_messages_in_a_trace(attributes):
    span = {"traceId": "t", "attributes": otlp(attributes)["kvlistValue"]["values"]}
    trace = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    result = run_answers(suite_of({"q.csv": "question,must_say\nWho?,Ada\n"}), trace, "trace.json")
    assert result.cases[0].trace.answer.text == "Ada does."


def test_an_inspect_log_packed_with_zstandard_opens(tmp_path):
    log = zstandard_zip({"samples/1.json": json.dumps(inspect_sample("Ada"))})
    assert outcomes(run(write_files(tmp_path, {"log.eval": log}) / "log.eval")) == ["complete"]


def test_an_openai_sample_that_broke_stays_in_the_score():
    sample = {"output": [said("Ada")], "error": {"code": "x", "message": "cut off"}, "usage": {"prompt_tokens": 7}}
    items = [{"datasource_item": {"input": "Who?", "ideal": "Ada"}, "sample": sample}]
    [case] = run_answers(suite_of({"q.jsonl": items})).cases
    assert (case.outcome, case.trace.answer.error, case.trace.usage.tokens_in) == ("failed", "cut off", 7)

    log = [*RECORDED["openai log"]("Ada"), {"sample_id": "t", "type": "error", "data": {"message": "broke"}}]
    assert "`question` is missing" in " ".join(problems_of(suite_of, {"q.jsonl": log}))
