"""Making packs from 10,000 passages, against only reading them."""

import tempfile
from pathlib import Path
from statistics import median

import workflow
from benchmarks.measuring import Stopwatch, show
from tests.support.builders import write_files
from tests.support.generated import prose_collection
from workflow.formats.documents.reading import read_passages
from workflow.formats.files import Folder
from workflow.suite.documents import FOLDER
from workflow.workspace.source import Source, read_source

ROUNDS = 7


def race(folder: Path) -> list[str]:
    reading, packing = [], []
    for _ in range(ROUNDS):
        read_passages.cache_clear()
        with Stopwatch() as watch:
            read_source(Source("", {FOLDER + name: data for name, data in Folder(folder).items()}), may_be_empty=True)
        reading.append(watch.seconds)
        read_passages.cache_clear()
        with Stopwatch() as watch:
            workflow.generate(folder, packs=folder.parent / "packs")
        packing.append(watch.seconds)
    return [f"{median(reading):.2f} s", f"{median(packing):.2f} s", f"{median(packing) / median(reading):.1f}×"]


def main() -> None:
    passages, _ = prose_collection(10_000, 1)
    pages = {
        f"{start}.md": "\n\n".join(f"## {item['id']}\n\n{item['text']}" for item in passages[start : start + 50])
        for start in range(0, len(passages), 50)
    }
    rows = [["", "Reading", "Reading, and packs for 40 cases", ""]]
    for name, files in (("200 Markdown files", pages), ("one JSON Lines file", {"all.jsonl": passages})):
        with tempfile.TemporaryDirectory() as scratch:
            rows.append([name, *race(write_files(Path(scratch) / "documents", files))])
    show(f"10,000 passages, median of {ROUNDS}", rows)


if __name__ == "__main__":
    main()
