import argparse
import json
from pathlib import Path

from workflow.cli.console import say
from workflow.runtime.atomic_files import write_atomically
from workflow.site.build import MARKER, site_files
from workflow.validation.errors import refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", type=Path, help="a folder that is new, empty, or holds an earlier build"
    )
    parser.add_argument("--force", action="store_true", help="replace files that no earlier build wrote")


def _earlier_build(folder: Path) -> set[str]:
    try:
        names = json.loads((folder / MARKER).read_bytes())["files"]
        return {name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def execute(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    files, earlier = site_files(), _earlier_build(folder)
    if not options.force and (taken := [name for name in files if name not in earlier and (folder / name).exists()]):
        raise refuse(
            str(folder / taken[0]),
            "the file exists, and no earlier build wrote it. Name another folder, or add --force.",
        )
    # The list of files goes first, so that an interrupted build can be run again.
    for name in sorted(files, key=lambda name: name != MARKER):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name], force=True)
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    say(
        f"Wrote the workbench to {folder} ({sum(map(len, files.values())) / 1e6:.0f} MB). "
        "Any static host can serve it, under any path."
    )
