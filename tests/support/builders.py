"""Suites, runs and files for tests, made in memory."""

import io
import json
import sys
from importlib import import_module
from pathlib import Path

import pytest

from workflow.candidates.recorded import read_answers
from workflow.candidates.specs import BuiltInWorkflow, RecordedAnswers
from workflow.formats.columns.mapping import ColumnMap
from workflow.pipeline.settings import Settings
from workflow.runner.execute import execute
from workflow.runner.grading import Grading
from workflow.runner.local_ports import LocalPorts, complete
from workflow.suite.loading import read_suite
from workflow.validation.errors import InputError

ROOT = Path(__file__).resolve().parents[2]
CASES, DATA = ROOT / "cases", ROOT / "tests/data"


def public_data(name):
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not beside the checkout")
    return path


def as_bytes(content):
    if isinstance(content, list):
        return "".join(json.dumps(row) + "\n" for row in content).encode()
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def suite_of(files, columns=None, **config):
    files = files | ({"suite.json": {"format": 1, "name": "test", **config}} if config else {})
    return read_suite("test", {name: as_bytes(content) for name, content in files.items()}, ColumnMap(columns))


def run_workflow(suite, split="dev", **settings):
    return complete(execute(suite, BuiltInWorkflow(Settings(**settings)), Grading(), LocalPorts(), split=split))


def run_answers(suite, answers=None, file="answers.jsonl", own_checks=None):
    table = suite.answers if answers is None else read_answers(file, as_bytes(answers), ColumnMap())
    functions = own_checks.functions if own_checks else ()
    return complete(execute(suite, RecordedAnswers(table), Grading(), LocalPorts(), split="all", own_checks=functions))


def graded(checks, answer, config=None, own_checks=None, **recorded):
    """The one case of a suite with these checks, given this answer."""
    suite = suite_of({"questions.jsonl": [{"id": "a", "question": "Well?", **checks}]}, **(config or {}))
    return run_answers(suite, [{"id": "a", "answer": answer, **recorded}], own_checks=own_checks).cases[0]


def run_with(outcomes, config=None, **recorded):
    """A run with a case for each letter: P passes, F fails and U is ungraded."""
    rows = list(enumerate(outcomes))
    questions = [
        {"id": n, "question": f"Q{n}", **({"rubric": "kind"} if letter == "U" else {"must_say": "yes"})}
        for n, letter in rows
    ]
    answers = [{"id": n, "answer": "no" if letter == "F" else "yes", **recorded} for n, letter in rows]
    return run_answers(suite_of({"questions.jsonl": questions}, **(config or {})), answers)


def problems_of(action, *arguments, **keywords):
    with pytest.raises(InputError) as refusal:
        action(*arguments, **keywords)
    return [str(problem) for problem in refusal.value.problems]


def workbook(sheets, formats=None):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(data := io.BytesIO())
    return data.getvalue()


def pdf(*pages):
    """A PDF with a text layer. Each page is a list of (size, line)."""
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = DictionaryObject(
        {NameObject("/F"): DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})}
    )
    for lines in pages:
        page, height, drawn = writer.add_blank_page(595, 842), 800, ""
        for size, line in lines:
            height -= size * 1.3
            drawn += f"BT /F {size} Tf 1 0 0 1 50 {height} Tm ({line}) Tj ET\n" if line else ""
        stream = StreamObject()
        stream.set_data(drawn.encode())
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        page[NameObject("/Contents")] = writer._add_object(stream)
    writer.write(data := io.BytesIO())
    return data.getvalue()


def zstandard_zip(files):
    zipfile = import_module("zipfile" if sys.version_info >= (3, 14) else "backports.zstd.zipfile")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_ZSTANDARD) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
