"""A suite as a zip, and the commands that give the score that the page shows from it."""

import re
import shlex
from typing import NamedTuple

from workflow.formats.columns.faulty_rows import FLAGGED, NOT_READ, NOT_SCORED
from workflow.pipeline.settings import WORKFLOW_SETTINGS
from workflow.runs.run import Run, encode
from workflow.suite.loading import has_cases
from workflow.suite.suite import Suite
from workflow.suite.writing import WrittenRow, config_of, with_config
from workflow.workspace.answer_sets import answer_sets
from workflow.workspace.source import Source

# What a person did in the page, beside the suite's own files.
WORK = "work/"
PAGE_RECORDS = WORK + "page.json"
_RUN, _CHECKS, _DECISIONS = WORK + "run.json", WORK + "checks.py", WORK + "decisions.csv"
_LIVE = ("python", "model", "url", "command")


class Scoring(NamedTuple):
    """All that the score rests on, apart from the suite's files."""

    candidate: str
    # With a person's decisions, and before them.
    run: Run | None
    unreviewed: Run | None
    # The code of the own checks that ran.
    checks: str
    block_on: list[str] | None
    grounded: bool


def file_stem(name: str) -> str:
    """A name that a shell takes without quotes."""
    return re.sub(r"\W+", "-", name).strip("-")[:60] or "suite"


def commands(suite: Suite, scoring: Scoring) -> list[str]:
    """The lines to type in the folder that holds the zip."""
    run, stem = scoring.run, file_stem(suite.name)
    if run is None:
        return []
    is_live = run.candidate.kind in _LIVE
    named = [f"--reuse {stem}/{_RUN}"] if is_live else _setting_flags(run)
    if _needs_its_answers(run) and not is_live:
        named.append(f"--replies {stem}/{_RUN}")
    if scoring.checks:
        named.append(f"--checks {stem}/{_CHECKS}")
    if scoring.grounded:
        named.append("--grounded")
    if run.suite.split != "dev":
        named.append(f"--split {run.suite.split}")
    is_faulty = any(warning.startswith((FLAGGED, NOT_READ, NOT_SCORED)) for warning in run.warnings)
    if is_faulty or any(case.is_flagged for case in run.cases):
        named.append("--keep-faulty")
    is_decided = _has_decisions(run)
    is_unpacked = is_decided or scoring.checks or _needs_its_answers(run)
    lines = [f"python3 -m zipfile -e {stem}.zip {stem}"] if is_unpacked else []
    lines.append(" ".join(["stagecheck run", stem if is_unpacked else f"{stem}.zip", *named, "-o run.json"]))
    if is_decided:
        lines.append(f"stagecheck review run.json {stem}/{_DECISIONS} -o reviewed.json")
    return [*lines, f"stagecheck gate {'reviewed' if is_decided else 'run'}.json"]


def _needs_its_answers(run: Run) -> bool:
    """A function, a model or a grader might say something else if it were asked again."""
    is_graded = any(
        verdict.judge or verdict.grader for case in run.cases for trial in case.attempts for verdict in trial.checks
    )
    return is_graded or run.candidate.kind in _LIVE


def _has_decisions(run: Run) -> bool:
    return any(verdict.decided_by for case in run.cases for trial in case.attempts for verdict in trial.checks)


def _setting_flags(run: Run) -> list[str]:
    flags = []
    for name, option in WORKFLOW_SETTINGS.items():
        value = getattr(run.settings, name)
        if value == option.default:
            continue
        if isinstance(value, bool):
            flags.append(option.flag if value else option.flag.replace("--", "--no-"))
        else:
            flags.append(shlex.join([option.flag, *option.written(value).split(",")]))
    return flags


def files_to_download(source: Source, suite: Suite, scoring: Scoring) -> dict[str, bytes]:
    """The command knows nothing of the choices made in the page, so such a suite is put in the standard layout."""
    from workflow.runs.decisions import decisions_table
    from workflow.workspace.editable import Editable

    config: WrittenRow = {"name": suite.name, "own_checks": suite.own_checks or None}
    names: dict[str, str] = {}
    is_renamed = any(name.startswith("answers in ") for name in source.roles)
    if source.having("questions") or source.columns or source.sheets or is_renamed or not has_cases(source.files):
        source, names = Editable(source, suite).rewritten()
    if scoring.candidate in names or scoring.candidate in answer_sets(source, suite):
        config["answered_by"] = names.get(scoring.candidate, scoring.candidate)
    if scoring.block_on is not None:
        config["gate"] = (config_of(source.files).get("gate") or {}) | {"block_on": scoring.block_on}
    files = with_config(source.files, suite.name, config)
    if scoring.checks:
        files[_CHECKS] = scoring.checks.encode()
    if scoring.run and scoring.unreviewed:
        files[WORK + "commands.txt"] = "".join(f"{line}\n" for line in commands(suite, scoring)).encode()
        if _needs_its_answers(scoring.run):
            files[_RUN] = encode(scoring.unreviewed)
        if _has_decisions(scoring.run):
            files[_DECISIONS] = decisions_table(scoring.run).encode()
    return files
