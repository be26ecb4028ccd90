"""Word documents (.docx). python-docx needs lxml, which the browser lacks, so the XML is read directly."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

from workflow.formats.documents.blocks import Block, table_blocks
from workflow.formats.files import open_archive, read_member
from workflow.validation.errors import InputError, refuse

_BODY, _STYLES = "word/document.xml", "word/styles.xml"
_SPACING = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that was moved away under tracked changes, and the second copy that Word keeps of a text box.
_NOT_SHOWN = ("moveFrom", "del", "Fallback", "pPr")


def docx_blocks(file: str, data: bytes) -> list[Block]:
    """The headings, paragraphs and table rows of a document's body."""
    with open_archive(file, data) as archive:
        try:
            body = _related(file, archive, "", "officeDocument") or _BODY
            styles = _related(file, archive, body, "styles") or _STYLES
            levels = _heading_styles(_part(file, archive, styles)) if styles in archive.namelist() else {}
            return list(_blocks(_part(file, archive, body), levels))
        except InputError:
            raise
        except (LookupError, ValueError, ElementTree.ParseError, RecursionError):
            raise refuse(file, "this is not a readable Word document. Save it again as .docx.") from None


def _part(file: str, archive: ZipFile, name: str) -> ElementTree.Element:
    xml = read_member(file, archive, name)
    if b"<!DOCTYPE" in xml[:4000]:
        raise ValueError("Word never declares entities, and they can expand without bound")
    return ElementTree.fromstring(xml)


def _related(file: str, archive: ZipFile, part: str, kind: str) -> str | None:
    """The name of the part of this kind that a part, or the package itself, points to."""
    folder, name = posixpath.split(part)
    relationships = posixpath.join(folder, "_rels", f"{name}.rels")
    if relationships not in archive.namelist():
        return None
    for link in _part(file, archive, relationships):
        if link.get("Type", "").endswith(f"/{kind}"):
            target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/")
            return target if target in archive.namelist() else None
    return None


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: ElementTree.Element | None, name: str = "val") -> str:
    if element is None:
        return ""
    for key, value in element.items():
        if key.endswith(name):
            return value
    return ""


def _outline_level(element: ElementTree.Element) -> int:
    level = _attribute(element.find("{*}pPr/{*}outlineLvl"))
    if level.isdigit() and int(level) < 9:
        return int(level) + 2
    return 0


def _heading_styles(styles: ElementTree.Element) -> dict[str, int]:
    """Levels by style id. Ids are translated in other languages' Word, but the built-in names are not."""
    return {_attribute(style, "styleId"): _style_level(style) for style in styles.findall("{*}style")}


def _style_level(style: ElementTree.Element) -> int:
    name = _attribute(style.find("{*}name")).lower()
    if name == "title":
        return 1
    if heading := re.fullmatch(r"heading (\d)", name):
        return int(heading[1]) + 1
    return _outline_level(style)


def _paragraph_level(paragraph: ElementTree.Element, levels: dict[str, int]) -> int:
    if level := _outline_level(paragraph):
        return level
    style = _attribute(paragraph.find("{*}pPr/{*}pStyle"))
    if style in levels:
        return levels[style]
    if unlisted := re.fullmatch(r"Heading(\d)", style):
        return int(unlisted[1]) + 1
    return 0


def _blocks(parent: ElementTree.Element, levels: dict[str, int]) -> Iterator[Block]:
    for element in parent:
        if _tag(element) == "p":
            yield Block(_text(element).strip(), _paragraph_level(element, levels))
        elif _tag(element) == "tbl":
            yield from table_blocks([_cells(row) for row in _rows(element)])
        elif _tag(element) not in _NOT_SHOWN:
            yield from _blocks(element, levels)


def _rows(parent: ElementTree.Element) -> Iterator[ElementTree.Element]:
    """A table's rows, also those inside content controls."""
    for element in parent:
        if _tag(element) == "tr":
            yield element
        elif _tag(element) not in _NOT_SHOWN:
            yield from _rows(element)


def _cells(row: ElementTree.Element) -> list[str]:
    return [" ".join(_text(cell).split()) for cell in row.findall(".//{*}tc")]


def _text(element: ElementTree.Element) -> str:
    tag = _tag(element)
    if tag == "t":
        return element.text or ""
    if tag in _NOT_SHOWN:
        return ""
    inside = "".join(map(_text, element))
    if tag == "p":
        return inside + " "
    return _SPACING.get(tag, "") + inside
