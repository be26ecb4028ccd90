import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.builders import pdf, problems_of
from workflow.formats.documents.blocks import LONGEST_PASSAGE, Block, passages
from workflow.formats.documents.reading import read_passages

WANTED = [("Guide › Returns", "You have 30 days. Bring the receipt."), ("Guide › Prices", "Item: Bell; Price: 5")]


def word_file():
    document = docx.Document()
    document.add_heading("Guide", 0)
    document.add_heading("Returns", 1)
    document.add_paragraph("You have ").add_run("30 days. Bring the receipt.").bold = True
    document.add_heading("Prices", 1)
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ("Item", "Price", "Bell", "5"), strict=True):
        cell.text = text
    document.save(data := io.BytesIO())
    return data.getvalue()


FILES = {
    ("a.md"): b"---\ntitle: x\n---\nGuide\n===\n\n## Returns\nYou have **30\ndays**. Bring the [receipt](u).\n\n"
    b"## Prices\n| Item | Price |\n|---|---|\n| Bell | 5 |\n",
    ("a.html"): b"<title>x</title><nav>Home</nav><h1>Guide</h1><h2>Returns</h2>"
    b"<p>You have <b>30</b> days.<br>Bring the receipt.<script>x</script>"
    b"<h2>Prices</h2><table><tr><th>Item<th>Price<tr><td>Bell<td>5</table>",
    "a.docx": word_file(),
}


@pytest.mark.parametrize("name", FILES)
def test_passages_follow_headings_paragraphs_and_table_rows(name):
    assert [(passage.heading, passage.text) for passage in read_passages(name, FILES[name])[0]] == WANTED


def test_a_pdf_keeps_heading_and_page_and_names_pages_without_text():
    data = pdf(
        [(20, "Returns"), (11, "You have thirty days to re-"), (11, "turn a bicycle.")],
        [],
        [(11, "Bring the receipt.")],
    )
    found, warnings = read_passages("a.pdf", data)
    assert found == [("You have thirty days to return a bicycle.", "Returns", 1), ("Bring the receipt.", "Returns", 3)]
    assert "no text on page 2" in warnings[0]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", pdf([]), "probably a scan"),
        ("a.pdf", b"%PDF-1.4 no", "damaged"),
        ("a.docx", b"text", "damaged"),
        ("a.doc", b"x", "Save it as .docx"),
        ("a.html", b"<a " * 100_000, "damaged here"),
    ],
    ids=["scan", "broken pdf", "not a docx", "old word", "unclosed tags"],
)
def test_an_unreadable_document_says_what_to_do(name, data, message):
    assert message in problems_of(read_passages, name, data)[0]


def test_a_comment_in_a_code_block_is_no_heading():
    assert read_passages("a.md", b"# Set-up\n```\n# not a heading\n```\n")[0] == [("# not a heading", "Set-up", None)]


@given(
    st.lists(
        st.lists(st.sampled_from(["Word. ", "word ", "x" * 700, "好。", "\n"]), max_size=30).map("".join), max_size=5
    )
)
def test_splitting_loses_no_text_and_bounds_every_passage(paragraphs):
    found = passages(map(Block, paragraphs))
    assert "".join("".join(passage.text for passage in found).split()) == "".join("".join(paragraphs).split())
    assert all(len(passage.text) <= LONGEST_PASSAGE for passage in found)
