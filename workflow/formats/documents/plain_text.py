"""Plain text, and the unwrapping of lines that Markdown and PDF share with it."""

import re

from workflow.formats.documents.blocks import Block

LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+")


def text_blocks(text: str) -> list[Block]:
    """One block for each paragraph. A blank line or a form feed ends a paragraph."""
    paragraphs = re.split(r"\n[ \t]*\n|\f", text)
    return [Block(unwrap(paragraph.split("\n"))) for paragraph in paragraphs]


def unwrap(lines: list[str]) -> str:
    """Joins lines that were wrapped, and keeps each item of a list on its own."""
    parts = []
    for line in lines:
        parts.append("\n" if LIST_ITEM.match(line) else " ")
        parts.append(" ".join(line.split()))
    return "".join(parts).strip()
