"""Word documents (.docx). python-docx needs lxml, which the browser lacks, so the XML is read directly."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from workflow.formats.files import open_archive, read_member
from workflow.formats.prose.blocks import Block, table_blocks
from workflow.validation.errors import refuse

_BODY, _STYLES = "word/document.xml", "word/styles.xml"
_SPACING = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that was moved away under tracked changes, and the second copy that Word keeps of a text box.
_NOT_SHOWN = ("moveFrom", "del", "Fallback", "pPr")


def docx_blocks(file: str, data: bytes) -> list[Block]:
    with open_archive(file, data) as archive:
        parts = {name: read_member(file, archive, name) for name in (_BODY, _STYLES) if name in archive.namelist()}
    try:
        if any(b"<!DOCTYPE" in part[:4000] for part in parts.values()):
            raise ValueError("Word never declares entities, and they can expand without bound")
        levels = _heading_styles(ElementTree.fromstring(parts[_STYLES])) if _STYLES in parts else {}
        return list(_blocks(ElementTree.fromstring(parts[_BODY]), levels))
    except (LookupError, ValueError, ElementTree.ParseError, RecursionError):
        raise refuse(file, "this is not a readable Word document. Save it again as .docx.") from None


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: ElementTree.Element | None, name: str = "val") -> str:
    return next((value for key, value in element.items() if key.endswith(name)), "") if element is not None else ""


def _outline_level(element: ElementTree.Element) -> int:
    level = _attribute(element.find("{*}pPr/{*}outlineLvl"))
    return int(level) + 2 if level.isdigit() and int(level) < 9 else 0


def _heading_styles(styles: ElementTree.Element) -> dict[str, int]:
    """Levels by style id. Ids are translated in other languages' Word, but the built-in names are not."""
    levels = {}
    for style in styles.findall("{*}style"):
        name = _attribute(style.find("{*}name")).lower()
        heading = re.fullmatch(r"heading (\d)", name)
        levels[_attribute(style, "styleId")] = (
            int(heading[1]) + 1 if heading else 1 if name == "title" else _outline_level(style)
        )
    return levels


def _blocks(parent: ElementTree.Element, levels: dict[str, int]) -> Iterator[Block]:
    for element in parent:
        if _tag(element) == "p":
            style = _attribute(element.find("{*}pPr/{*}pStyle"))
            unlisted = re.fullmatch(r"Heading(\d)", style)
            level = _outline_level(element) or levels.get(style, int(unlisted[1]) + 1 if unlisted else 0)
            yield Block(_text(element).strip(), level)
        elif _tag(element) == "tbl":
            rows = element.findall("{*}tr")
            yield from table_blocks(
                [[" ".join(_text(cell).split()) for cell in row.findall(".//{*}tc")] for row in rows]
            )
        elif _tag(element) not in _NOT_SHOWN:
            yield from _blocks(element, levels)


def _text(element: ElementTree.Element) -> str:
    tag = _tag(element)
    if tag == "t":
        return element.text or ""
    if tag in _NOT_SHOWN:
        return ""
    return _SPACING.get(tag, "") + "".join(map(_text, element)) + (" " if tag == "p" else "")
