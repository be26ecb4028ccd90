import csv
import json

from tests.support.builders import CASES, pdf, workbook, write_files, zstandard_zip
from tests.support.generated import prose_collection, recorded_table
from tests.support.model_server import Say
from workflow import run


def test_two_spreadsheets_give_wrong_answers_a_month_s_cost_and_a_verdict(bench):
    folder = CASES / "bookshop"
    questions = workbook({"Sheet": list(csv.reader((folder / "questions.csv").read_text("utf-8").splitlines()))})
    bench.drop(
        {"last week.csv": (folder / "answers.csv").read_text("utf-8").encode("cp1252"), "our questions.xlsx": questions}
    )
    bench.shows("18 of 20", "#score").shows(run("bookshop").digest, "#digest").shows("free", "mark.bad")
    assert bench.page.locator("tr:has(.badge.failed) a strong").all_inner_texts() == ["5", "10"]
    bench.drop({"prices.csv": (folder / "prices.csv").read_bytes()}).view("decide").shows(
        "READY FOR A LARGER OFFLINE TEST"
    )
    assert bench.page.locator(".prices strong").all_inner_texts() == ["$0.45", "$9.00", "$18.00"]
    assert bench.field("Date of the price, row 1").input_value() == "2026-11-10"
    bench.set("Questions a day", 100).set("Output, $ per million tokens, row 1", "1,00").shows("$1.20", ".prices")
    assert b'"failed"' in bench.download("Results as CSV")

    bench.view("review").set("Your name, for the record", "owner").page.keyboard.press("Escape")
    bench.page.keyboard.press("n")
    bench.page.keyboard.type("A slip of the pen.")
    for key in ("Escape", "p", "f"):
        bench.idle().page.keyboard.press(key)
    bench.shows("2 of 2 decided. The score is now 19 of 20").reload().shows("19 of 20").page.keyboard.press("k")
    bench.shows("Decided by owner: “A slip of the pen.”")


def test_drop_documents_write_a_case_see_it_fail_repair_it_and_download(bench, tmp_path):
    leaflet = pdf([(18, "Workshop"), (11, "A puncture repair costs 12 euros.")])
    bench.drop(
        {"handbook.md": "# Ask us\nWe do puncture repair; ask what it would cost.", "leaflet.pdf": leaflet}
    ).view("suite").shows("2 passages")
    bench.press("Add a case").set("Question", "What does a puncture repair cost?").shows("has no check", ".error")
    bench.set("Must say", "12").set("Sources that have to be read", "leaflet.pfd").shows(
        "Did you mean “leaflet.pdf”?", ".error"
    )
    bench.set("Sources that have to be read", "leaflet.pdf").shows("Failed", "#editor-result")
    bench.set("Question", "How many euros does a puncture repair cost?").set("Retriever", "bm25").shows(
        "Passed", "#editor-result"
    )
    archive = write_files(tmp_path, {"suite.zip": bench.reload().download("Download suite")}) / "suite.zip"
    bench.view("workbench").shows(run(archive, retriever="bm25").digest, "#digest").open_case("case-1").shows(
        "Workshop · page 1"
    )
    bench.drop({"scan.pdf": pdf([])}).shows("probably a scan")


def test_a_runaway_pattern_and_an_endless_function_end_in_messages(bench):
    bench.drop({"q.csv": f"question,matches,answer\nQ,^(a+)+$,{'a' * 60}b\n"}).shows("ran for over 1 s and was stopped")
    bench.set("Answered by", "python").set("Python", "def assistant(task):\n    while True: pass").set(
        "Time limit (s)", 0.5
    )
    bench.press("Run my function").shows("no answer within the time limit of 0.5 s")
    bench.set(
        "Python", "import asyncio\nasync def assistant(task):\n    await asyncio.sleep(0.01)\n    return 'aa'"
    ).press("Run my function").shows("1 of 1", "#score")


def test_ten_thousand_answers_are_filtered_and_paged(bench):
    questions, answers = recorded_table(10_000)
    bench.drop({"questions.jsonl": questions, "answers.jsonl": answers}).shows("9000 of 10000", "#score")
    bench.set("Show", "failed").shows("1 to 25 of 1,000").page.get_by_role("link", name="Next").click()
    bench.shows("26 to 50 of 1,000").set("Search", "order 9990")
    assert bench.page.locator(".grid tbody tr").count() == 1


def test_a_large_corpus_shows_progress_and_can_be_cancelled(bench):
    documents, questions = prose_collection(10_000, 1000)
    bench.drop({"documents.jsonl": documents, "questions.jsonl": questions}, wait=False).shows("Indexing", "#job")
    bench.press("Cancel").shows("The run was cancelled").press("Run again").shows("of 1000", "#score")


def test_a_model_answers_from_the_page_and_its_key_is_kept_nowhere(open_tab, server):
    key, bench = "sk-page-0123456789", open_tab("#suite=routing&view=model")
    open_tab.allowed.append(server.url)
    server.script = [Say("ready"), Say("schedule", delay=0.05)]
    bench.set("Endpoint", server.url).set("Protocol", "anthropic").set("Model name", "m").set("Key", key).set(
        "Stop after this many calls", 4
    )
    assert server.requests == []
    bench.press("Test the connection").shows("Connected: m replied").shows("6 calls to").press("Start the run").shows(
        "your cap of 4 calls"
    )
    bench.press("Start the run").shows("2 of 6", "#score").shows("replies reused 4").press("Freeze run")
    headers = server.requests[-1]["headers"]
    assert (len(server.requests), headers["x-api-key"], headers["anthropic-dangerous-direct-browser-access"]) == (
        7,
        key,
        "true",
    )
    stored = bench.page.evaluate(
        """async () => {
            const records = await (await import("./static/storage.js")).read({ prefix: "" });
            const texts = records.map(([name, bytes]) => [name, new TextDecoder().decode(bytes)]);
            return JSON.stringify([texts, localStorage, sessionStorage]);
        }"""
    )
    assert (
        "reply/" in stored and key not in stored + json.dumps(bench.exported()) + bench.page.url + bench.page.content()
    )
    server.close()
    assert bench.reload().view("model").field("Key").input_value() == ""
    bench.press("Test the connection").shows("OLLAMA_ORIGINS").errors.clear()


def test_yaml_opens_and_values_are_read_as_values(bench):
    cases = """
- {question: "When do you open?", reference: "9 am", answer: "At 09:00."}
- {question: "What does it cost?", reference: "50 pounds", answer: "It is $50."}
- {question: "Who owns it?", unanswerable: true, answer: "Sorry, I don't know."}
"""
    bench.drop({"cases.yaml": cases}).shows("2 of 3", "#score")


def test_an_inspect_log_packed_with_zstandard_opens(bench):
    sample = {"id": 1, "input": "Who?", "target": "Ada", "output": {"completion": "Ada"}}
    bench.drop({"log.eval": zstandard_zip({"samples/1.json": json.dumps(sample)})}).shows("1 of 1", "#score")


def test_a_forgotten_key_leaves_its_box(bench):
    bench.view("model").set("Key", "sk-page-0123456789").press("Forget the key")
    assert bench.field("Key").input_value() == ""
    assert "A key is held" not in bench.page.inner_text("body")
