"""PDF with a text layer. PDF has no headings or paragraphs of its own, so both are inferred from type and spacing."""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from workflow.formats.prose.blocks import Block
from workflow.formats.prose.plain_text import unwrap
from workflow.validation.errors import InputError, refuse

_HEADING_SCALE = 1.15
_PARAGRAPH_GAP = 1.7
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x00": ""})


class _Line(NamedTuple):
    text: str
    size: float
    height: float


def pdf_blocks(file: str, data: bytes) -> tuple[list[Block], list[int]]:
    """The blocks, and the numbers of the pages that have no text."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise refuse(file, "the PDF is protected by a password. Save a copy without one.")
        pages = [_lines(page) for page in reader.pages]
    except (InputError, ImportError):
        raise
    except Exception:  # pypdf lets through whatever a damaged file happens to cause.
        raise refuse(file, "the PDF is damaged or encrypted. Print it to a new PDF.") from None
    if not any(pages):
        raise refuse(
            file, "the PDF has no text layer, so it is probably a scan. Run text recognition (OCR) on it first."
        )
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    heading_sizes = sorted((size for size in sizes if size > body * _HEADING_SCALE), reverse=True)
    blocks = [block for number, lines in enumerate(pages, 1) for block in _blocks(lines, number, heading_sizes)]
    return blocks, [number for number, lines in enumerate(pages, 1) if not lines]


def _lines(page: Any) -> list[_Line]:
    lines = [_Line("", 0, 0)]

    def visit(text: str, page_matrix: list[float], text_matrix: list[float], font: object, size: float) -> None:
        scale = math.hypot(*text_matrix[2:4]) * math.hypot(*page_matrix[2:4])
        height = text_matrix[5] * page_matrix[3] + page_matrix[5]
        for index, part in enumerate(text.translate(_LIGATURES).encode("utf-8", "replace").decode().split("\n")):
            if index:
                lines.append(_Line("", 0, 0))
            line = lines[-1]
            lines[-1] = (
                line._replace(text=line.text + part)
                if line.text.strip()
                else _Line(part, round(size * scale, 1), height)
            )

    page.extract_text(visitor_text=visit)
    return [line for line in lines if line.text.strip()]


def _blocks(lines: list[_Line], page: int, heading_sizes: list[float]) -> Iterator[Block]:
    groups: list[list[_Line]] = []
    for line in lines:
        last = groups[-1][-1] if groups else None
        is_apart = last and abs(last.height - line.height) > _PARAGRAPH_GAP * line.size and not line.text[0].islower()
        if last and abs(last.size - line.size) < 0.1 * line.size and not is_apart:
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        wrapped = re.sub(r"(?<=[a-z])[-‐\u00ad] *\n(?=[a-z])", "", "\n".join(line.text for line in group))
        text = unwrap(wrapped.split("\n"))
        is_heading = group[0].size in heading_sizes and len(text) <= 150
        yield Block(text, heading_sizes.index(group[0].size) + 1 if is_heading else 0, page)
