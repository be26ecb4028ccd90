"""Colour, tables and progress bars, by Rich. Only a terminal imports this: piped output stays plain and quick."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from workflow.runtime.progress import Progress

# Each matches from the start of a line, where users' text never stands.
_STYLES = {
    r"^(FAIL|BROKE) [^:]*:?|^GATE: HOLD$|^HOLD: .*|^error:|^(Worse|Looks worse):": "bold red",
    r"^(UNGRADED|BLOCKED) [^:]*:?|^warning:": "bold yellow",
    r"^GATE: PASS$|^READY .*|^Better:": "bold green",
    r"^Score: \d+ of \d+": "bold",
    r"^Next:": "bold cyan",
    r"^  (question|expected|answer|calls|before|now) ": "dim",
}
_BAR_WIDTH = 24


def print_lines(stream: TextIO, lines: Iterable[str]) -> None:
    """Lines are left whole, so that a command in one can be copied."""
    console = Console(file=stream)
    for line in lines:
        text = Text(line)
        for pattern, style in _STYLES.items():
            text.highlight_regex(pattern, style)
        console.print(text, soft_wrap=True)


def print_table(stream: TextIO, rows: Sequence[Sequence[str]]) -> None:
    """The first row is the header."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in rows[0]:
        table.add_column(Text(heading), overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    Console(file=stream).print(table)


def draw_progress(stream: TextIO, progress: Progress) -> None:
    """Leaves the cursor at the start of the line, for the next thing to be written over it."""
    console = Console(file=stream)
    label = Text(f" {progress.activity}: {progress.done:,} of {progress.total:,}")
    label.truncate(max(1, console.width - _BAR_WIDTH - 1))
    console.print(ProgressBar(max(1, progress.total), progress.done, width=_BAR_WIDTH), end="")
    console.print(label, end="\r", soft_wrap=True)
    stream.flush()
