"""Time and memory at a usual size and at ten times that, how quickly input past a limit is refused, and concurrency."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measuring import STAGECHECK, measure, show
from tests.support.assistant_server import AssistantServer, Sent
from tests.support.builders import workbook, write_files
from tests.support.generated import prose_collection, recorded_table
from tests.support.model_server import ModelServer, Say
from workflow import run
from workflow.formats.tables.delimited import write_csv
from workflow.validation import limits

Files = dict[str, object]
QUESTION = {"questions.csv": "question,must_say\nWhat is bada?,yes\n"}


def _grid(size: int) -> list[list[object]]:
    rows = [question | answer for question, answer in zip(*recorded_table(size), strict=True)]
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _paragraphs(size: int) -> list[str]:
    return [document["text"] for document in prose_collection(size, 0)[0]]


def _zipped(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def _docx(size: int) -> bytes:
    body = "".join(f"<p><r><t>{text}</t></r></p>" for text in _paragraphs(size))
    return _zipped({"word/document.xml": f"<document><body>{body}</body></document>".encode()})


SHAPES: dict[str, tuple[int, Callable[[int], Files]]] = {
    "answers, JSON Lines": (
        10_000,
        lambda size: dict(zip(("questions.jsonl", "answers.jsonl"), recorded_table(size), strict=True)),
    ),
    "answers, CSV": (10_000, lambda size: {"questions.csv": write_csv(_grid(size))}),
    "answers, xlsx": (10_000, lambda size: {"questions.xlsx": workbook({"Sheet": _grid(size)})}),
    "paragraphs, Markdown": (5000, lambda size: QUESTION | {"documents/a.md": "\n\n".join(_paragraphs(size))}),
    "paragraphs, DOCX": (5000, lambda size: QUESTION | {"documents/a.docx": _docx(size)}),
    "characters in an answer": (
        100_000,
        lambda size: {
            "questions.jsonl": [
                {"question": "Q", "reference": "yes", "must_say": "a", "answer": "a 1,2 " * (size // 6)}
            ]
        },
    ),
}


def past_the_limits() -> Iterator[tuple[str, Files]]:
    yield "file size", {"questions.csv": b"a" * (limits.FILE_BYTES + 1)}
    yield "unpacked size", {"questions.xlsx": _zipped({"a": bytes(limits.UNPACKED_BYTES + 1)})}
    yield "rows, CSV", {"questions.csv": "question,must_say\n" + '"Q",a\n' * (limits.ROWS + 1)}
    yield "rows, JSON Lines", {"questions.jsonl": '{"question": "Q"}\n' * (limits.ROWS + 1)}
    yield "rows, JSON", {"questions.json": "[" + '{"question": "Q"},' * limits.ROWS + "{}]"}
    yield "nesting", {"questions.json": '{"a": ' + "[" * 10**6}
    yield "cell length", {"questions.csv": "question,must_say\n" + "a" * 20 * limits.CELL_CHARS}


def used(files: Files, *flags: object, status: int = 0) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder, "suite"), files)
        usage = measure([STAGECHECK, "run", "suite", "-o", "run.json", *flags], Path(folder), statuses=[status])
        measured = [f"{json.loads(Path(folder, 'run.json').read_bytes())['measured_ms'] / 1000:.2f} s"] if flags else []
    return [f"{usage.seconds:.2f} s", f"{usage.megabytes:.0f} MB", *measured]


def history_of(days: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        files = dict(zip(("questions.jsonl", "answers.jsonl"), recorded_table(1000), strict=True))
        suite = write_files(Path(folder, "suite"), files)
        write_files(Path(folder, "runs"), {f"{day}.json": run(suite).to_json() for day in range(days)})
        usage = measure([STAGECHECK, "history", "runs", "-o", "trend.html"], Path(folder))
    return [f"{usage.seconds:.2f} s", f"{usage.megabytes:.0f} MB"]


def main() -> None:
    show(
        "In proportion",
        [
            ["", "Usual", "", "Ten times", ""],
            *([f"{size:,} {name}", *used(make(size)), *used(make(10 * size))] for name, (size, make) in SHAPES.items()),
        ],
    )
    show("Refused", [[name, *used(files, status=2)] for name, files in past_the_limits()])
    questions, flags = {"questions.jsonl": recorded_table(200)[0]}, ("--concurrency", 8)
    model, assistant = ModelServer(Say("yes", delay=0.1)), AssistantServer(lambda request: Sent("yes", delay=0.1))
    show(
        "200 cases, 100 ms a reply, 8 at a time (ideal: 2.5 s)",
        [
            ["", "Whole process", "Memory", "Without start-up"],
            ["a model", *used(questions, "--endpoint", model.url, "--model", "m", *flags)],
            ["a URL", *used(questions, "--url", assistant.url, *flags)],
        ],
    )
    show("`history` on runs of 1,000 cases", [[f"{days} runs", *history_of(days)] for days in (36, 365)])


if __name__ == "__main__":
    main()
