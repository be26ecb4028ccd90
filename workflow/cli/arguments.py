"""Arguments that several commands share."""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from workflow.api.job import KEYWORDS, Job, job_from
from workflow.cli.console import ProgressLines, warn
from workflow.evaluation.own_checks import checks_in
from workflow.formats.files import read_file
from workflow.pipeline.settings import SETTINGS, WORKFLOW_SETTINGS, show_value
from workflow.validation.errors import InputError
from workflow.validation.options import Option

Number = TypeVar("Number", int, float)


class StoreLast(argparse.Action):
    """Keeps the last value of a flag, and warns if that drops another."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        if getattr(options, self.dest, None) not in (None, value):
            warn(f"warning: only the last {flag} counts. To try several, use sweep --vary {self.dest}=A,B.")
        setattr(options, self.dest, value)


def between(kind: type[Number], least: float, most: float) -> Callable[[str], Number]:
    """A parser of a number in a range."""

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
    """The flag for JSON output."""
    parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")


def add_suite(parser: argparse.ArgumentParser, or_else: str = "") -> None:
    """The suite, and the flags that say how to read it."""
    kinds = ["a folder, a zip, a table of questions", or_else, "or a built-in suite such as campus"]
    parser.add_argument("suite", metavar="SUITE", help=", ".join(filter(None, kinds)))
    group = parser.add_argument_group("reading the suite")
    group.add_argument(
        "--documents", metavar="PATH", nargs="+", action="extend", default=[], help="more documents: files or folders"
    )
    group.add_argument(
        "--map",
        dest="columns",
        metavar="COLUMN=FIELD",
        type=_pairs,
        action="extend",
        default=[],
        help="say what a column is; FIELD may be ignore",
    )
    group.add_argument(
        "--sheet", dest="sheets", metavar="NAME", action="append", default=[], help="the sheet to read in a workbook"
    )
    group.add_argument(
        "--checks", metavar="FILE", type=Path, help="a Python file whose check_… functions are your own checks"
    )
    group.add_argument(
        "--keep-faulty", action="store_true", help="count a faulty row or a missing answer as ungraded, and go on"
    )


def add_options(group: argparse._ActionsContainer, options: Iterable[Option]) -> None:
    """A flag for each declared option."""
    for option in options:
        about = option.about
        default = "" if option.default in (None, ()) else f" (default: {show_value(option.default)})"
        described = f"{about.label}. {about.help}".rstrip(" .") + default
        group.add_argument(option.flag, default=argparse.SUPPRESS, help=described, **_how_to_parse(option))


def _how_to_parse(option: Option) -> dict[str, Any]:
    about = option.about

    def parse(text: str) -> Any:
        try:
            return option.checked(float(text) if option.is_number else text)
        except (InputError, ValueError):
            raise argparse.ArgumentTypeError(f"{text!r} cannot be used. {option.hint}") from None

    if option.type is bool:
        return {"action": argparse.BooleanOptionalAction}
    if about.choices:
        return {"choices": list(about.choices), "action": StoreLast}
    if about.parts:
        return {"metavar": about.metavar, "nargs": len(about.parts), "type": between(float, about.least, about.most)}
    if option.is_list:
        return {"metavar": about.metavar, "action": "append"}
    return {"metavar": about.metavar, "type": parse, "action": StoreLast if option.name in SETTINGS else "store"}


def add_settings(parser: argparse.ArgumentParser) -> None:
    """The settings of the built-in workflow."""
    add_options(parser.add_argument_group("settings"), WORKFLOW_SETTINGS.values())


def add_recorded(group: argparse._ActionsContainer) -> None:
    """The flags for candidates that are files."""
    group.add_argument("--answers", metavar="FILE", help="grade recorded answers")
    group.add_argument("--rules", metavar="FILE", help="run keyword rules")


def load_python(path: Path) -> Any:
    """Runs a file that the user named, and gives it as a module."""
    from workflow.cli.name_clash import prefer_own_workflow
    from workflow.runtime.user_code import load_module

    source = read_file(path)
    sys.path.insert(0, str(path.resolve().parent))  # As `python FILE` would, so that its own imports work.
    prefer_own_workflow(path.resolve().parent)
    return load_module(str(path), source)


def job_of(options: argparse.Namespace, **more: Any) -> Job:
    """The job that the flags describe, which reports to the terminal. A flag that was left out takes its default."""
    keywords = {name: value for name, value in vars(options).items() if name in KEYWORDS and value is not None}
    if "checks" in keywords:
        keywords["checks"] = checks_in(load_python(options.checks))
    if getattr(options, "no_cache", False):
        keywords["cache"] = None
    job = job_from(keywords | more)
    job.started_in = getattr(options, "started_in", job.started_in)
    job.on_progress, job.on_notice = ProgressLines(), warn
    return job


def add_details(parser: argparse.ArgumentParser) -> None:
    """The flag for all that a command leaves out at first."""
    parser.add_argument("--details", action="store_true", help="also print every count, measure and caveat")
