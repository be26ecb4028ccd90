"""Opens a prose file by its kind. Each reader loads on first use."""

from functools import lru_cache

from workflow.formats.decoding import decode
from workflow.formats.documents.blocks import Passage, passages
from workflow.formats.documents.plain_text import text_blocks
from workflow.formats.files import check_size, suffix
from workflow.presentation.phrases import some
from workflow.validation.errors import refuse


# The editor reads the suite again after every change; the documents have seldom changed.
@lru_cache(maxsize=512)
def read_passages(file: str, data: bytes) -> tuple[list[Passage], list[str]]:
    """The passages of a file, and any warnings."""
    check_size(file, len(data))
    kind, warnings = suffix(file), []
    if kind == ".pdf":
        from workflow.formats.documents.pdf import pdf_blocks

        blocks, blank = pdf_blocks(file, data)
        if blank:
            warnings.append(f"{file}: no text on page {some([str(page) for page in blank])}. A scanned page needs OCR.")
    elif kind == ".docx":
        from workflow.formats.documents.word import docx_blocks

        blocks = docx_blocks(file, data)
    elif kind in (".html", ".htm"):
        from workflow.formats.documents.web_page import html_blocks

        blocks = html_blocks(file, decode(file, data, warnings))
    elif kind in (".doc", ".rtf", ".odt", ".pages"):
        raise refuse(file, "this kind of document cannot be read. Save it as .docx or PDF.")
    elif kind in (".txt", ".text", ".rst"):
        blocks = text_blocks(decode(file, data, warnings))
    else:
        from workflow.formats.documents.markdown import markdown_blocks

        blocks = list(markdown_blocks(decode(file, data, warnings)))
    found = passages(blocks)
    if not found:
        return [], [f"{file}: it holds no text."]
    return found, warnings
