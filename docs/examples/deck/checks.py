"""Checks on a .pptx file that an agent produced. They need only the standard library, so they run in the page too."""

import io
import zipfile
from xml.etree import ElementTree

from workflow.text.emoji import find_emoji

Verdict = tuple[bool | None, str]
SHAPES = ("sp", "pic", "graphicFrame", "cxnSp", "grpSp")


def slides(answer) -> list[ElementTree.Element]:
    """In the order of the show, which the files' names need not follow."""
    with zipfile.ZipFile(io.BytesIO(answer.read(answer.files[0]))) as deck:
        links = ElementTree.fromstring(deck.read("ppt/_rels/presentation.xml.rels"))
        paths = {link.get("Id"): link.get("Target", "").removeprefix("/ppt/") for link in links}
        listed = ElementTree.fromstring(deck.read("ppt/presentation.xml")).iterfind(".//{*}sldIdLst/{*}sldId")
        ids = [value for slide in listed for key, value in slide.items() if key.endswith("}id")]
        return [ElementTree.fromstring(deck.read(f"ppt/{paths[name]}")) for name in ids]


def shapes(slide: ElementTree.Element) -> list[ElementTree.Element]:
    return [item for item in slide.iterfind(".//{*}spTree/*") if item.tag.rpartition("}")[2] in SHAPES]


def check_slides(answer, wanted: str) -> Verdict:
    found = len(slides(answer))
    return found == int(wanted), f"It has {found} slides" + ("." if found == int(wanted) else f", not {wanted}.")


def check_emoji(answer, most: str) -> Verdict:
    found = [find_emoji("".join(slide.itertext())) for slide in slides(answer)]
    places = [f"Slide {number} has emoji: {' '.join(emoji)}." for number, emoji in enumerate(found, 1) if emoji]
    return sum(map(len, found)) <= int(most), " ".join(places) or "It has no emoji."


def check_shapes(answer, most: str) -> Verdict:
    counts = enumerate((len(shapes(slide)) for slide in slides(answer)), 1)
    crowded = [
        f"Slide {number} has {count} shapes; the most is {most}." for number, count in counts if count > int(most)
    ]
    return not crowded, " ".join(crowded) or f"No slide has more than {most} shapes."


def check_font(answer, smallest: str) -> Verdict:
    sizes = [
        (int(style.attrib["sz"]) / 100, number, next(shape.iterfind(".//{*}cNvPr")).get("name"))
        for number, slide in enumerate(slides(answer), 1)
        for shape in shapes(slide)
        for style in shape.iter()
        if style.tag.endswith(("}rPr", "}defRPr")) and "sz" in style.attrib
    ]
    size, number, name = min(sizes, default=(float(smallest), 0, ""))
    if size < float(smallest):
        return False, f"Slide {number} has {size:g} pt text in “{name}”; the smallest allowed is {smallest} pt."
    return True, f"No text on the slides is set under {smallest} pt. Sizes inherited from the template are not read."
