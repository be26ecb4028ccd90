import argparse
import json
import shlex
from pathlib import Path

from workflow.cli.console import say
from workflow.formats.files import Folder
from workflow.runtime.atomic_files import write_atomically
from workflow.suite.starter import STARTER
from workflow.validation.errors import refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")


def execute(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    if folder.exists() and (not folder.is_dir() or Folder(folder)):
        raise refuse(str(folder), "it is not an empty folder, and nothing is overwritten. Name a new one.")
    for name, text in STARTER.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, text.replace("NAME", json.dumps(folder.resolve().name)).encode(), force=False)
    say(
        "Wrote a starter suite. "
        f"Put your files in {folder / 'documents'} and your questions in {folder / 'questions.csv'}, then:"
    )
    say(f"  stagecheck run {shlex.quote(str(folder))} --retriever bm25")
    say("If you have documents but no questions yet, see: stagecheck generate --help")
