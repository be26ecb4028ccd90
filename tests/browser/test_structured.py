"""A JSON Schema in a real browser, whose library is installed when a suite first needs it."""

import json

from tests.browser.test_whole_jobs import look
from tests.support.builders import write_files
from workflow import run

ADA = {"name": "Ada", "age": 36}
FILES = {
    "questions.jsonl": [
        {"question": f"Person {n}", "json_schema": "person.json", "json_equals": ADA, "answer": json.dumps(answer)}
        for n, answer in enumerate([ADA, {"name": None, "age": "banana"}, ADA | {"age": 37}])
    ],
    "person.json": {"type": "object", "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}},
}


def test_the_page_gives_the_command_s_verdicts_once_the_schema_is_there(open_tab, tmp_path):
    bench = open_tab().drop({"questions.jsonl": FILES["questions.jsonl"]}).shows("person.json").press("Use it")
    bench.drop({"person.json": FILES["person.json"]}).shows("1 of 3", "#score").shows("“name” is null")
    look(bench.shows("2 of 3", "#fields"), "structured")
    assert bench.reload().exported()[0]["digest"] == run(write_files(tmp_path, FILES)).digest
