"""PDF with a text layer. PDF has no headings or paragraphs of its own, so both are inferred from type and spacing."""

import io
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from workflow.formats.documents.blocks import Block
from workflow.formats.documents.plain_text import unwrap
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
    except pypdf.errors.DependencyError:
        cause = "the PDF is encrypted with AES, as one that opens without a password may be"
        raise refuse(file, f"{cause}. Print it to a new PDF, or run `pip install cryptography`.") from None
    except Exception:  # pypdf lets through whatever a damaged file happens to cause.
        raise refuse(file, "the PDF is damaged or encrypted. Print it to a new PDF.") from None
    if not any(pages):
        raise refuse(
            file, "the PDF has no text layer, so it is probably a scan. Run text recognition (OCR) on it first."
        )
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    heading_sizes = sorted((size for size in sizes if size > body * _HEADING_SCALE), reverse=True)
    blocks: list[Block] = []
    blank_pages = []
    for number, lines in enumerate(pages, 1):
        if lines:
            blocks.extend(_blocks(lines, number, heading_sizes))
        else:
            blank_pages.append(number)
    return blocks, blank_pages


def _lines(page: Any) -> list[_Line]:
    lines = [_Line("", 0, 0)]

    def visit(text: str, page_matrix: list[float], text_matrix: list[float], font: object, size: float) -> None:
        scale = math.hypot(*text_matrix[2:4]) * math.hypot(*page_matrix[2:4])
        height = text_matrix[5] * page_matrix[3] + page_matrix[5]
        readable = text.translate(_LIGATURES).encode("utf-8", "replace").decode()
        for index, part in enumerate(readable.split("\n")):
            if index:
                lines.append(_Line("", 0, 0))
            line = lines[-1]
            if line.text.strip():
                lines[-1] = line._replace(text=line.text + part)
            else:
                lines[-1] = _Line(part, round(size * scale, 1), height)

    page.extract_text(visitor_text=visit)
    return [line for line in lines if line.text.strip()]


def _blocks(lines: list[_Line], page: int, heading_sizes: list[float]) -> Iterator[Block]:
    groups: list[list[_Line]] = []
    for line in lines:
        if groups and _continues(groups[-1][-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        wrapped = re.sub(r"(?<=[a-z])[-‐\u00ad] *\n(?=[a-z])", "", "\n".join(line.text for line in group))
        text = unwrap(wrapped.split("\n"))
        level = 0
        if group[0].size in heading_sizes and len(text) <= 150:
            level = heading_sizes.index(group[0].size) + 1
        yield Block(text, level, page)


def _continues(last: _Line, line: _Line) -> bool:
    is_same_size = abs(last.size - line.size) < 0.1 * line.size
    is_apart = abs(last.height - line.height) > _PARAGRAPH_GAP * line.size and not line.text[0].islower()
    return is_same_size and not is_apart
