import io
import json
import zipfile

import pytest

from tests.support.builders import problems_of, suite_of, workbook
from workflow.formats.documents.reading import read_passages
from workflow.formats.files import read_file, unzip
from workflow.validation import limits


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "larger than the limit of 256 MB" in problems_of(read_file, tmp_path / "big.csv")[0]


@pytest.mark.parametrize(
    "read",
    [
        lambda data: unzip("a.zip", data),
        lambda data: suite_of({"questions.xlsx": data}),
        lambda data: read_passages("a.docx", data),
    ],
    ids=["zip", "xlsx", "docx"],
)
def test_an_archive_that_unpacks_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(limits.MEGABYTE + 1))
    assert "unpacks to more than the limit of 1 MB" in problems_of(read, data.getvalue())[0]


ROW = {"question": "Q", "must_say": "a"}


@pytest.mark.parametrize(
    "content",
    [
        "question,must_say\n" + '"Q",a\n' * 11,
        [ROW] * 11,
        json.dumps([ROW] * 11),
        workbook({"S": [list(ROW), *[["Q", "a"]] * 11]}),
    ],
    ids=["csv", "jsonl", "json", "xlsx"],
)
def test_too_many_rows(content, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 10)
    assert "more than the limit of 10 rows" in problems_of(suite_of, {"questions.csv": content})[0]


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 100_000])
def test_nesting_too_deep(depth):
    content = '{"question": "Q", "x": ' + "[" * depth + "]" * depth + "}"
    assert "deeper than the limit of 64" in problems_of(suite_of, {"questions.json": content})[0]


@pytest.mark.parametrize("template", ["question,must_say\n{},a", '{{"question": "{}", "must_say": "a"}}'])
def test_a_cell_at_the_limit_is_read_and_one_past_it_is_not(template):
    assert len(suite_of({"questions.csv": template.format("q" * limits.CELL_CHARS)}).cases) == 1
    too_long = template.format("q" * (limits.CELL_CHARS + 1))
    assert "longer than the limit" in problems_of(suite_of, {"questions.csv": too_long})[0]


@pytest.mark.parametrize("name", ["questions.json", "questions.jsonl", "questions.yaml"])
def test_too_many_columns_in_an_object(name):
    row = {"question": "Q", "must_say": "a"} | {f"c{number}": 1 for number in range(limits.COLUMNS)}
    content = [row] if name.endswith("jsonl") else json.dumps([row])
    assert "1,000" in problems_of(suite_of, {name: content})[0]


def test_a_cell_past_the_limit_in_markdown():
    table = f"| question | must_say |\n|---|---|\n| {'q' * (limits.CELL_CHARS + 1)} | a |\n"
    assert "longer than the limit" in problems_of(suite_of, {"questions.md": table})[0]
