"""Readers of the cells that several checks share."""

from workflow.checks.check import CellReader
from workflow.formats.cells import Cells

TEXT = CellReader(Cells.text, str, "")
PROSE = CellReader(Cells.text, str, "", "prose")
FLAG = CellReader(Cells.flag, bool, False, "flag")
COUNT: CellReader[int] = CellReader(Cells.whole, int | None, None)
NAMES: CellReader[list[str]] = CellReader(Cells.names, list[str], [], "list")
ALTERNATIVES: CellReader[list[list[str]]] = CellReader(Cells.terms, list[list[str]], [], "list")
