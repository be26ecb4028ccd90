import csv
import io
from xml.etree import ElementTree

from tests.support.builders import run_answers, run_with, suite_of
from workflow import run
from workflow.reports.brief import brief
from workflow.reports.document import as_html, as_markdown
from workflow.reports.junit import to_junit
from workflow.reports.spreadsheet import to_csv
from workflow.runs.run import Notes
from workflow.runs.storage import Noted

HOSTILE = ["=1+1", "+1", "-1", "@SUM(A1)", "<script>alert(1)</script>", "[x](http://example.com) | *y*", "\x1b[2J]]>"]


def hostile_run():
    rows = [
        {"id": text, "question": text, "must_say": text + " z; absent", "answer": text, "=odd": text}
        for text in HOSTILE
    ]
    return run_answers(suite_of({"q.jsonl": rows}, name=HOSTILE[4]))


def test_no_csv_cell_can_run_as_a_formula():
    rows = list(csv.reader(io.StringIO(to_csv(hostile_run()).removeprefix("\ufeff"))))
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert (len(rows), rows[1][3], rows[1][rows[0].index("calls")]) == (8, "'=1+1", "unknown")


def test_junit_is_well_formed_and_never_green_for_ungraded():
    assert len(ElementTree.fromstring(to_junit(hostile_run())).findall(".//testcase/*[@message]")) == len(HOSTILE)
    suite = ElementTree.fromstring(to_junit(run_with("PFU")))[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["error"]]


def test_users_text_stays_text_in_the_brief():
    parts = brief([Noted(hostile_run(), Notes(remarks="<img src=x>"))])
    html, markdown = as_html(*parts), as_markdown(*parts)
    assert "<script" not in html + markdown
    assert "<img" not in html + markdown
    assert "&lt;img src=x&gt;" in html
    assert "[x](" not in markdown.replace("\\]", "")


def test_the_brief_has_every_part_and_follows_the_user_s_blocking_errors():
    runs = [
        Noted(run("campus")),
        Noted(run("campus", tools=True), Notes(["tool_failures"], acceptable="Lockers can wait.")),
    ]
    text = as_markdown(*brief(runs))
    wanted = [
        "HOLD: blocking errors",
        "as CI applies them, it is READY",
        "Usefulness and errors",
        "Lockers can wait.",
        "Tool failures: 2",
        "extra review",
        "hosting",
        "does not show",
        "Too few cases to tell",
        "development material",
    ]
    assert [part for part in wanted if part not in text] == []
