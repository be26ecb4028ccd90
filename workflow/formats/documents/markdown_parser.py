"""markdown-it, set up to extract text: its rules are amended where they would drop text or take quadratic time."""

import re
from bisect import bisect_left

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.html_block import HTML_SEQUENCES
from markdown_it.rules_block.table import escapedSplit, getLine

# markdown-it skips whatever lies 20 levels deep, and a list takes two levels at a time.
_DEEPEST = 18
_COMMENT_END = re.compile("-->")


class Parser(MarkdownIt):
    """CommonMark with tables. `parse` finds the blocks alone; `inline.parse` reads the text of one."""

    def __init__(self) -> None:
        super().__init__("commonmark")
        self.enable("table")
        # A link definition would vanish, and with it a footnote or a line such as "[Warning]: hot".
        self.disable("reference")
        self.core.ruler.enableOnly(["normalize", "block"])
        rules = self.block.ruler
        rules.at("table", _table, {"alt": ["paragraph"]})
        rules.at("blockquote", _quote, {"alt": ["paragraph", "blockquote", "list"]})
        rules.at("html_block", _html, {"alt": ["paragraph", "blockquote"]})
        rules.before("blockquote", "too_deep", _too_deep)

    # Nothing is rendered, so every address is harmless and stays as it was written.
    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def without_comments(html: str) -> str:
    """Removes each comment that is closed."""
    kept = []
    position = 0
    while (start := html.find("<!--", position)) >= 0:
        end = html.find("-->", start + 2)
        if end < 0:
            break
        kept.append(html[position:start])
        position = end + 3
    kept.append(html[position:])
    return "".join(kept)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Reads further quotes and lists as paragraphs, with their markers."""
    if state.level < _DEEPEST:
        return False
    return _html(state, start, end, silent) or rules_block.paragraph(state, start, end, silent)


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Shows the stock rule the marked lines alone. It would search all unmarked ones again for every quote."""
    if not rules_block.blockquote(state, start, end, True):
        return False
    if silent:
        return True
    line = start + 1
    while line < end and state.sCount[line] >= state.blkIndent and getLine(state, line).startswith(">"):
        line += 1
    return rules_block.blockquote(state, start, line, False)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One token with the rows as written. The stock rule cuts or pads every row to the width of the header."""
    if not rules_block.table(state, start, end, True):
        return False
    if silent:
        return True
    rows = [_cells(getLine(state, start))]
    line = start + 2
    while line < end and _is_row(state, line, end):
        rows.append(_cells(getLine(state, line)))
        line += 1
    state.push("table", "table", 0).meta = {"rows": rows}
    state.line = line
    return True


def _is_row(state: StateBlock, line: int, end: int) -> bool:
    if state.isEmpty(line) or state.sCount[line] < state.blkIndent:
        return False
    other_blocks = state.md.block.ruler.getRules("blockquote")
    return not any(starts(state, line, end, True) for starts in other_blocks)


def _cells(row: str) -> list[str]:
    if "`" not in row:  # A bar inside a comment divides nothing, but in code a comment is text.
        row = without_comments(row)
    cells = escapedSplit(row.strip().removeprefix("|"))
    if not cells[-1]:
        cells.pop()
    return cells


def _html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """An HTML block that holds its comments whole, and never swallows the rest of the file."""
    if _is_never_closed(state, start) or not rules_block.html_block(state, start, end, silent):
        return False
    if silent:
        return True
    token = state.tokens[-1]
    parts = [token.content]
    while "<!--" in without_comments(parts[-1]):
        closing = _next_line_with(state, _COMMENT_END, state.line)
        if closing is None or closing >= end:
            break
        parts.append(state.getLines(state.line, closing + 1, 0, True))
        state.line = closing + 1
    token.content = "".join(parts)
    return True


def _is_never_closed(state: StateBlock, line: int) -> bool:
    """Whether the line opens a comment, a script or the like, whose end is nowhere in the file."""
    if not state.src.startswith("<", state.bMarks[line] + state.tShift[line]):
        return False
    text = getLine(state, line)
    for opening, closing, _ in HTML_SEQUENCES:
        if opening.search(text):
            ends_at_blank_line = closing.search("")
            return not ends_at_blank_line and _next_line_with(state, closing, line) is None
    return False


def _next_line_with(state: StateBlock, pattern: re.Pattern[str], start: int) -> int | None:
    # The file is searched once for each pattern, however many blocks ask.
    known: dict[re.Pattern[str], list[int]] = state.env.setdefault("lines_with", {})
    if pattern not in known:
        known[pattern] = [number for number, line in enumerate(state.src.split("\n")) if pattern.search(line)]
    lines = known[pattern]
    index = bisect_left(lines, start)
    return lines[index] if index < len(lines) else None
