"""Arguments that several commands share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from workflow.evaluation.own_checks import checks_in
from workflow.formats.files import read_file
from workflow.pipeline.settings import LARGEST_K, LARGEST_RATE, RETRIEVERS, Settings
from workflow.session import Job

Number = TypeVar("Number", int, float)


def between(kind: type[Number], least: float, most: float) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if least <= (value := kind(text)) <= most:
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(
            f"use a {'whole ' if kind is int else ''}number from {least:,} to {most:,}, not {text!r}"
        )

    return parse


def _pair(text: str) -> tuple[str, str]:
    column, equals, field = text.rpartition("=")
    if not (column and equals and field):
        raise argparse.ArgumentTypeError(f"write COLUMN=FIELD, such as 'Reply=answer', not {text!r}")
    return column.strip(), field.strip()


def _pairs(text: str) -> list[tuple[str, str]]:
    parts = text.split(",")
    return [_pair(part) for part in (parts if all("=" in part for part in parts) else [text])]


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")


def add_suite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suite", metavar="SUITE", help="a folder, a zip, a table of questions, or a built-in suite such as campus"
    )
    group = parser.add_argument_group("reading the suite")
    group.add_argument(
        "--documents", metavar="PATH", nargs="+", action="extend", default=[], help="more documents: files or folders"
    )
    group.add_argument(
        "--map",
        metavar="COLUMN=FIELD",
        type=_pairs,
        action="extend",
        default=[],
        help="say what a column is; FIELD may be ignore",
    )
    group.add_argument("--sheet", metavar="NAME", action="append", default=[], help="the sheet to read in a workbook")
    group.add_argument(
        "--checks", metavar="FILE", type=Path, help="a Python file whose check_… functions are your own checks"
    )


def add_settings(parser: argparse.ArgumentParser) -> None:
    default = Settings()
    group = parser.add_argument_group("settings")
    switch = argparse.BooleanOptionalAction
    group.add_argument(
        "--k",
        metavar="N",
        type=between(int, 1, LARGEST_K),
        default=default.k,
        help="documents to read (default: %(default)s)",
    )
    group.add_argument(
        "--tools", action=switch, default=default.tools, help="one call for each unresolved fact (default: off)"
    )
    group.add_argument(
        "--support-check",
        action=switch,
        default=default.support_check,
        help="use only eligible, current, agreeing documents (default: on)",
    )
    group.add_argument(
        "--enforce",
        action=switch,
        default=default.enforce,
        help="block actions that the task does not allow (default: on)",
    )
    group.add_argument(
        "--retriever",
        choices=RETRIEVERS,
        default=default.retriever,
        help="how documents are scored (default: %(default)s)",
    )
    group.add_argument(
        "--threshold",
        metavar="T",
        type=between(float, 0, 1),
        default=default.threshold,
        help="support that a quoted sentence needs (default: %(default)s)",
    )
    group.add_argument(
        "--rates",
        metavar="MS",
        nargs=3,
        type=between(float, 0, LARGEST_RATE),
        default=default.rates,
        help="assumed ms for a document scored, one read and a call (default: 1 4 12)",
    )


def add_recorded(group: argparse._ActionsContainer) -> None:
    group.add_argument("--answers", metavar="FILE", help="grade recorded answers")
    group.add_argument("--rules", metavar="FILE", help="run keyword rules")


def settings_from(options: argparse.Namespace) -> Settings:
    if not hasattr(options, "k"):
        return Settings()
    names = ("k", "tools", "support_check", "enforce", "retriever", "threshold")
    return Settings(rates=tuple(options.rates), **{name: getattr(options, name) for name in names})


def load_python(path: Path) -> Any:
    from workflow.supervision.usercode import load_module

    source = read_file(path)
    sys.path.insert(0, str(path.resolve().parent))  # As `python FILE` would, so that its own imports work.
    return load_module(str(path), source)


def job_from(options: argparse.Namespace) -> Job:
    return Job(
        suite=options.suite,
        settings=settings_from(options),
        answers=getattr(options, "answers", None),
        rules=getattr(options, "rules", None),
        checks=checks_in(load_python(options.checks)) if options.checks else [],
        documents=options.documents,
        columns=dict(options.map),
        sheets=options.sheet,
    )
