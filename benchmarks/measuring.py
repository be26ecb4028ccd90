"""What the benchmarks share."""

import compileall
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from workflow.reports.terminal import columns

STAGECHECK = str(Path(sys.executable).with_name("stagecheck"))
PACKAGE = Path(__file__).resolve().parents[1] / "workflow"
PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared/data"

# A small parent, because a child's peak memory starts at that of the process that forked it.
_WRAPPER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - started, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=file)
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def measure(
    command: Sequence[object],
    folder: Path,
    times: int = 1,
    statuses: Sequence[int] = (0,),
    env: Mapping[str, str] | None = None,
) -> Usage:
    """The median wall time and peak memory of a whole process (Linux)."""
    compileall.compile_dir(PACKAGE, quiet=2)  # As pip does for an installed package, the peers included.
    usages = []
    for _ in range(times):
        with tempfile.NamedTemporaryFile("r") as report:
            wrapped = [sys.executable, "-S", "-c", _WRAPPER, report.name, *map(str, command)]
            done = subprocess.run(
                wrapped, cwd=folder, env=os.environ | dict(env or {}), capture_output=True, text=True, check=True
            )
            seconds, kilobytes, status = report.read().split()
        if int(status) not in statuses:
            raise RuntimeError(f"{command} ended with status {status}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        usages.append(Usage(float(seconds), int(kilobytes) / 1024))
    return Usage(*map(median, zip(*usages, strict=True)))


class Stopwatch:
    def __enter__(self) -> "Stopwatch":
        self._started = time.perf_counter()
        return self

    def __exit__(self, *exception: object) -> None:
        self.seconds = time.perf_counter() - self._started


def show(title: str, rows: Sequence[Sequence[object]]) -> None:
    print(
        f"\n{title} ({os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()})",
        *columns(rows),
        sep="\n",
        flush=True,
    )
